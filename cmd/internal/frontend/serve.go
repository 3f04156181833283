package frontend

import (
	"context"
	"os"
	"runtime/debug"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/server"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// Source publishes a server's tools, once or whenever they change. It returns when it has no
// more to say, or ctx ends.
type Source func(ctx context.Context, publish func([]tool.Tool))

// Fixed is the Source of tools that never change.
func Fixed(tools []tool.Tool) Source {
	return func(_ context.Context, publish func([]tool.Tool)) { publish(tools) }
}

// Server is a server whose options are being read.
type Server struct {
	server.Config
	// ProtocolTasks serves the protocol's own tasks, as --tasks does.
	ProtocolTasks bool

	in   *Invocation
	http httpOptions
}

// RegisterServer defines the options that apply to a server as a whole.
func (in *Invocation) RegisterServer(name string) *Server {
	s := &Server{in: in, Config: server.Config{Name: name, Version: Version}}
	config.Count(in.Flags, &s.MaxConcurrent, "max-concurrent", 32, "Run at most `N` calls at once; the rest wait their turn")
	config.Count(in.Flags, &in.Host.Tasks.Slots, "max-tasks", 8, "Run at most `N` tasks at once; the rest are queued")
	in.RegisterAudit()
	s.http.register(in)
	return s
}

// softMemoryLimit has the collector work harder as the server's own limits fill up. Left alone, it would let the
// heap grow to three times what is in use.
const softMemoryLimit = 256 << 20

// Serve returns when the client is done, or ctx ends.
func (s *Server) Serve(ctx context.Context, source Source) error {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	s.Log, s.Audit = s.in.Host.Log, s.in.Host.Audit
	if s.ProtocolTasks || s.in.Options.Tasks {
		s.Tasks = s.in.Host.Tasks
	}
	mcp := server.New(s.Config)
	var publishing sync.WaitGroup
	defer publishing.Wait()
	// Calls that are being drained may still need the tools.
	discovering, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	publishing.Go(func() { source(discovering, mcp.SetTools) })
	if s.http.address != "" {
		return s.http.serve(ctx, s.in, mcp)
	}
	return mcp.ServeStdio(ctx, os.Stdin, os.Stdout)
}
