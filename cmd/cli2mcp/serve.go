package main

import (
	"context"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/bridge"
)

func serve(in *frontend.Invocation) frontend.Action {
	return func(ctx context.Context) error { return in.ServeToolbox(ctx, "cli2mcp") }
}

func serveBridge(in *frontend.Invocation) frontend.Action {
	return func(ctx context.Context) error {
		if err := in.ReadBridgeCommand(); err != nil {
			return err
		}
		claude := bridge.Bridge{
			Options:        in.Options,
			Host:           in.Host,
			Roots:          in.Bridge.Roots,
			PermissionMode: in.Bridge.PermissionMode,
			AllowedTools:   in.Bridge.AllowedTools,
		}
		tools, err := claude.Tools()
		if err != nil {
			return err
		}
		return in.Serve(ctx, frontend.Service{Name: "claude-code-bridge", Tools: frontend.Fixed(tools)})
	}
}
