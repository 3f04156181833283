package server

import (
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// setLeastTTL has the kernel drop a socket's packets that arrive with a lower TTL. Unlike a
// socket filter, it needs no privilege.
func setLeastTTL(socket syscall.Conn, ttl int) {
	withDescriptor(socket, func(fd int) {
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_MINTTL, ttl)
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_MINHOPCOUNT, ttl) // fails on an IPv4 socket
	})
}

// backlog counts the connections that wait to be accepted.
func backlog(listener *net.TCPListener) (waiting uint32) {
	withDescriptor(listener, func(fd int) {
		if info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			waiting = info.Unacked
		}
	})
	return waiting
}

func withDescriptor(socket syscall.Conn, use func(fd int)) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { use(int(fd)) })
	}
}
