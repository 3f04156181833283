//go:build linux && (amd64 || arm64)

// Package broker serves the system calls that seccomp hands to the server, for one call.
//
// It reads each argument once and acts itself, on its own copy. It lets the kernel go on with a
// system call only where the decision rests on registers, or on nothing.
package broker

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/keeper"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// maxDenials bounds what is remembered of one call's denials.
const maxDenials = 256

// Config says how one call is confined. The broker fills in Supervisor, Deny and CopySocket.
type Config struct {
	keeper.Config
	// Proxy is set where HTTP clients are pointed at the proxy, and DNS where programs resolve names themselves.
	Proxy, DNS bool
	// Backed is set where Landlock refuses any connect that the broker would, so that one can be handed back.
	Backed bool
	// MaxShared bounds the bytes of the call's System V segments.
	MaxShared uint64
}

// Broker serves one call.
type Broker struct {
	Config
	keeper *keeper.Keeper
	// mailbox is where the command posts its listener.
	mailbox *os.File
	// ctx ends with the call.
	ctx  context.Context
	stop context.CancelFunc
	// closing runs once, since the supervisor's id may be another call's by the second time.
	closing sync.Once
	// connecting and proxied each hold a token for every connection in that state.
	connecting, proxied chan struct{}

	own     ownSockets
	held    heldSockets
	objects ownObjects

	mutex       sync.Mutex
	denials     []sandbox.Denial
	connections []*connection
}

// New returns a broker that owns mailbox, the socket on which the command will post its listener.
func New(config Config, mailbox *os.File) *Broker {
	b := &Broker{
		Config:     config,
		mailbox:    mailbox,
		connecting: make(chan struct{}, maxConnecting),
		proxied:    make(chan struct{}, maxProxied),
	}
	b.ctx, b.stop = context.WithCancel(context.Background())
	return b
}

// Start serves the descendants of a supervisor, in the background, until Close.
func (b *Broker) Start(supervisor int) {
	b.Supervisor = supervisor
	b.Deny = b.deny
	b.CopySocket = b.copySocket
	if b.Filter.Liveness {
		supervisors.Store(supervisor, true)
	}
	b.keeper = keeper.New(b.Config.Config)
	go func() {
		listener := notify.ReceiveListener(b.mailbox)
		if listener == nil {
			return
		}
		listener.ReceivingEnds = b.Backed // which came later
		context.AfterFunc(b.ctx, listener.Close)
		// One thread waits for each request and serves it. Only what may wait long gets a goroutine.
		err := keeper.WithoutCapabilities(func() error {
			for r := listener.Next(); r != nil; r = listener.Next() {
				r.Answer(b.serve(r))
			}
			return nil
		})
		if err != nil {
			listener.Close()
		}
	}()
}

// Close ends all that the broker is doing for the call, and returns what it refused.
func (b *Broker) Close() []sandbox.Denial {
	b.closing.Do(b.release)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.denials)
}

func (b *Broker) release() {
	b.stop()
	b.mailbox.Close()
	if b.keeper != nil {
		b.keeper.Close()
	}
	supervisors.Delete(b.Supervisor)
	b.own.close()
	b.held.keepOnly(nil)
	b.objects.removeAll()
}

func (b *Broker) serve(r *notify.Request) error {
	switch r.Call {
	case unix.SYS_SOCKET:
		return b.makeSocket(r)
	case unix.SYS_BIND:
		return b.bind(r)
	case unix.SYS_LISTEN:
		return b.listen(r)
	case unix.SYS_CONNECT:
		return b.connect(r)
	case unix.SYS_SENDTO, unix.SYS_SENDMSG, unix.SYS_SENDMMSG:
		return b.send(r)
	case unix.SYS_SHMGET, unix.SYS_SEMGET, unix.SYS_MSGGET:
		return b.getObject(r)
	}
	if _, isFileCall := seccomp.FileCalls[r.Call]; isFileCall {
		b.keeper.Serve(r)
		return notify.ErrAnswered
	}
	if kind, usesObject := seccomp.ObjectCalls[r.Call]; usesObject {
		return b.useObject(r, kind)
	}
	if _, adjusts := seccomp.PIDCalls[r.Call]; adjusts {
		return b.adjust(r)
	}
	if b.Filter.Liveness {
		return b.tellIfAlive(r)
	}
	return b.signal(r)
}

// deny notes a refusal. What a wider rule would also allow adds nothing, and gives way to what has a reason.
func (b *Broker) deny(denial sandbox.Denial) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	repeats := slices.ContainsFunc(b.denials, func(known sandbox.Denial) bool {
		return known == denial || denial.Reason == "" && known.Reason == "" && known.Rule.Covers(denial.Rule)
	})
	room := maxDenials
	if denial.Reason == "" {
		room /= 2
	}
	if !repeats && len(b.denials) < room {
		b.denials = append(b.denials, denial)
	}
}

// lacks notes a connection that a rule would have allowed.
func (b *Broker) lacks(target string, rule sandbox.Rule) {
	b.deny(sandbox.Denial{Access: sandbox.Connect, Target: target, Rule: rule})
}

// refuseConnection notes a connection that was past a limit.
func (b *Broker) refuseConnection(format string, limit int) {
	reason := sandbox.Reason(fmt.Sprintf(format, limit))
	b.deny(sandbox.Denial{Access: sandbox.Connect, Target: "a further connection", Reason: reason})
}
