// Package server speaks MCP over stdio and HTTP. It is the only importer of mcp-go.
//
// A transport hands each message to receive, and writes the one reply that it gets back. mcp-go gives the
// protocol's types, its versions and the rules for its headers.
package server

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/cli2mcp/cli2mcp/core/approval"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// Config describes a server.
type Config struct {
	Name, Version string
	// Instructions tell the model about the server, in the handshake. It may be nil.
	Instructions  func(call.Caller) string
	MaxConcurrent int
	// FixedTools says that the list never changes.
	FixedTools bool
	// HasUsers says that each caller has a list of their own.
	HasUsers bool
	call.Recorder
	// Tasks, if set, serves the protocol's own tasks.
	Tasks *task.Registry
	// Approvals, if set, is shared with other replicas.
	Approvals approval.Ledger
	Dialect   Dialect
}

// Dialect holds further spellings that requests may use. The zero Dialect has none.
type Dialect struct {
	// Methods maps each to the protocol's own method.
	Methods map[string]string
	// NameKey may stand for "name" in a call's parameters.
	NameKey string
}

// Server serves a list of tools that may arrive, and change, after it has started.
type Server struct {
	config Config

	// arrivals starts calls one at a time, in the order that they came. slots holds those that run a process.
	arrivals, slots *call.Queue
	inFlight        inFlight
	// These count what limits.go bounds.
	requestBytes, batchBytes, waits *semaphore.Weighted

	notary    approval.Notary
	questions sync.Map // of requestKey to chan call.Verdict, for those that wait

	tools     atomic.Pointer[tool.Catalog]
	ready     chan struct{}
	markReady func()
	watchers  sync.Map // of *func(), each called when the list changes
}

// New returns a server with no tools yet. Requests that need them wait for SetTools.
func New(config Config) *Server {
	ready := make(chan struct{})
	return &Server{
		config:       config,
		arrivals:     &call.Queue{Slots: 1, Places: maxInFlight},
		slots:        &call.Queue{Slots: config.MaxConcurrent, Places: maxQueued},
		requestBytes: semaphore.NewWeighted(maxRequestBytes),
		batchBytes:   semaphore.NewWeighted(maxBatchBytes),
		waits:        semaphore.NewWeighted(maxWaits),
		notary:       approval.Notary{Shared: config.Approvals},
		ready:        ready,
		markReady:    sync.OnceFunc(func() { close(ready) }),
	}
}

// SetTools replaces the list, and tells clients if they may have seen another.
func (s *Server) SetTools(catalog tool.Catalog) {
	listOf := func(catalog tool.Catalog) []mcp.Tool { return s.listing(catalog(call.Caller{})) }
	isSame := !s.config.HasUsers && s.hasTools() && reflect.DeepEqual(listOf(*s.tools.Load()), listOf(catalog))
	previous := s.tools.Swap(&catalog)
	s.markReady()
	if previous == nil || isSame {
		return
	}
	for watcher := range s.watchers.Range {
		(*watcher.(*func()))()
	}
}

// watchTools has changed called at each change of the list, until stop. It must not block.
func (s *Server) watchTools(changed func()) (stop func()) {
	s.watchers.Store(&changed, nil)
	return func() { s.watchers.Delete(&changed) }
}

func (s *Server) hasTools() bool { return s.tools.Load() != nil }

func (s *Server) awaitTools(ctx context.Context) error {
	select {
	case <-s.ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Server) toolsOf(caller call.Caller) []tool.Tool { return (*s.tools.Load())(caller) }

// find returns a caller's tool of that name, or nil. The tools must have arrived. Before it waits for
// a page of help, it calls mayWait.
func (s *Server) find(caller call.Caller, name string, mayWait func()) *tool.Tool {
	return tool.Lookup(s.toolsOf(caller), name, mayWait)
}
