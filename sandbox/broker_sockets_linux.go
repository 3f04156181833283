//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/proxy"
)

// maxProxied bounds one call's open connections to the proxy.
const maxProxied = 256

func copyDescriptor(pid, fd int) (int, error) {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0, os.NewSyscallError("pidfd_open", err)
	}
	defer unix.Close(process)
	copied, err := unix.PidfdGetfd(process, fd, 0)
	return copied, os.NewSyscallError("pidfd_getfd", err)
}

// withSocket runs action on the server's copy of the socket in a call's first argument.
func (r *request) withSocket(action func(socket, family int) error) error {
	socket, err := copyDescriptor(statusSum(int(r.thread), "Tgid"), r.integer(0))
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	family, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	if err = errors.Join(err, r.stillWaiting()); err != nil {
		return err
	}
	return action(socket, family)
}

func (b *broker) listen(r *request) error {
	return r.withSocket(func(socket, family int) error {
		if family != unix.AF_UNIX {
			return unix.EACCES
		}
		return unix.Listen(socket, r.integer(1))
	})
}

func (b *broker) connect(r *request) error {
	size := r.integer(2)
	if size < 2 || size > 128 {
		return unix.EINVAL
	}
	raw, err := r.bytes(1, size)
	if err != nil {
		return err
	}
	return r.withSocket(func(socket, family int) error {
		return b.repeatable(r, socket, raw, func() error { return b.connectTo(r, socket, family, raw) })
	})
}

func (b *broker) connectTo(r *request, socket, family int, raw []byte) error {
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
		kind, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE)
		if address == proxyAddress && b.box.plan.proxy {
			return b.connectToProxy(socket, family)
		}
		if !b.mayConnect(address, kind == unix.SOCK_STREAM) {
			return unix.EACCES
		}
	}
	return b.blocking(socket, func() error {
		if _, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&raw[0])), uintptr(len(raw))); errno != 0 {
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

func (b *broker) mayConnect(address netip.AddrPort, tcp bool) bool {
	rule := addressRule(address)
	if b.box.plan.filter.anyAddress || tcp && b.box.Policy.allowsHost(rule) || b.box.plan.dns && isNameServer(address) {
		return true
	}
	if tcp && address.Port() != dnsPort && address.Port() != 0 {
		if b.box.plan.dns { // the address came from a name, and the user writes rules for ports
			rule.Host = ""
		}
		b.denied(rule)
	}
	return false
}

func isNameServer(address netip.AddrPort) bool {
	settings, _ := os.ReadFile("/etc/resolv.conf")
	return address.Port() == dnsPort && (address.Addr().IsLoopback() || slices.Contains(strings.Fields(string(settings)), address.Addr().String()))
}

// blocking runs a connect that ends with the call at the latest. Only a signal wakes one on a Unix
// socket; it then starts again, and finds that it may not wait. Go ignores a stray SIGURG.
func (b *broker) blocking(socket int, connect func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread, aborted := unix.Gettid(), make(chan struct{})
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

// connectLocally allows a granted socket, or one of the call's own. It connects to the file that
// it checked, not to the path again.
func (b *broker) connectLocally(r *request, socket int, path string) error {
	if path == "" {
		return unix.EPERM // an abstract name belongs to no file, so no rule can grant it
	}
	return withoutCapabilities(func() error {
		file, resolved, err := r.open(unix.AT_FDCWD, path, true)
		if err != nil {
			return err
		}
		defer unix.Close(file)
		rule := Rule{Kind: Socket, Path: resolved}
		if !slices.Contains(b.box.Policy.Rules, rule) && !b.madeByCall(r, file, resolved) {
			b.denied(rule)
			return unix.EACCES
		}
		return b.blocking(socket, func() error { return unix.Connect(socket, &unix.SockaddrUnix{Name: descriptorPath(file)}) })
	})
}

// madeByCall reports whether a socket file is the call's own. Its path does not tell: a link can lead
// to the machine's /dev/shm, and without mounts a socket can be moved in from a writable grant.
func (b *broker) madeByCall(r *request, file int, resolved string) bool {
	folder := b.private
	if b.box.plan.privateShm {
		folder = procFile(int(r.thread), "root/dev/shm")
	}
	var socket, private unix.Statx_t
	err := errors.Join(unix.Statx(file, "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &socket),
		unix.Statx(unix.AT_FDCWD, folder, 0, unix.STATX_BTIME, &private), r.stillWaiting())
	if err != nil || !b.isPrivate(resolved) {
		return false
	}
	if b.box.plan.privateShm {
		return socket.Dev_major == private.Dev_major && socket.Dev_minor == private.Dev_minor
	}
	born := func(info unix.Statx_t) time.Time { return time.Unix(info.Btime.Sec, int64(info.Btime.Nsec)) }
	return !born(socket).Before(born(private))
}

// connectToProxy joins the call's socket to the server through a port that is open for just that moment.
func (b *broker) connectToProxy(socket, family int) error {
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
	_ = listener.SetDeadline(time.Now().Add(5 * time.Second))
	for {
		conn, err := listener.Accept()
		if err != nil {
			return unix.ECONNREFUSED
		}
		if conn.RemoteAddr().(*net.TCPAddr).Port != localPort(socket) {
			conn.Close() // another process got in first
			continue
		}
		select {
		case b.proxied <- struct{}{}:
			go func() {
				proxy.Serve(b.ctx, conn, b.box.Policy.dialer(b.deniedHost))
				<-b.proxied
			}()
			return outcome
		default:
			conn.Close()
			b.refuse(fmt.Sprintf("A call can have %d connections open through the proxy; one more was refused.", maxProxied))
			return unix.ECONNREFUSED
		}
	}
}

func (b *broker) deniedHost(target Rule) {
	for _, rule := range b.box.MissingForHost(target.Host, target.Port) {
		b.denied(rule)
	}
}

func localPort(socket int) int {
	switch address, _ := unix.Getsockname(socket); address := address.(type) {
	case *unix.SockaddrInet4:
		return address.Port
	case *unix.SockaddrInet6:
		return address.Port
	}
	return 0
}
