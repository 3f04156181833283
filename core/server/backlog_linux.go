package server

import (
	"net"

	"golang.org/x/sys/unix"
)

// refuseNewConnections drops SYN packets, so that the backlog can be emptied before the listener
// closes. A client's retry is then refused outright, which tells a proxy to try another replica.
func refuseNewConnections(listener *net.TCPListener) {
	const flagsOffset, syn = 13, 0x02
	code := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: flagsOffset},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: syn, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},
		{Code: unix.BPF_RET | unix.BPF_K, K: ^uint32(0)},
	}
	if raw, err := listener.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]})
		})
	}
}
