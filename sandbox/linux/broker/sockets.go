//go:build linux && (amd64 || arm64)

package broker

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/proxy"
)

// Each connect that waits holds a thread, so they are bounded for one call and for the server.
const (
	maxConnecting    = 256
	maxAllConnecting = 2048
)

var allConnecting = make(chan struct{}, maxAllConnecting)

func tryTake(slots chan struct{}) bool {
	select {
	case slots <- struct{}{}:
		return true
	default:
		return false
	}
}

// connectAside serves a connect without holding up other requests, or refuses it at once.
func (b *Broker) connectAside(r *notify.Request) {
	refuse := func(who string, limit int) {
		b.refuseConnection(who+" can have %d connections being made at once", limit)
		r.Answer(unix.EAGAIN)
	}
	if !tryTake(b.connecting) {
		refuse("a call", maxConnecting)
		return
	}
	if !tryTake(allConnecting) {
		<-b.connecting
		refuse("all calls together", maxAllConnecting)
		return
	}
	go func() {
		r.Answer(b.connect(r))
		<-b.connecting
		<-allConnecting
	}()
}

// withSocket runs action on the server's copy of the socket in a call's first argument.
func withSocket(r *notify.Request, action func(socket, family int) error) error {
	process, _ := procfs.IDsOf(r.Thread(), false)
	socket, err := notify.CopyDescriptor(process, r.Int(0))
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	family, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	if err := errors.Join(err, r.StillWaiting()); err != nil {
		return err
	}
	return action(socket, family)
}

func (b *Broker) listen(r *notify.Request) error {
	return withSocket(r, func(socket, family int) error {
		if family != unix.AF_UNIX {
			return unix.EACCES
		}
		return unix.Listen(socket, r.Int(1))
	})
}

func (b *Broker) connect(r *notify.Request) error {
	size := r.Int(2)
	if size < 2 || size > 128 {
		return unix.EINVAL
	}
	raw, err := r.Bytes(1, size)
	if err != nil {
		return err
	}
	return withSocket(r, func(socket, family int) error {
		return b.repeatable(r, socket, raw, func() error { return b.connectTo(r, socket, family, raw) })
	})
}

func (b *Broker) connectTo(r *notify.Request, socket, family int, raw []byte) error {
	switch asked := int(binary.NativeEndian.Uint16(raw)); {
	case asked == unix.AF_UNSPEC: // disconnects
	case asked == unix.AF_UNIX && family == unix.AF_UNIX:
		path, _, _ := bytes.Cut(raw[2:], []byte{0})
		return b.connectLocally(r, socket, string(path))
	default:
		address, ok := inetAddress(asked, raw)
		if !ok || family == unix.AF_UNIX {
			return unix.EAFNOSUPPORT
		}
		if address == proxy.Address && b.Proxy {
			return b.connectToProxy(socket, family)
		}
		kind, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE)
		if !b.mayConnect(address, kind == unix.SOCK_STREAM) {
			return unix.EACCES
		}
	}
	return b.blocking(socket, func() error {
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&raw[0])), uintptr(len(raw)))
		if errno != 0 {
			return errno
		}
		return nil
	})
}

func inetAddress(family int, raw []byte) (address netip.AddrPort, ok bool) {
	var ip netip.Addr
	if family == unix.AF_INET && len(raw) >= unix.SizeofSockaddrInet4 {
		ip, ok = netip.AddrFromSlice(raw[4:8])
	} else if family == unix.AF_INET6 && len(raw) >= 24 {
		ip, ok = netip.AddrFromSlice(raw[8:24])
	}
	if !ok {
		return address, false
	}
	return netip.AddrPortFrom(ip.Unmap(), binary.BigEndian.Uint16(raw[2:])), true
}

func (b *Broker) mayConnect(address netip.AddrPort, tcp bool) bool {
	rule := sandbox.AddressRule(address)
	if b.Filter.AnyAddress || tcp && b.Policy.AllowsHost(rule) || b.DNS && isNameServer(address) {
		return true
	}
	if tcp && address.Port() != sandbox.DNSPort && address.Port() != 0 {
		if b.DNS { // the address came from a name, and the user writes rules for ports
			rule.Host = ""
		}
		b.lacks(address.String(), rule)
	}
	return false
}

func isNameServer(address netip.AddrPort) bool {
	if address.Port() != sandbox.DNSPort {
		return false
	}
	settings, _ := os.ReadFile("/etc/resolv.conf")
	return address.Addr().IsLoopback() || slices.Contains(strings.Fields(string(settings)), address.Addr().String())
}

// blocking runs a connect that ends with the call at the latest. Only a signal wakes one on a Unix
// socket; it then starts again, and finds that it may not wait. Go ignores a stray SIGURG.
func (b *Broker) blocking(socket int, connect func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread := unix.Gettid()
	aborted := make(chan struct{})
	stop := context.AfterFunc(b.ctx, func() {
		_ = unix.SetNonblock(socket, true)
		_ = unix.Tgkill(os.Getpid(), thread, unix.SIGURG)
		close(aborted)
	})
	err := connect()
	if !stop() {
		<-aborted // the descriptor must not be reused before that
	}
	return err
}
