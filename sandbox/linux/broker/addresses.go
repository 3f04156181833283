//go:build linux && (amd64 || arm64)

package broker

import (
	"encoding/binary"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
)

// inetAddress reads a struct sockaddr_in or sockaddr_in6.
func inetAddress(raw []byte) (address netip.AddrPort, ok bool) {
	var ip netip.Addr
	if familyOf(raw) == unix.AF_INET && len(raw) >= unix.SizeofSockaddrInet4 {
		ip, ok = netip.AddrFromSlice(raw[4:8])
	} else if familyOf(raw) == unix.AF_INET6 && len(raw) >= 24 {
		ip, ok = netip.AddrFromSlice(raw[8:24])
	}
	if !ok {
		return address, false
	}
	return netip.AddrPortFrom(ip.Unmap(), binary.BigEndian.Uint16(raw[2:])), true
}

func familyOf(raw []byte) int { return int(binary.NativeEndian.Uint16(raw)) }

func isInet(family int) bool { return family == unix.AF_INET || family == unix.AF_INET6 }

// readAddress copies the struct sockaddr that lies at a place in the caller's memory.
func readAddress(r *notify.Request, pointer uint64, size int) ([]byte, error) {
	if size < 2 || size > unix.SizeofSockaddrAny+16 {
		return nil, unix.EINVAL
	}
	return r.BytesAt(pointer, size)
}

// withAddress makes a system call, such as bind or connect, with an address just as the caller gave it.
func withAddress(call uintptr, socket int, raw []byte) error {
	_, _, errno := unix.Syscall(call, uintptr(socket), uintptr(unsafe.Pointer(&raw[0])), uintptr(len(raw)))
	if errno != 0 {
		return errno
	}
	return nil
}

// localAddress returns where a socket is bound. Its port is 0 if it is not.
func localAddress(socket int) netip.AddrPort {
	address, _ := unix.Getsockname(socket)
	switch address := address.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(address.Addr), uint16(address.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(address.Addr).Unmap(), uint16(address.Port))
	}
	return netip.AddrPort{}
}

// readDestination is readAddress, with loopback in place of 0.0.0.0 or ::. The kernel would choose by the
// sender's own address, and so could go elsewhere than was judged.
func readDestination(r *notify.Request, pointer uint64, size int) ([]byte, error) {
	raw, err := readAddress(r, pointer, size)
	if err != nil {
		return nil, err
	}
	loopback := []byte{127, 0, 0, 1}
	switch to, _ := inetAddress(raw); {
	case to.Addr() == netip.IPv6Unspecified():
		copy(raw[8:], netip.IPv6Loopback().AsSlice())
	case to.Addr() == netip.IPv4Unspecified() && familyOf(raw) == unix.AF_INET6:
		copy(raw[20:], loopback)
	case to.Addr() == netip.IPv4Unspecified():
		copy(raw[4:], loopback)
	}
	return raw, nil
}

func typeOf(socket int) int {
	kind, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE)
	return kind
}

func isStream(socket int) bool { return typeOf(socket) == unix.SOCK_STREAM }

func inodeOf(socket int) uint64 {
	var info unix.Stat_t
	_ = unix.Fstat(socket, &info) // it cannot fail on an open socket
	return info.Ino
}

// tryBinding returns nil if nobody has an address. Connections that are only winding down do not count.
func tryBinding(address netip.AddrPort, tcp bool) error {
	family := unix.AF_INET6
	var raw unix.Sockaddr = &unix.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())}
	if address.Addr().Is4() {
		family = unix.AF_INET
		raw = &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	kind := unix.SOCK_DGRAM
	if tcp {
		kind = unix.SOCK_STREAM
	}
	trial, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(trial)
	if tcp {
		_ = unix.SetsockoptInt(trial, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
	}
	_ = unix.SetsockoptInt(trial, unix.SOL_IPV6, unix.IPV6_V6ONLY, 1) // an IPv4 socket has no need
	return unix.Bind(trial, raw)
}
