//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/sysprog"
)

const (
	// Each connect that waits holds a thread, so they are bounded for one call and for the server.
	maxWaitingConnects    = 256
	maxAllWaitingConnects = 2048
	maxMissing            = 256
)

var allWaitingConnects = make(chan struct{}, maxAllWaitingConnects)

// broker serves the system calls that seccomp hands to the server.
//
// A call can rewrite its memory and swap its descriptors after they have been checked. So the
// broker reads each argument once and acts itself, on its own copy. It lets the kernel go on
// with a call only where the decision rests on registers, or on nothing.
type broker struct {
	box        *Sandbox
	private    string
	supervisor int
	// mailbox is where the command posts its listener.
	mailbox *os.File
	ctx     context.Context
	stop    context.CancelFunc
	proxied chan struct{}

	mutex       sync.Mutex
	missing     []Rule
	refusals    []string
	connections []*connection
}

// installWithBroker has the command install the filter and post its listener to the server.
func (l *launch) installWithBroker(b *sysprog.Block) error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return os.NewSyscallError("socketpair", err)
	}
	l.theirs = append(l.theirs, ends[1])
	broker := &broker{box: l.Sandbox, private: l.private, mailbox: os.NewFile(uintptr(ends[0]), "mailbox"), proxied: make(chan struct{}, maxProxied)}
	broker.ctx, broker.stop = context.WithCancel(context.Background())
	l.process.broker = broker

	rights := &struct {
		header unix.Cmsghdr
		fd     uintptr
	}{header: unix.Cmsghdr{Len: uint64(unix.CmsgLen(4)), Level: unix.SOL_SOCKET, Type: unix.SCM_RIGHTS}}
	message := &unix.Msghdr{
		Iov: &unix.Iovec{Base: new(byte), Len: 1}, Iovlen: 1,
		Control: (*byte)(unsafe.Pointer(rights)), Controllen: uint64(unsafe.Sizeof(*rights)),
	}
	flags := unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
	if l.plan.ABI >= 2 { // it came with the same kernel, and keeps a signal from repeating a call that was served
		flags |= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	l.installFilter(b, flags).Into(&rights.fd)
	b.Call("post the seccomp listener", unix.SYS_SENDMSG, ends[1], unsafe.Pointer(message), 0)
	return nil
}

func (b *broker) start(supervisor int) {
	b.supervisor = supervisor
	go func() {
		if listener := b.receiveListener(); listener != nil {
			context.AfterFunc(b.ctx, func() { listener.Close() })
			b.serve(listener)
		}
	}()
}

// close ends all that the broker is doing for the call. b may be nil.
func (b *broker) close() {
	if b != nil {
		b.stop()
		b.mailbox.Close()
	}
}

func (b *broker) receiveListener() (listener *os.File) {
	raw, err := b.mailbox.SyscallConn()
	if err != nil {
		return nil
	}
	_ = raw.Read(func(mailbox uintptr) bool {
		control := make([]byte, unix.CmsgSpace(4))
		_, size, _, _, err := unix.Recvmsg(int(mailbox), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
		if messages, _ := unix.ParseSocketControlMessage(control[:max(size, 0)]); err == nil && len(messages) == 1 {
			if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
				_ = unix.SetNonblock(fds[0], true) // so that Go polls it
				listener = os.NewFile(uintptr(fds[0]), "listener")
			}
		}
		return !errors.Is(err, unix.EAGAIN)
	})
	return listener
}

// notification is struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	call   uint32
	_      uint32
	_      uint64
	args   [6]uint64
}

// request is a system call whose caller is waiting.
type request struct {
	notification
	listener *os.File
}

// errProceed lets the kernel go on with the call.
var errProceed = errors.New("proceed")

func (b *broker) serve(listener *os.File) {
	raw, err := listener.SyscallConn()
	waiting := make(chan struct{}, maxWaitingConnects)
	for err == nil {
		var events int16
		err = raw.Read(func(fd uintptr) bool {
			watched := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			_, err := unix.Poll(watched, 0) // receiving would block, whatever the descriptor's flags
			events = watched[0].Revents
			return events != 0 || err != nil
		})
		if events&unix.POLLHUP != 0 {
			return
		}
		r := &request{listener: listener}
		if events&unix.POLLIN == 0 || r.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r.notification)) != nil {
			continue
		}
		if r.call == unix.SYS_CONNECT {
			b.connectAside(r, waiting)
		} else {
			r.answer(b.handle(r))
		}
	}
}

