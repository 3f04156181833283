//go:build linux && (amd64 || arm64)

package notify

import (
	"bytes"
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	// Call is the system call's number.
	Call uint32
	_    uint32
	_    uint64
	Args [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id, value uint64
	errno     int32
	flags     uint32
}

// Request is a system call whose caller is waiting.
type Request struct {
	notification
	listener *Listener
}

// ErrProceed is the answer that lets the kernel go on with the call.
var ErrProceed = errors.New("proceed")

// ErrAnswered stands for the answer to a request that has had one, or will.
var ErrAnswered = errors.New("answered")

// AnswerWith ends the request with a result, and returns ErrAnswered.
func (r *Request) AnswerWith(value int) error {
	reply := response{id: r.id, value: uint64(value)}
	_ = r.listener.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) // the caller may be gone
	return ErrAnswered
}

// Answer ends the request. Nil is success, and an error that holds no errno is EACCES.
func (r *Request) Answer(outcome error) {
	reply := response{id: r.id}
	errno, isErrno := errors.AsType[unix.Errno](outcome)
	switch {
	case errors.Is(outcome, ErrAnswered):
		return
	case isErrno:
		reply.errno = -int32(errno)
	case errors.Is(outcome, ErrProceed):
		reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case outcome != nil:
		reply.errno = -int32(unix.EACCES)
	}
	_ = r.listener.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) // the caller may be gone
}

// StillWaiting proves that what was read through the thread's id came from the caller.
func (r *Request) StillWaiting() error {
	return r.listener.control(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&r.id))
}

// Thread is the caller's id, as the server sees it.
func (r *Request) Thread() int { return int(r.thread) }

// Int returns an argument that the kernel reads as an int.
func (r *Request) Int(index int) int { return int(int32(r.Args[index])) }

// Bytes returns a copy of the memory that an argument points to.
func (r *Request) Bytes(index, size int) ([]byte, error) { return r.BytesAt(r.Args[index], size) }

// WriteAt stores a result in the caller's memory.
func (r *Request) WriteAt(address uint64, data []byte) error {
	if err := r.StillWaiting(); err != nil {
		return err
	}
	local := []unix.Iovec{{Base: &data[0], Len: uint64(len(data))}}
	_, err := unix.ProcessVMWritev(r.Thread(), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(data)}}, 0)
	return err
}

// BytesAt returns a copy of some of the caller's memory.
func (r *Request) BytesAt(address uint64, size int) ([]byte, error) {
	data := make([]byte, size)
	read, err := readMemory(r.Thread(), uintptr(address), data)
	if err == nil && read < size {
		err = unix.EFAULT
	}
	return data, err
}

// Text returns a copy of the string that an argument points to.
func (r *Request) Text(index int) (string, error) {
	var buffer [unix.PathMax]byte
	// Most paths are short, and a read costs by the page.
	for _, size := range [...]int{256, len(buffer)} {
		read, err := readMemory(r.Thread(), uintptr(r.Args[index]), buffer[:size])
		if err != nil {
			return "", err
		}
		if end := bytes.IndexByte(buffer[:read], 0); end >= 0 {
			return string(buffer[:end]), nil
		}
		if read < size {
			return "", unix.EFAULT
		}
	}
	return "", unix.ENAMETOOLONG
}

// readMemory stops short at a page that is not mapped.
func readMemory(thread int, address uintptr, into []byte) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	local := []unix.Iovec{{Base: &into[0], Len: uint64(len(into))}}
	read, err := unix.ProcessVMReadv(thread, local, []unix.RemoteIovec{{Base: address, Len: len(into)}}, 0)
	return read, os.NewSyscallError("process_vm_readv", err)
}

// CopyDescriptor returns the server's own copy of another process's descriptor.
func CopyDescriptor(pid, fd int) (int, error) {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0, os.NewSyscallError("pidfd_open", err)
	}
	defer unix.Close(process)
	copied, err := unix.PidfdGetfd(process, fd, 0)
	return copied, os.NewSyscallError("pidfd_getfd", err)
}

// trialByte lies where it never moves.
var trialByte byte

// TryReadingMemory returns an error where the server may not read a process's memory, even its own.
func TryReadingMemory() error {
	_, err := readMemory(os.Getpid(), uintptr(unsafe.Pointer(&trialByte)), make([]byte, 1))
	return err
}
