package main

import (
	"context"
	"os"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/server"
)

func serve(in *invocation) func(context.Context) error {
	in.register()
	var maxConcurrent int
	config.Count(in.flags, &maxConcurrent, "max-concurrent", 32, "Run at most `N` calls at once; the rest wait their turn")
	return func(ctx context.Context) error {
		if _, err := in.readCommand(0); err != nil {
			return err
		}
		program, err := in.open()
		if err != nil {
			return err
		}
		s := server.New(server.Config{Name: "cli2mcp", Version: version(), MaxConcurrent: maxConcurrent, Log: in.log, Audit: in.audit})
		var discovery sync.WaitGroup
		defer discovery.Wait()
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		discovery.Go(func() {
			program.Watch(ctx, func(model discover.Model) { s.SetTools(program.Tools(model)) })
		})
		return s.ServeStdio(ctx, os.Stdin, os.Stdout)
	}
}
