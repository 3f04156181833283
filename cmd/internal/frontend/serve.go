package frontend

import (
	"context"
	"os"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/server"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// Source publishes a server's tools, once or whenever they change. It returns when it has no
// more to say, or ctx ends.
type Source func(ctx context.Context, publish func(tool.Catalog))

// Fixed is the Source of tools that never change.
func Fixed(tools []tool.Tool) Source {
	return func(_ context.Context, publish func(tool.Catalog)) {
		publish(func(call.Caller) []tool.Tool { return tools })
	}
}

// Service is what a command serves.
type Service struct {
	Name         string
	Instructions func(call.Caller) string
	Tools        Source
	// FixedTools tells clients that the list never changes.
	FixedTools bool
	// HasTasks serves the protocol's own tasks, as --tasks does.
	HasTasks bool
	Dialect  server.Dialect
}

// Serve returns when the client is done, or ctx ends.
func (in *Invocation) Serve(ctx context.Context, service Service) error {
	settings := server.Config{
		Name:          service.Name,
		Version:       Version,
		Instructions:  service.Instructions,
		MaxConcurrent: in.Server.MaxConcurrent,
		FixedTools:    service.FixedTools,
		Dialect:       service.Dialect,
		HasUsers:      in.Server.HTTP.Issuer != "",
		Recorder:      in.Host.Recorder(),
	}
	if service.HasTasks || in.Options.Tasks {
		settings.Tasks = in.Host.Tasks
	}
	if in.queue != nil {
		settings.Approvals = in.queue
	}
	mcp := server.New(settings)
	var publishing sync.WaitGroup
	defer publishing.Wait()
	// Calls that are being drained may still need the tools.
	discovering, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	publishing.Go(func() { service.Tools(discovering, mcp.SetTools) })
	if in.queue != nil {
		taking, stopTaking := context.WithCancel(ctx) // a replica that drains takes no more
		defer stopTaking()
		publishing.Go(func() { in.queue.Work(taking, mcp.Take) })
	}
	if in.reloads() {
		publishing.Go(func() { in.watchReloads(discovering) })
	}
	if in.Server.HTTP.Address != "" {
		return in.serveHTTP(ctx, mcp)
	}
	return mcp.ServeStdio(ctx, os.Stdin, os.Stdout)
}
