// Command cli2mcp serves a command-line program as typed MCP tools, each call in a kernel sandbox.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/core/doctor"
	"github.com/cli2mcp/cli2mcp/plugins"
)

const usage = `Serve a command-line program as typed MCP tools, with every call in a kernel sandbox.

Usage:
  cli2mcp [serve] [options] COMMAND [-- FIXED_ARG...]
  cli2mcp call [options] COMMAND JSON [-- FIXED_ARG...]
  cli2mcp inspect [options] COMMAND [-- FIXED_ARG...]
  cli2mcp doctor [options] [COMMAND]
  cli2mcp plugins [list | test PLUGIN SAMPLE]

Commands:
  serve     Serve over stdio (the default)
  call      Make one call from the shell
  inspect   Show what was understood of a program's help
  doctor    Show each protection at work, and the effective grants
  plugins   List the plugins, or test one
`

// subcommand defines its options, and returns the function that runs once they are parsed.
type subcommand func(*invocation) (run func(context.Context) error)

var subcommands = map[string]subcommand{"serve": serve, "call": call, "inspect": inspect, "plugins": pluginsCommand, "doctor": doctorCommand}

// exitStatus ends the program with a status and no message.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func main() {
	plugins.HostIfAsked()
	doctor.AttemptIfAsked()
	err := run(os.Args[1:])
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "cli2mcp:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	define := serve
	if len(args) > 0 && subcommands[args[0]] != nil {
		define, args = subcommands[args[0]], args[1:]
	}
	in := &invocation{flags: pflag.NewFlagSet("cli2mcp", pflag.ContinueOnError)}
	in.flags.SortFlags = false
	action := define(in)
	level := in.flags.String("log-level", "info", "Log at `LEVEL` and above: debug, info, warn, error or off")
	help := in.flags.BoolP("help", "h", false, "Show this help")
	showVersion := in.flags.Bool("version", false, "Show the version")
	if err := in.flags.Parse(args); err != nil {
		return fmt.Errorf("%w. See cli2mcp --help; arguments for the program go after --", err)
	}
	switch {
	case *help:
		fmt.Printf("%s\nOptions:\n%s", usage, in.flags.FlagUsages())
		return nil
	case *showVersion:
		fmt.Println("cli2mcp", version())
		return nil
	case hclog.LevelFromString(*level) == hclog.NoLevel:
		return fmt.Errorf("--log-level %s: use debug, info, warn, error or off", *level)
	}
	in.log = hclog.New(&hclog.LoggerOptions{Name: "cli2mcp", Level: hclog.LevelFromString(*level)})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A write to a client that is gone must fail, not kill the server before it has ended its calls.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return action(ctx)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "0.1.0"
}
