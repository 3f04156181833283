//go:build !linux

package server

import (
	"net"
	"syscall"
)

// There are no means here to empty the backlog: a connection made just as the listener closes is reset.

func setLeastTTL(syscall.Conn, int) {}

func backlog(*net.TCPListener) uint32 { return 0 }
