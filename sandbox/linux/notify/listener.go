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
	"unsafe"

	"golang.org/x/sys/unix"
)

// Listener is the server's end of one call's filter.
type Listener struct {
	file *os.File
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
			_ = unix.SetNonblock(fds[0], true) // so that Go polls it
			listener = &Listener{os.NewFile(uintptr(fds[0]), "listener")}
		}
		return true
	})
	return listener
}

// Close makes Next return nil.
func (l *Listener) Close() { l.file.Close() }

// Next waits for a request. It returns nil once no process is left to make one.
func (l *Listener) Next() *Request {
	raw, err := l.file.SyscallConn()
	for err == nil {
		var events int16
		err = raw.Read(func(fd uintptr) bool {
			watched := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			_, err := unix.Poll(watched, 0) // receiving would block, whatever the descriptor's flags
			events = watched[0].Revents
			return events != 0 || err != nil
		})
		if events&unix.POLLHUP != 0 {
			break
		}
		r := &Request{listener: l}
		if events&unix.POLLIN != 0 && l.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&r.notification)) == nil {
			return r
		}
	}
	return nil
}

func (l *Listener) control(operation uintptr, argument unsafe.Pointer) error {
	raw, err := l.file.SyscallConn()
	if err != nil {
		return err
	}
	errno := unix.EINTR
	err = raw.Control(func(fd uintptr) {
		for errno == unix.EINTR {
			_, _, errno = unix.Syscall(unix.SYS_IOCTL, fd, operation, uintptr(argument))
		}
	})
	if err == nil && errno != 0 {
		return errno
	}
	return err
}
