package main

import (
	"context"
	"fmt"
	"os"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/bundle"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/describe"
)

const serverName = "mcpcc-mcp-server"

const serverUsage = `Serve the program beside this file as MCP tools, with every call in a kernel sandbox.

Usage:
  PROGRAM.mcp-server [options] [-- FIXED_ARG...]
`

// serveBundle is what a copy of this binary does when it stands beside a bundle. It does not return.
func serveBundle(bundlePath string, args []string) {
	frontend.Main(serverName, serverUsage, func(in *frontend.Invocation) func(context.Context) error {
		in.Options.RegisterCalls(in.Flags)
		server := in.RegisterServer(serverName)
		server.FixedTools = true
		return func(ctx context.Context) error {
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
			return server.Serve(ctx, frontend.Fixed(tools))
		}
	}, args)
}
