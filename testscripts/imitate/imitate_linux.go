// Package imitate makes this thread, and what it executes, see a machine that lacks something.
package imitate

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// NoNamespaces is as on Ubuntu 24.04, where a namespace can be made but not used.
func NoNamespaces() error { return Refuse(unix.SYS_MOUNT, unix.EPERM) }

// Refuse fails a system call.
func Refuse(number uint32, errno unix.Errno) error { return refuse(number, 0, 0, 0, errno) }

// RefuseWith fails a system call only where one of its arguments has a value.
func RefuseWith(number, argument, value uint32, errno unix.Errno) error {
	return refuse(number, argument, ^uint32(0), value, errno)
}

func refuse(number, argument, mask, value uint32, errno unix.Errno) error {
	const argumentsOffset = 16
	code := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: number, Jf: 4},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: argumentsOffset + 8*argument},
		{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: mask},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := &unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	_, _, failure := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(program)))
	if failure != 0 {
		return failure
	}
	return nil
}
