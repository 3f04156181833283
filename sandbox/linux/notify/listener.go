//go:build linux && (amd64 || arm64)

// Package notify receives and answers the system calls that a seccomp filter hands to the server.
//
// A caller can rewrite its memory and swap its descriptors at any time, and its thread id can come
// to mean another thread. So read each argument once, call StillWaiting before acting on what was
// read, and Proceed only where no change of the arguments could matter.
package notify

import (
	"errors"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Listener is the server's end of one call's filter.
type Listener struct {
	// file counts its users, so that a late answer can never reach a reused descriptor.
	file   *os.File
	closed atomic.Bool
	// ReceivingEnds is set on a kernel, from 6.11, where waiting to receive ends with the callers.
	ReceivingEnds bool
}

// ReceiveListener waits for a process to post its listener on a socket. It returns nil if none comes.
func ReceiveListener(socket *os.File) *Listener {
	raw, err := socket.SyscallConn()
	if err != nil {
		return nil
	}
	var listener *Listener
	_ = raw.Read(func(fd uintptr) bool {
		control := make([]byte, unix.CmsgSpace(4))
		_, size, _, _, err := unix.Recvmsg(int(fd), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
		if err != nil {
			return !errors.Is(err, unix.EAGAIN)
		}
		messages, _ := unix.ParseSocketControlMessage(control[:size])
		if len(messages) != 1 {
			return true
		}
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			// From Linux 6.6, caller and server then hand one processor back and forth.
			_ = unix.IoctlSetInt(fds[0], unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
			listener = &Listener{file: os.NewFile(uintptr(fds[0]), "listener")}
		}
		return true
	})
	return listener
}

// Close fails every request from now on. Next returns within closeCheck.
func (l *Listener) Close() {
	l.closed.Store(true)
	l.file.Close()
}

// closeCheck, in milliseconds, matters only where a call's processes outlive their supervisor.
const closeCheck = 1000

// Next waits for a request, and returns nil once no process is left to make one. It waits in the
// kernel, not in Go's poller: until a request is received, a signal can fail it with EINTR.
func (l *Listener) Next() *Request {
	r := &Request{listener: l}
	if l.ReceivingEnds && l.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r.notification)) == nil {
		return r
	}
	for !l.closed.Load() {
		var events int16
		l.use(func(fd uintptr) {
			watched := [1]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			_, _ = unix.Poll(watched[:], closeCheck)
			events = watched[0].Revents
		})
		if events&unix.POLLIN != 0 && l.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r.notification)) == nil {
			return r
		}
		if events&unix.POLLHUP != 0 {
			break
		}
	}
	return nil
}

// use does nothing once the listener is closed.
func (l *Listener) use(action func(fd uintptr)) {
	if raw, err := l.file.SyscallConn(); err == nil {
		_ = raw.Control(action)
	}
}

func (l *Listener) control(operation uintptr, argument unsafe.Pointer) error {
	_, err := l.controlFor(operation, argument)
	return err
}

func (l *Listener) controlFor(operation uintptr, argument unsafe.Pointer) (result uintptr, err error) {
	errno := unix.EBADF
	l.use(func(fd uintptr) {
		for errno = unix.EINTR; errno == unix.EINTR; {
			result, _, errno = unix.Syscall(unix.SYS_IOCTL, fd, operation, uintptr(argument))
		}
	})
	if errno != 0 {
		return 0, errno
	}
	return result, nil
}
