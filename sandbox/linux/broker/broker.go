//go:build linux && (amd64 || arm64)

// Package broker serves the system calls that seccomp hands to the server, for one call.
//
// It reads each argument once and acts itself, on its own copy. It lets the kernel go on with a
// system call only where the decision rests on registers, or on nothing.
package broker

import (
	"context"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// maxDenials bounds what is remembered of one call's denials.
const maxDenials = 256

// Config says how one call is confined.
type Config struct {
	advice.Advisor
	Filter seccomp.Filter
	// Proxy is set where HTTP clients are pointed at the proxy, and DNS where programs resolve names themselves.
	Proxy, DNS bool
	// Private holds the call's HOME and TMPDIR. With PrivateShm, it lies on the call's own /dev/shm.
	Private    string
	PrivateShm bool
}

// Broker serves one call.
type Broker struct {
	Config
	supervisor int
	// mailbox is where the command posts its listener.
	mailbox *os.File
	// ctx ends with the call.
	ctx  context.Context
	stop context.CancelFunc
	// connecting and proxied each hold a token for every connection in that state.
	connecting, proxied chan struct{}

	mutex       sync.Mutex
	missing     []sandbox.Rule
	refusals    []string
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
	b.supervisor = supervisor
	go func() {
		listener := notify.ReceiveListener(b.mailbox)
		if listener == nil {
			return
		}
		context.AfterFunc(b.ctx, listener.Close)
		for r := listener.Next(); r != nil; r = listener.Next() {
			b.serve(r)
		}
	}()
}

// Close ends all that the broker is doing for the call.
func (b *Broker) Close() {
	b.stop()
	b.mailbox.Close()
}

func (b *Broker) serve(r *notify.Request) {
	switch {
	case r.Call == unix.SYS_CONNECT:
		b.connectAside(r)
	case r.Call == unix.SYS_LISTEN:
		r.Answer(b.listen(r))
	case slices.Contains(seccomp.SignalCalls, r.Call):
		r.Answer(b.signal(r))
	default:
		r.Answer(b.serveFileCall(r, seccomp.FileCalls[r.Call]))
	}
}

func (b *Broker) serveFileCall(r *notify.Request, call seccomp.FileCall) error {
	if b.Filter.Metadata == seccomp.Brokered && call.Operation.ChangesMetadata() ||
		b.Filter.SetID == seccomp.Brokered && asksForSetID(r, call) {
		return b.changeMetadata(r, call)
	}
	b.trace(r, call)
	return notify.ErrProceed
}

func (b *Broker) isPrivate(path string) bool {
	return paths.Within(path, b.Private) || b.PrivateShm && paths.Within(path, "/dev/shm")
}

// lacks notes a rule that would have allowed what was refused.
func (b *Broker) lacks(rule sandbox.Rule) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	known := slices.ContainsFunc(b.missing, func(known sandbox.Rule) bool { return known.Covers(rule) })
	if !known && len(b.missing) < maxDenials {
		b.missing = append(b.missing, rule)
	}
}

// refuse notes a refusal that no rule would lift.
func (b *Broker) refuse(reason string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.refusals) < maxDenials && !slices.Contains(b.refusals, reason) {
		b.refusals = append(b.refusals, reason)
	}
}

// Report adds what the broker has refused to an exit.
func (b *Broker) Report(exit *sandbox.Exit) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	exit.Missing = slices.Clone(b.missing)
	exit.Refusals = slices.Clone(b.refusals)
}
