//go:build linux && (amd64 || arm64)

package broker

import (
	"errors"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// prepareToReach readies a socket for an address that the call may reach. Otherwise it notes the denial.
func (b *Broker) prepareToReach(socket, family int, to netip.AddrPort) (signed bool, err error) {
	tcp := isStream(socket)
	mayBeOwn := to.Addr().IsLoopback() && b.Policy.Has(sandbox.Listen)
	b.own.Lock()
	defer b.own.Unlock()
	if mayBeOwn {
		own, isOwn := b.own.find(func(own ownSocket) bool { return own.answersAt(to, tcp) })
		if isOwn && own.private {
			return true, b.own.sign(socket, family)
		} else if isOwn {
			return false, nil
		}
	}
	if (tcp || b.Policy.Reach().All) && b.Policy.AllowsHost(sandbox.AddressRule(to)) || b.DNS && isNameServer(to) {
		return false, nil
	}
	// A program that waits for its own server to start must be told what it would be told outside.
	_, wasOwn := b.own.ports[to.Port()]
	if mayBeOwn && tcp && (wasOwn || isVacant(to, tcp)) {
		return false, unix.ECONNREFUSED
	} else if mayBeOwn && !tcp && isVacant(to, tcp) {
		return false, nil
	}
	if (tcp || b.Policy.Reach().All) && to.Port() != sandbox.DNSPort && to.Port() != 0 {
		rule := sandbox.AddressRule(to)
		if b.DNS && !sandbox.IsLocal(to.Addr()) { // the address came from a name, and the user writes rules for ports
			rule.Host = ""
		}
		b.lacks(to.String(), rule)
	}
	return false, unix.EACCES
}

// whileListening runs a signed connect, and refuses it if the listener ends first. The kernel sends no
// reset for a signed segment that finds nobody, so the caller would wait for minutes.
func (b *Broker) whileListening(socket int, to netip.AddrPort, connect func() error) error {
	const checkEvery = 100 * time.Millisecond
	done := make(chan error, 1)
	go func() { done <- connect() }()
	for {
		select {
		case err := <-done:
			if !errors.Is(err, unix.EINPROGRESS) || !b.waitsInVain(socket, to) {
				return err
			}
			_ = unix.Shutdown(socket, unix.SHUT_RDWR)
		case <-time.After(checkEvery):
			if !b.waitsInVain(socket, to) {
				continue
			}
			_ = unix.Shutdown(socket, unix.SHUT_RDWR)
			<-done //nolint:errcheck // it is what the shutdown caused
		}
		_, _ = unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_ERROR) // clears what the shutdown left
		return unix.ECONNREFUSED
	}
}

func (b *Broker) waitsInVain(socket int, to netip.AddrPort) bool {
	info, err := unix.GetsockoptTCPInfo(socket, unix.SOL_TCP, unix.TCP_INFO)
	if err != nil || info.State != unix.BPF_TCP_SYN_SENT {
		return false
	}
	b.own.Lock()
	defer b.own.Unlock()
	_, listens := b.own.find(func(own ownSocket) bool { return own.answersAt(to, true) })
	return !listens
}

func isVacant(address netip.AddrPort, tcp bool) bool {
	err := tryBinding(address, tcp)
	return err == nil || errors.Is(err, unix.EADDRNOTAVAIL) || address.Port() == 0
}

func isNameServer(address netip.AddrPort) bool {
	if address.Port() != sandbox.DNSPort {
		return false
	}
	settings, _ := os.ReadFile("/etc/resolv.conf")
	return address.Addr().IsLoopback() || slices.Contains(strings.Fields(string(settings)), address.Addr().String())
}

// sendingFrom runs an action that may give a UDP socket its port, so that answers can reach it.
func (b *Broker) sendingFrom(socket int, action func() error) error {
	if isStream(socket) || localAddress(socket).Port() != 0 {
		return action()
	}
	if !b.DNS {
		if err := keepToLoopback(socket); err != nil {
			return err
		}
	}
	if err := action(); err != nil {
		return err
	}
	b.own.Lock()
	defer b.own.Unlock()
	return b.own.add(socket, describeOwn(socket))
}
