// Command cli2mcp serves a command-line program as typed MCP tools, each call in a kernel sandbox.
package main

import (
	"context"
	"os"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/doctor"
	"github.com/cli2mcp/cli2mcp/plugins"
)

const usage = `Serve a command-line program as typed MCP tools, with every call in a kernel sandbox.

Usage:
  cli2mcp [serve] [options] COMMAND [-- FIXED_ARG...]
  cli2mcp --config FILE [options]
  cli2mcp call [options] COMMAND JSON [-- FIXED_ARG...]
  cli2mcp inspect [options] COMMAND [-- FIXED_ARG...]
  cli2mcp bridge [options]
  cli2mcp check [options] FILE
  cli2mcp setup CLIENT [options] -- SERVER_ARG...
  cli2mcp doctor [options] [COMMAND]
  cli2mcp plugins [list | test PLUGIN SAMPLE]

Commands:
  serve     Serve over stdio or HTTP (the default)
  call      Make one call from the shell
  inspect   Show what was understood of a program's help
  bridge    Serve Claude Code as background tasks
  check     Run the tests in a config file
  setup     Print or write the entry for an MCP client
  doctor    Show each protection at work, and the effective grants
  plugins   List the plugins, or test one
`

// subcommand defines its options, and returns the function that runs once they are parsed.
type subcommand func(*invocation) (run func(context.Context) error)

var subcommands = map[string]subcommand{
	"serve": serve, "call": call, "inspect": inspect, "bridge": bridge,
	"check": checkCommand, "doctor": doctorCommand, "plugins": pluginsCommand,
}

func main() {
	plugins.HostIfAsked()
	doctor.AttemptIfAsked()
	define, args := serve, os.Args[1:]
	if len(args) > 0 && subcommands[args[0]] != nil {
		define, args = subcommands[args[0]], args[1:]
	}
	frontend.Main("cli2mcp", usage, func(in *frontend.Invocation) func(context.Context) error { return define(&invocation{Invocation: in}) }, args)
}