// connectAside serves a connect without holding up other requests, or refuses it at once.
func (b *broker) connectAside(r *request, waiting chan struct{}) {
	if !tryTake(waiting) {
		b.refuse(fmt.Sprintf("A call can have %d connections being made at once; one more was refused.", maxWaitingConnects))
		r.answer(unix.EAGAIN)
		return
	}
	if !tryTake(allWaitingConnects) {
		<-waiting
		b.refuse(fmt.Sprintf("All calls together can have %d connections being made at once; one more was refused.",
			maxAllWaitingConnects))
		r.answer(unix.EAGAIN)
		return
	}
	go func() {
		r.answer(b.connect(r))
		<-waiting
		<-allWaitingConnects
	}()
}

func tryTake(slots chan struct{}) bool {
	select {
	case slots <- struct{}{}:
		return true
	default:
		return false
	}
}

func (b *broker) handle(r *request) error {
	call, isMetadata := metadataCalls[r.call]
	switch {
	case r.call == unix.SYS_LISTEN:
		return b.listen(r)
	case slices.Contains(signalCalls, r.call):
		return b.signal(r)
	case isMetadata && (b.box.plan.filter.metadata == brokered || b.box.plan.filter.setID == brokered && asksForSetID(r)):
		return b.changeMetadata(r, call)
	case isMetadata:
		b.trace(r, []tracedPath{{call.at, using(Write)}})
	default:
		b.trace(r, tracedCalls[r.call])
	}
	return errProceed
}

func (r *request) control(operation uintptr, argument unsafe.Pointer) error {
	raw, err := r.listener.SyscallConn()
	if err != nil {
		return err
	}
	var errno unix.Errno
	err = raw.Control(func(fd uintptr) {
		for errno = unix.EINTR; errno == unix.EINTR; {
			_, _, errno = unix.Syscall(unix.SYS_IOCTL, fd, operation, uintptr(argument))
		}
	})
	if errno != 0 {
		return errno
	}
	return err
}

func (r *request) answer(outcome error) {
	response := struct { // struct seccomp_notif_resp
		id, value uint64
		errno     int32
		flags     uint32
	}{id: r.id}
	if errno, ok := errors.AsType[unix.Errno](outcome); ok {
		response.errno = -int32(errno)
	} else if errors.Is(outcome, errProceed) {
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	} else if outcome != nil {
		response.errno = -int32(unix.EACCES)
	}
	_ = r.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response)) // the caller may be gone
}

// stillWaiting proves that what was read through the thread's id came from the caller.
func (r *request) stillWaiting() error {
	return r.control(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&r.id))
}

func (r *request) integer(index int) int { return int(int32(r.args[index])) }

func (r *request) bytes(index, size int) ([]byte, error) {
	data, err := readMemory(int(r.thread), uintptr(r.args[index]), size)
	if err == nil && len(data) < size {
		err = unix.EFAULT
	}
	return data, err
}

func (r *request) text(index int) (string, error) {
	data, err := readMemory(int(r.thread), uintptr(r.args[index]), unix.PathMax)
	text, _, ended := bytes.Cut(data, []byte{0})
	if err == nil && !ended {
		err = unix.ENAMETOOLONG
	}
	return string(text), err
}

// readMemory stops short at a page that is not mapped.
func readMemory(thread int, address uintptr, size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	data := make([]byte, size)
	n, err := unix.ProcessVMReadv(thread, []unix.Iovec{{Base: &data[0], Len: uint64(size)}}, []unix.RemoteIovec{{Base: address, Len: size}}, 0)
	return data[:max(n, 0)], os.NewSyscallError("process_vm_readv", err)
}

// withoutCapabilities acts with no more authority than the caller has, though the server be root.
func withoutCapabilities(action func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	header := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(header, &held[0]); err != nil {
		return err
	}
	if lowered := held; held[0].Effective|held[1].Effective != 0 {
		lowered[0].Effective, lowered[1].Effective = 0, 0
		if err := unix.Capset(header, &lowered[0]); err != nil {
			return err
		}
		defer unix.Capset(header, &held[0]) //nolint:errcheck // raising what is permitted cannot fail
	}
	return action()
}

func (b *broker) denied(rule Rule) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.missing) < maxMissing && !slices.ContainsFunc(b.missing, func(known Rule) bool { return known.covers(rule) }) {
		b.missing = append(b.missing, rule)
	}
}

// refuse notes a refusal that no rule would lift.
func (b *broker) refuse(reason string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.refusals) < maxMissing && !slices.Contains(b.refusals, reason) {
		b.refusals = append(b.refusals, reason)
	}
}

func (b *broker) denials() (missing []Rule, refusals []string) {
	if b == nil {
		return nil, nil
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.missing), slices.Clone(b.refusals)
}
