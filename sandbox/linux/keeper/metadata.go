//go:build linux && (amd64 || arm64)

package keeper

import (
	"errors"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// changeMetadata serves what Landlock does not see: modes, owners, times and attributes.
func (k *Keeper) changeMetadata(r *request) error {
	if r.flags()&^(unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return unix.EINVAL
	}
	apply, err := readChange(r)
	if err != nil {
		return err
	}
	follow := !r.call.NoFollow && r.flags()&unix.AT_SYMLINK_NOFOLLOW == 0 || strings.HasSuffix(r.file.Path, "/")
	place, err := k.findToWrite(r, r.file, follow)
	if err != nil {
		return err
	}
	defer place.Close()
	file, err := place.File()
	if err != nil {
		return err
	}
	act := func() error { return apply(file) }
	if asksForSetID(r) && !isFolder(file) {
		k.Deny(sandbox.Denial{Access: sandbox.Write, Target: place.Path, Reason: sandbox.SetID})
		return unix.EPERM
	}
	switch k.zoneOf(place.Path) {
	case ungated:
		return act()
	case outside:
		k.lacks(place.Path, advice.Write)
		return unix.EPERM
	}
	if denial := k.judge.ChangeMetadata(place.Path, kindOf(place)); denial != nil {
		if changesNothing(r, place) {
			return nil
		}
		k.Deny(*denial)
		return unix.EPERM
	}
	// Setting an attribute may set an ACL, which is a mode too.
	if place.Nameless || r.call.Operation == seccomp.RemoveAttribute || changesNothing(r, place) {
		return act()
	}
	return k.observe(sandbox.ChangeMode, place.Path, "", act)
}

// changesNothing lets `chmod -R` pass over a protected file that already has the mode.
func changesNothing(r *request, place *locate.Place) bool {
	keeps := func(asked uint64, has uint32) bool { return int32(asked) == -1 || uint32(asked) == has }
	switch r.call.Operation {
	case seccomp.Chmod:
		return uint32(r.rest(0))&0o7777 == place.Info.Mode&0o7777
	case seccomp.Chown:
		return keeps(r.rest(0), place.Info.Uid) && keeps(r.rest(1), place.Info.Gid)
	}
	return false
}

func asksForSetID(r *request) bool {
	return r.call.Operation == seccomp.Chmod && r.rest(0)&setIDBits != 0
}

// isFolder asks the descriptor, since an ungated name may have changed since it was found.
func isFolder(file int) bool {
	var info unix.Stat_t
	return unix.Fstat(file, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR
}

// change acts on a file that was opened with O_PATH.
type change func(file int) error

// readChange reads the operation's own arguments.
func readChange(r *request) (change, error) {
	switch first := r.call.Rest; r.call.Operation {
	case seccomp.Chmod:
		return func(file int) error { return chmod(file, uint32(r.Args[first])) }, nil
	case seccomp.Chown:
		return func(file int) error {
			return unix.Fchownat(file, "", r.Int(first), r.Int(first+1), unix.AT_EMPTY_PATH)
		}, nil
	case seccomp.SetTimes:
		return readTimes(r, first)
	case seccomp.SetAttribute:
		return readAttribute(r, first)
	default:
		name, err := r.Text(first)
		return func(file int) error { return unix.Removexattr(procfs.OwnDescriptor(file), name) }, err
	}
}

// hasFchmodat2 is false before Linux 6.6. A call must then find that one absent, as it would outside.
var hasFchmodat2 = sync.OnceValue(func() bool {
	_, _, errno := unix.Syscall6(unix.SYS_FCHMODAT2, 0, 0, 0, 0, 0, 0)
	return errno != unix.ENOSYS
})

// chmod goes through /proc only on a kernel before 6.6, which has no quicker way.
func chmod(file int, mode uint32) error {
	if err := unix.Fchmodat(file, "", mode, unix.AT_EMPTY_PATH); err == nil {
		return nil
	}
	return unix.Chmod(procfs.OwnDescriptor(file), mode)
}

func readTimes(r *request, index int) (change, error) {
	var times []unix.Timespec
	if r.Args[index] != 0 {
		raw, err := r.Bytes(index, int(unsafe.Sizeof([2]unix.Timespec{})))
		if err != nil {
			return nil, err
		}
		times = unsafe.Slice((*unix.Timespec)(unsafe.Pointer(&raw[0])), 2)
	}
	return func(file int) error { return unix.UtimesNanoAt(file, "", times, unix.AT_EMPTY_PATH) }, nil
}

// readAttribute reads a name, a value, its size and flags.
func readAttribute(r *request, first int) (change, error) {
	const maxValue = 64 << 10
	size := r.Args[first+2]
	if size > maxValue {
		return nil, unix.E2BIG
	}
	name, badName := r.Text(first)
	value, badValue := r.Bytes(first+1, int(size))
	set := func(file int) error { return unix.Setxattr(procfs.OwnDescriptor(file), name, value, r.Int(first+3)) }
	return set, errors.Join(badName, badValue)
}
