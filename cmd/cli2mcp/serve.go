package main

import (
	"context"

	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

func serve(in *invocation) func(context.Context) error {
	in.Options.Register(in.Flags)
	server := in.RegisterServer("cli2mcp")
	return func(ctx context.Context) error {
		if _, err := in.readCommand(0); err != nil {
			return err
		}
		program, err := in.open()
		if err != nil {
			return err
		}
		return server.Serve(ctx, func(ctx context.Context, publish func([]tool.Tool)) {
			program.Watch(ctx, func(model discover.Model) { publish(program.Tools(model)) })
		})
	}
}
