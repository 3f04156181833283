//go:build linux && (amd64 || arm64)

package broker

import (
	"context"
	"errors"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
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

// kernelJudgesUnix reports whether Landlock tells the call's own Unix sockets from others. It cannot
// where the broker made them.
func (b *Broker) kernelJudgesUnix() bool { return b.Backed && !b.Filter.HoldSockets }

// copySocket returns the server's own descriptor for the socket in a request's first argument.
func (b *Broker) copySocket(r *notify.Request) (int, error) {
	if b.Filter.HoldSockets {
		return b.held.copyOf(r)
	}
	process, _ := procfs.IDsOf(r.Thread(), false)
	return notify.CopyDescriptor(process, r.Int(0))
}

// withSocket runs action on that descriptor, for a request that names an address or none.
func (b *Broker) withSocket(r *notify.Request, address []byte, action func(socket, family int) error) error {
	socket, err := b.copySocket(r)
	settled, isSettled := errors.AsType[settledError](err)
	switch {
	case isSettled && (r.Call == unix.SYS_LISTEN || r.Call == unix.SYS_CONNECT):
		return settled.repeat(address)
	case (isSettled || errors.Is(err, errNotHeld)) && b.Backed && r.Call != unix.SYS_LISTEN:
		return notify.ErrProceed
	case err != nil:
		return err
	}
	defer unix.Close(socket)
	family, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN)
	if err := errors.Join(err, r.StillWaiting()); err != nil {
		return err
	}
	return action(socket, family)
}

// connect serves a connect without holding up other requests, or refuses it at once.
func (b *Broker) connect(r *notify.Request) error {
	raw, err := readDestination(r, r.Args[1], r.Int(2))
	if err != nil {
		return err
	}
	if !isInet(familyOf(raw)) && b.kernelJudgesUnix() {
		b.noteUngranted(r, raw)
		return notify.ErrProceed
	}
	refuse := func(who string, limit int) error {
		b.refuseConnection(who+" can have %d connections being made at once", limit)
		return unix.EAGAIN
	}
	if !tryTake(b.connecting) {
		return refuse("a call", maxConnecting)
	}
	if !tryTake(allConnecting) {
		<-b.connecting
		return refuse("all calls together", maxAllConnecting)
	}
	go func() {
		r.Answer(b.withSocket(r, raw, func(socket, family int) error { return b.connectSocket(r, socket, family, raw) }))
		<-b.connecting
		<-allConnecting
	}()
	return notify.ErrAnswered
}

func (b *Broker) connectSocket(r *notify.Request, socket, family int, raw []byte) error {
	err := b.repeatable(r, socket, raw, func() error { return b.connectTo(r, socket, family, raw) })
	switch {
	case !b.Filter.HoldSockets || isInet(family) && !isStream(socket):
	case err == nil:
		b.held.release(socket, raw, nil)
	case errors.Is(err, unix.EINPROGRESS):
		r.Answer(err)
		b.held.releaseOnceConnected(b.ctx, socket, raw)
		return notify.ErrAnswered
	}
	return err
}

func (b *Broker) connectTo(r *notify.Request, socket, family int, raw []byte) error {
	connect := func() error {
		return b.blocking(socket, func() error { return withAddress(unix.SYS_CONNECT, socket, raw) })
	}
	address, isPort := inetAddress(raw)
	switch asked := familyOf(raw); {
	case asked == unix.AF_UNSPEC: // disconnects
		return connect()
	case asked == unix.AF_UNIX && family == unix.AF_UNIX && pathOf(raw) != "":
		return b.connectLocally(r, socket, pathOf(raw))
	case asked == unix.AF_UNIX && family == unix.AF_UNIX && b.ownsAbstract(socket, raw):
		return connect()
	case asked == unix.AF_UNIX && family == unix.AF_UNIX:
		return unix.EPERM // an abstract name belongs to no file, so no rule can grant it
	case !isPort || !isInet(family):
		return unix.EAFNOSUPPORT
	case isStream(socket) && b.goesToProxy(address):
		return b.connectToProxy(socket, family, address)
	}
	signed, err := b.prepareToReach(socket, family, address)
	if err != nil {
		return err
	}
	if signed {
		return b.whileListening(socket, address, connect)
	}
	return b.sendingFrom(socket, connect)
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
