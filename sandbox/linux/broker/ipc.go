//go:build linux && (amd64 || arm64)

package broker

import (
	"maps"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
)

// maxObjects bounds the System V objects that one call has at a time.
const maxObjects = 256

// object names a System V segment, semaphore set or queue. Its kind is the system call that makes one.
type object struct {
	kind uint32
	id   int
}

type objectKey struct {
	kind uint32
	key  int
}

// ownObjects gives a call System V objects that have no key on the machine, and no others.
// The zero value is ready.
type ownObjects struct {
	mutex sync.Mutex
	sizes map[object]uint64
	byKey map[objectKey]int
}

// useObject decides on a register, so it can hand the call back.
func (b *Broker) useObject(r *notify.Request, kind uint32) error {
	b.objects.mutex.Lock()
	defer b.objects.mutex.Unlock()
	if _, owned := b.objects.sizes[object{kind, r.Int(0)}]; !owned {
		return unix.EINVAL // as for one that does not exist
	}
	return notify.ErrProceed
}

// getObject serves shmget, semget and msgget.
func (b *Broker) getObject(r *notify.Request) error {
	o := &b.objects
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.forgetRemoved()
	key := objectKey{r.Call, r.Int(0)}
	flagsAt := 2
	if r.Call == unix.SYS_MSGGET {
		flagsAt = 1
	}
	flags := r.Int(flagsAt)
	id, exists := o.byKey[key]
	switch {
	case exists && flags&unix.IPC_CREAT != 0 && flags&unix.IPC_EXCL != 0:
		return unix.EEXIST
	case exists:
		return r.AnswerWith(id)
	case key.key != unix.IPC_PRIVATE && flags&unix.IPC_CREAT == 0:
		return unix.ENOENT
	}
	var size uint64
	if r.Call == unix.SYS_SHMGET {
		size = r.Args[1]
	}
	if len(o.sizes) >= maxObjects || size > b.MaxShared-o.totalSize() || b.ctx.Err() != nil {
		return unix.ENOSPC
	}
	args := r.Args
	args[flagsAt] &^= 0o077 // for no other user
	made, _, errno := unix.Syscall(uintptr(r.Call), unix.IPC_PRIVATE, uintptr(args[1]), uintptr(args[2]))
	if errno != 0 {
		return errno
	}
	o.add(key, int(made), size)
	return r.AnswerWith(int(made))
}

func (o *ownObjects) add(key objectKey, id int, size uint64) {
	if o.sizes == nil {
		o.sizes = map[object]uint64{}
		o.byKey = map[objectKey]int{}
	}
	o.sizes[object{key.kind, id}] = size
	if key.key != unix.IPC_PRIVATE {
		o.byKey[key] = id
	}
}

func (o *ownObjects) totalSize() (total uint64) {
	for _, size := range o.sizes {
		total += size
	}
	return total
}

func (o *ownObjects) forgetRemoved() {
	maps.DeleteFunc(o.sizes, func(made object, _ uint64) bool {
		errno := made.control(unix.IPC_STAT)
		return errno == unix.EINVAL || errno == unix.EIDRM
	})
	maps.DeleteFunc(o.byKey, func(key objectKey, id int) bool {
		_, exists := o.sizes[object{key.kind, id}]
		return !exists || key.kind == unix.SYS_SHMGET && awaitsRemoval(id)
	})
}

// awaitsRemoval reports whether a segment was removed while attached, which frees its key at once.
func awaitsRemoval(segment int) bool {
	const marked = 0o1000 // SHM_DEST
	var status unix.SysvShmDesc
	_, err := unix.SysvShmCtl(segment, unix.IPC_STAT, &status)
	return err == nil && status.Perm.Mode&marked != 0
}

// control runs shmctl, semctl or msgctl.
func (made object) control(command uintptr) (errno unix.Errno) {
	var status [32]uint64 // more than any of the three writes
	id := uintptr(made.id)
	switch made.kind {
	case unix.SYS_SHMGET:
		_, _, errno = unix.Syscall(unix.SYS_SHMCTL, id, command, uintptr(unsafe.Pointer(&status)))
	case unix.SYS_MSGGET:
		_, _, errno = unix.Syscall(unix.SYS_MSGCTL, id, command, uintptr(unsafe.Pointer(&status)))
	default:
		_, _, errno = unix.Syscall6(unix.SYS_SEMCTL, id, 0, command, uintptr(unsafe.Pointer(&status)), 0, 0)
	}
	return errno
}

func (o *ownObjects) removeAll() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for made := range o.sizes {
		_ = made.control(unix.IPC_RMID) // the call may have removed it
	}
	clear(o.sizes)
}
