package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/bridge"
)

func bridgeCommand(in *invocation) func(context.Context) error {
	var b bridge.Bridge
	in.Flags.StringArrayVar(&b.Roots, "cwd-root", nil, "Allow tasks under `DIR` (repeatable; default ~/Projects)")
	in.Flags.StringVar(&in.Options.Command, "claude", cmp.Or(os.Getenv("CLAUDE_BIN"), "claude"), "The Claude Code `PROGRAM`")
	in.Flags.StringVar(&b.PermissionMode, "permission-mode", "acceptEdits", "Claude's permission `MODE`")
	in.Flags.StringArrayVar(&b.AllowedTools, "allowed-tools", nil, "Claude's `TOOLS` that need no permission (repeatable)")
	in.Options.RegisterSandbox(in.Flags)
	in.Flags.Lookup("cwd").Usage = "Run a task that names no directory in `DIR`"
	server := in.RegisterServer("claude-code-bridge")
	return func(ctx context.Context) error {
		if err := in.checkBridgeOperands(); err != nil {
			return err
		}
		b.Options, b.Host = in.Options, in.Host
		tools, err := b.Tools()
		if err != nil {
			return err
		}
		return server.Serve(ctx, frontend.Fixed(tools))
	}
}

func (in *invocation) checkBridgeOperands() error {
	if in.Flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see cli2mcp bridge --help", in.Flags.Arg(0))
	}
	return nil
}
