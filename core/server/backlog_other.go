//go:build !linux

package server

import "net"

// refuseNewConnections has no means here: a connection made just as the listener closes is reset.
func refuseNewConnections(*net.TCPListener) {}
