//go:build linux && (amd64 || arm64)

package broker

import (
	"errors"
	"net"
	"net/netip"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/proxy"
)

// maxProxied bounds one call's open connections to the proxy.
const maxProxied = 256

// goesToProxy reports whether a TCP connection is the proxy's to serve. One to the call's own listener is not.
func (b *Broker) goesToProxy(to netip.AddrPort) bool {
	if !b.Proxy || to == proxy.Address {
		return b.Proxy
	}
	b.own.Lock()
	defer b.own.Unlock()
	if !b.Policy.Diverts(to) {
		return false
	}
	_, isOwn := b.own.find(func(own ownSocket) bool { return own.answersAt(to, true) })
	return !isOwn || !to.Addr().IsLoopback()
}

// connectToProxy joins the call's socket to the server through a port that is open for just that moment.
func (b *Broker) connectToProxy(socket, family int, meant netip.AddrPort) error {
	if _, err := unix.Getpeername(socket); err == nil { // connect would report success once more, and reach no one
		return unix.EISCONN
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer listener.Close()
	to := listener.Addr().(*net.TCPAddr)
	var address unix.Sockaddr = &unix.SockaddrInet4{Addr: [4]byte(to.IP.To4()), Port: to.Port}
	if family == unix.AF_INET6 {
		address = &unix.SockaddrInet6{Addr: [16]byte(to.IP.To16()), Port: to.Port}
	}
	outcome := b.blocking(socket, func() error { return unix.Connect(socket, address) })
	if outcome != nil && !errors.Is(outcome, unix.EINPROGRESS) {
		return outcome
	}
	conn, err := acceptFrom(listener, int(localAddress(socket).Port()))
	if err != nil {
		return unix.ECONNREFUSED
	}
	if !tryTake(b.proxied) {
		conn.Close()
		b.refuseConnection("a call can have %d connections open through the proxy", maxProxied)
		return unix.ECONNREFUSED
	}
	go func() {
		proxy.Serve(b.ctx, conn, meant, proxy.Dialer(b.Policy, b.lacksHost, b.deny))
		<-b.proxied
	}()
	return outcome
}

// acceptFrom turns away any other process that gets in first.
func acceptFrom(listener *net.TCPListener, port int) (net.Conn, error) {
	_ = listener.SetDeadline(time.Now().Add(5 * time.Second))
	for {
		conn, err := listener.Accept()
		if err != nil || conn.RemoteAddr().(*net.TCPAddr).Port == port {
			return conn, err
		}
		conn.Close()
	}
}

func (b *Broker) lacksHost(target sandbox.Rule) {
	for _, rule := range b.ForHost(target.Host, target.Port) {
		b.lacks(net.JoinHostPort(target.Host, strconv.Itoa(int(target.Port))), rule)
	}
}
