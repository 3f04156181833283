// Command cli2mcp serves a command-line program as typed MCP tools, each call in a kernel sandbox.
package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/cmd/internal/doctor"
	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/plugins"
)

const about = "Serve a command-line program as typed MCP tools, with every call in a kernel sandbox."

// subcommand is one of cli2mcp's commands. The help, the manual and completion all come from these.
type subcommand struct {
	name, synopsis, summary string
	// define defines its options, and returns the function that runs once they are parsed.
	define func(*invocation) (run func(context.Context) error)
}

// subcommands lists the default first.
func subcommands() []subcommand {
	return []subcommand{
		{"serve", "[options] {COMMAND [-- FIXED_ARG...] | --config FILE}", "Serve over stdio or HTTP (the default)", serve},
		{"call", "[options] COMMAND JSON [-- FIXED_ARG...]", "Make one call from the shell", call},
		{"inspect", "[options] COMMAND [-- FIXED_ARG...]", "Show what was understood of a program", inspect},
		{"bridge", "[options]", "Serve Claude Code as background tasks", bridgeCommand},
		{"check", "[options] FILE", "Run the tests in a config file", checkCommand},
		{"setup", "CLIENT [options] -- SERVER_ARG...", "Print or write the entry for an MCP client", setup},
		{"doctor", "[options] [COMMAND]", "Show each protection at work, and the effective grants", doctorCommand},
		{"plugins", "[list | test PLUGIN SAMPLE]", "List the plugins, or test one", pluginsCommand},
		{"completion", "{bash | zsh | fish}", "Print the script for shell completion", completion},
		{"manual", "", "Print the manual page, in roff", manual},
	}
}

func findSubcommand(args []string) (found subcommand, named bool) {
	all := subcommands()
	i := slices.IndexFunc(all, func(c subcommand) bool { return len(args) > 0 && c.name == args[0] })
	return all[max(i, 0)], i >= 0
}

// flags returns the command's options, unparsed.
func (c subcommand) flags() *pflag.FlagSet {
	in := frontend.New(c.name)
	c.define(&invocation{Invocation: in})
	return in.Flags
}

func generalUsage() string {
	lines := []string{about, "", "Usage:", "  cli2mcp [options] COMMAND [-- FIXED_ARG...]", "  cli2mcp SUBCOMMAND ...", "", "Commands:"}
	for _, c := range subcommands() {
		lines = append(lines, fmt.Sprintf("  %-12s%s", c.name, c.summary))
	}
	return strings.Join(lines, "\n") + "\n"
}

func main() {
	plugins.HostIfAsked()
	doctor.AttemptIfAsked()
	args, usage := os.Args[1:], generalUsage()
	command, named := findSubcommand(args)
	if named {
		args, usage = args[1:], fmt.Sprintf("%s.\n\nUsage:\n  cli2mcp %s %s\n", command.summary, command.name, command.synopsis)
	}
	frontend.Main("cli2mcp", usage, func(in *frontend.Invocation) func(context.Context) error {
		return command.define(&invocation{Invocation: in})
	}, args)
}
