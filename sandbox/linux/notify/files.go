//go:build linux && (amd64 || arm64)

package notify

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// addition is struct seccomp_notif_addfd.
type addition struct {
	id                      uint64
	flags                   uint32
	source, target, fdFlags uint32
}

// AnswerWithFile ends the request as an open that returned file, and closes the server's copy. With
// closeFirst it does that before the caller goes on, which matters where an open copy can be noticed: a
// program cannot be run while anyone has it open for writing.
func (r *Request) AnswerWithFile(file int, closeOnExec, closeFirst bool) {
	add := addition{id: r.id, source: uint32(file)}
	if closeOnExec {
		add.fdFlags = unix.O_CLOEXEC
	}
	if !closeFirst {
		add.flags = unix.SECCOMP_ADDFD_FLAG_SEND
		if _, err := r.add(&add); !errors.Is(err, unix.EINVAL) { // Linux 5.13 lacks that flag
			_ = unix.Close(file)
			if err != nil {
				r.Answer(err)
			}
			return
		}
		add.flags = 0
	}
	number, err := r.add(&add)
	_ = unix.Close(file)
	if err != nil {
		r.Answer(err)
		return
	}
	_ = r.AnswerWith(int(number))
}

// add blocks signals meanwhile. The kernel marks a request as answered before it waits for the caller
// to take the file, so an interrupted wait would answer 0, with no file.
func (r *Request) add(add *addition) (uintptr, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	all := unix.Sigset_t{Val: [16]uint64{^uint64(0)}}
	var saved unix.Sigset_t
	_ = unix.PthreadSigmask(unix.SIG_SETMASK, &all, &saved)
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &saved, nil) //nolint:errcheck // it was the mask a moment ago
	return r.listener.controlFor(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(add))
}
