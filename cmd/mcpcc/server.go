package main

import (
	"context"
	"fmt"
	"os"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/bundle"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/describe"
	"github.com/cli2mcp/cli2mcp/core/server"
)

const serverName = "mcpcc-mcp-server"

// serveBundle is what a copy of this binary does when it stands beside a bundle. It does not return.
func serveBundle(bundlePath string) {
	command := frontend.Command{
		Name:     serverName,
		Summary:  "Serve the program beside this file as MCP tools, with every call in a kernel sandbox",
		Synopsis: "[options] [-- FIXED_ARG...]",
		Examples: []string{"./PROGRAM.mcp-server --sandbox ro:/data"},
		Takes:    config.ForBundle,
		Define: func(in *frontend.Invocation) frontend.Action {
			return func(ctx context.Context) error { return serve(ctx, in, bundlePath) }
		},
	}
	frontend.Main(command.Cobra())
}

func serve(ctx context.Context, in *frontend.Invocation, bundlePath string) error {
	if in.Flags.NArg() > 0 && in.Flags.ArgsLenAtDash() != 0 {
		return fmt.Errorf("unexpected argument %q; fixed arguments for the program go after --", in.Flags.Arg(0))
	}
	in.Options.FixedArgs = in.Flags.Args()
	// Under --sandbox off a call inherits every variable. --env has taken what was asked for.
	_ = os.Unsetenv(describe.KeyVariable)
	tools, err := bundle.Open(bundlePath, in.Options, in.Host)
	if err != nil {
		return err
	}
	return in.Serve(ctx, frontend.Service{
		Name:       serverName,
		Tools:      frontend.Fixed(tools),
		FixedTools: true,
		Dialect:    server.Dialect{Methods: bundle.MethodAliases, NameKey: bundle.NameKey},
	})
}
