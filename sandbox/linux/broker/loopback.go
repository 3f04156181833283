//go:build linux && (amd64 || arm64)

package broker

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// loopbackIndex is the same in every network namespace.
const loopbackIndex = 1

// keepToLoopback makes even a socket at 0.0.0.0 deaf to other machines.
func keepToLoopback(socket int) error {
	if !isStream(socket) { // a disconnect unties it from its device, and it goes on receiving
		if err := hearOnly(socket, loopbackIndex); err != nil {
			return err
		}
	}
	if index, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_BINDTOIFINDEX); index == loopbackIndex {
		return nil
	}
	return unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_BINDTOIFINDEX, loopbackIndex)
}

type deviceFilter [4]unix.SockFilter

// hearOnly has a socket drop what comes through any other device. Nothing undoes it.
func hearOnly(socket int, device uint32) error {
	const deviceOfPacket = 0xfffff008 // SKF_AD_OFF + SKF_AD_IFINDEX
	filter := deviceFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: deviceOfPacket},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: device, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: ^uint32(0)},
		{Code: unix.BPF_RET | unix.BPF_K},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// This fails once a filter is locked, and the call can swap one until then. So what counts is read back.
	_ = unix.SetsockoptSockFprog(socket, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, program)
	if err := unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_LOCK_FILTER, 1); err != nil {
		return err
	}
	if filterOf(socket) != filter {
		return unix.EPERM
	}
	return nil
}

// filterOf returns zeros for a socket with no filter, or a longer one.
func filterOf(socket int) (filter deviceFilter) {
	count := uint32(len(filter))
	_, _, _ = unix.Syscall6(unix.SYS_GETSOCKOPT, uintptr(socket), unix.SOL_SOCKET, unix.SO_GET_FILTER,
		uintptr(unsafe.Pointer(&filter)), uintptr(unsafe.Pointer(&count)), 0)
	return filter
}
