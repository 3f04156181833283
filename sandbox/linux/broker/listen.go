//go:build linux && (amd64 || arm64)

package broker

import (
	"errors"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// bind gives a socket a port, or an abstract name. A path is the keeper's business, or the kernel's.
func (b *Broker) bind(r *notify.Request) error {
	raw, err := readAddress(r, r.Args[1], r.Int(2))
	if err != nil {
		return notify.ErrProceed // the kernel knows best what is wrong
	}
	address, isPort := inetAddress(raw)
	isAbstract := familyOf(raw) == unix.AF_UNIX && len(raw) > 2 && raw[2] == 0
	switch {
	case isPort && b.Filter.Connect == seccomp.Brokered:
		if address.Port() != 0 {
			b.held.sweep(b.Supervisor) // the call may have closed the socket that had it
		}
		return b.withSocket(r, raw, func(socket, _ int) error { return b.bindPort(socket, address, raw) })
	case isAbstract && b.Filter.Connect == seccomp.Brokered && !b.kernelJudgesUnix():
		b.held.sweep(b.Supervisor)
		return b.withSocket(r, raw, func(socket, _ int) error { return b.bindAbstract(socket, raw) })
	case b.Filter.Gate:
		b.keeper.Serve(r)
		return notify.ErrAnswered
	}
	return notify.ErrProceed
}

func (b *Broker) bindAbstract(socket int, raw []byte) error {
	b.own.Lock()
	defer b.own.Unlock()
	if err := withAddress(unix.SYS_BIND, socket, raw); err != nil {
		return err
	}
	return b.own.add(socket, ownSocket{abstract: abstractName{typeOf(socket), string(raw[2:])}})
}

func (b *Broker) bindPort(socket int, address netip.AddrPort, raw []byte) error {
	tcp := isStream(socket)
	// A client may choose where it sends from.
	isClient := b.Policy.HasNetwork() && address.Port() == 0 || !tcp && b.Policy.Reach().All
	if !isClient {
		if err := b.mayListen(address); err != nil {
			return err
		}
	}
	b.own.Lock()
	defer b.own.Unlock()
	if address.Port() != 0 && b.own.isAnothers(socketAt(socket, address)) {
		return unix.EADDRINUSE
	}
	if !tcp && !isClient {
		if err := keepToLoopback(socket); err != nil {
			return err
		}
	}
	if err := withAddress(unix.SYS_BIND, socket, raw); err != nil {
		return err
	}
	if tcp {
		b.own.notePort(describeOwn(socket))
		return nil
	}
	return b.own.add(socket, describeOwn(socket))
}

// isAnothers reports whether a place is taken, and not by the call at just that address. Sockets that
// agree to it can share a port, and the other program's would then pass for the call's own.
func (o *ownSockets) isAnothers(wanted ownSocket) bool {
	port := wanted.address.Port()
	if _, isOwn := o.find(wanted.hasPlaceOf); isOwn || wanted.hasPlaceOf(o.ports[port]) {
		return false
	}
	isTaken := func(address netip.AddrPort) bool { return errors.Is(tryBinding(address, wanted.tcp), unix.EADDRINUSE) }
	return isTaken(wanted.address) || wanted.takesIPv4 && isTaken(netip.AddrPortFrom(netip.IPv4Unspecified(), port))
}

func describeOwn(socket int) ownSocket { return socketAt(socket, localAddress(socket)) }

func (b *Broker) publishes(port uint16) bool {
	return port != 0 && slices.Contains(b.Policy.Rules, sandbox.Rule{Kind: sandbox.Listen, Port: port})
}

// mayListen notes the denial, if it may not.
func (b *Broker) mayListen(address netip.AddrPort) error {
	plain := sandbox.Rule{Kind: sandbox.Listen}
	denial := sandbox.Denial{Access: sandbox.Accept, Target: address.String()}
	switch {
	case !slices.Contains(b.Policy.Rules, plain) && !b.publishes(address.Port()):
		denial.Rule = plain
	case address.Addr().IsLoopback() || address.Addr().IsUnspecified():
		return nil
	case errors.Is(tryBinding(netip.AddrPortFrom(address.Addr(), 0), true), unix.EADDRNOTAVAIL):
		return unix.EADDRNOTAVAIL
	default:
		denial.Reason = sandbox.OnlyLoopback
	}
	b.deny(denial)
	return unix.EACCES
}

func (b *Broker) listen(r *notify.Request) error {
	return b.withSocket(r, nil, func(socket, family int) error {
		var err error
		switch {
		case family == unix.AF_UNIX:
			err = unix.Listen(socket, r.Int(1))
		case isInet(family) && isStream(socket):
			err = b.listenOnPort(socket, family, r.Int(1))
		default:
			err = unix.EOPNOTSUPP
		}
		if err == nil {
			b.held.release(socket, nil, nil)
		}
		return err
	})
}

func (b *Broker) listenOnPort(socket, family, backlog int) error {
	address := localAddress(socket)
	if err := b.mayListen(address); err != nil {
		return err
	}
	b.own.Lock()
	defer b.own.Unlock()
	if err := keepToLoopback(socket); err != nil {
		return err
	}
	private := !b.publishes(address.Port()) && CanSign()
	if private {
		if err := b.own.sign(socket, family); err != nil {
			return err
		}
	}
	if err := unix.Listen(socket, backlog); err != nil {
		return err
	}
	own := describeOwn(socket)
	own.private = private
	return b.own.add(socket, own)
}
