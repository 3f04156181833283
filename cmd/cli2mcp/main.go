// Command cli2mcp serves a command-line program as typed MCP tools, each call in a kernel sandbox.
//
// This package lists the subcommands and wires them to core. Only the protocol or a command's result goes to
// standard output.
package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/cli2mcp/cli2mcp/cmd/internal/check"
	"github.com/cli2mcp/cli2mcp/cmd/internal/doctor"
	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/cmd/internal/setup"
	"github.com/cli2mcp/cli2mcp/cmd/internal/undo"
	"github.com/cli2mcp/cli2mcp/core/config"
	journal "github.com/cli2mcp/cli2mcp/core/undo"
	"github.com/cli2mcp/cli2mcp/plugins"
)

const about = "Serve a command-line program as typed MCP tools, with every call in a kernel sandbox"

// subcommands lists the default first.
func subcommands() []frontend.Command {
	return []frontend.Command{{
		Name: "serve", Takes: config.ForServe, Define: serve,
		Summary:  "Serve over stdio or HTTP (the default)",
		Synopsis: "[options] {COMMAND [-- FIXED_ARG...] | --config FILE}",
		Examples: []string{
			"cli2mcp --sandbox ro:/data rg",
			"cli2mcp --sandbox ro:. --allow status,log,diff git",
			"cli2mcp --config tools.yaml --http 127.0.0.1:8080",
		},
	}, {
		Name: "call", Takes: config.ForCall, Define: callCommand,
		Summary:  "Make one call from the shell",
		Synopsis: "[options] COMMAND JSON [-- FIXED_ARG...]",
		Examples: []string{`cli2mcp call rg '{"ignore-case": true, "args": ["needle"]}'`},
	}, {
		Name: "inspect", Takes: config.ForInspect, Define: inspect,
		Summary:  "Show what was understood of a program",
		Synopsis: "[options] COMMAND [-- FIXED_ARG...]",
		Examples: []string{"cli2mcp inspect rg", "cli2mcp inspect --json rg > rg.json"},
	}, {
		Name: "bridge", Takes: config.ForBridge, Define: serveBridge,
		Summary:  "Serve Claude Code as background tasks",
		Synopsis: "[options]",
		Examples: []string{"cli2mcp bridge --cwd-root ~/src --env ANTHROPIC_API_KEY"},
	}, {
		Name: "check", Takes: config.ForOthers, Define: check.Define,
		Summary:  "Run the tests in a config file",
		Synopsis: "[options] FILE",
		Examples: []string{"cli2mcp check --junit report.xml tools.yaml"},
	}, {
		Name: "setup", Takes: config.ForOthers, Define: defineSetup,
		Summary:  "Print or write the entry for an MCP client",
		Synopsis: "CLIENT [options] -- SERVER_ARG...",
		Examples: []string{"cli2mcp setup cursor --write -- --sandbox ro:. rg"},
	}, {
		Name: "doctor", Takes: config.ForInspect, Define: doctor.Define,
		Summary:  "Show each protection at work, and the effective grants",
		Synopsis: "[options] [COMMAND]",
		Examples: []string{"cli2mcp doctor --sandbox rw:. git"},
	}, {
		Name: "undo", Takes: config.ForOthers, Define: undo.Define,
		Summary:  "List the calls that can be undone, or undo one",
		Synopsis: "[[--diff] ID]",
		Examples: []string{"cli2mcp undo", "cli2mcp undo --diff k3vq7mzt2xha"},
	}, {
		Name: "profiles", Takes: config.ForOthers, Define: profilesCommand,
		Summary:  "List the profiles, or print one",
		Synopsis: "[NAME]",
		Examples: []string{"cli2mcp profiles", "cli2mcp profiles git"},
	}, {
		Name: "plugins", Takes: config.ForPlugins, Define: pluginsCommand,
		Summary:  "List the plugins, or test one",
		Synopsis: "[list | test PLUGIN SAMPLE]",
		Examples: []string{"cli2mcp plugins test parser.wasm help.txt"},
	}, {
		Name: "completion", Takes: config.ForOthers, Define: completion,
		Summary:  "Print the script for shell completion",
		Synopsis: "{bash | zsh | fish}",
		Examples: []string{"cli2mcp completion fish > ~/.config/fish/completions/cli2mcp.fish"},
	}, {
		Name: "manual", Takes: config.ForOthers, Define: manual,
		Summary:  "Print the manual page, in roff",
		Examples: []string{"cli2mcp manual | man -l -"},
	}}
}

func defineSetup(in *frontend.Invocation) frontend.Action { return setup.Define(in, subcommands()) }

// rootCommand serves, unless the first word names a subcommand. cobra would take such a name from anywhere in the
// line, where it may be the program to serve, so it is told only of the one in the first word.
func rootCommand(firstWord string) *cobra.Command {
	all := subcommands()
	general := all[0]
	general.Name = "cli2mcp"
	general.Summary = about
	general.MoreHelp = "  cli2mcp SUBCOMMAND ...\n\nCommands:\n"
	for _, c := range all {
		general.MoreHelp += fmt.Sprintf("  %-12s%s\n", c.Name, c.Summary)
	}
	root := general.Cobra()
	root.ValidArgsFunction = completeProgram
	completing := firstWord == cobra.ShellCompRequestCmd || firstWord == cobra.ShellCompNoDescRequestCmd
	for _, c := range all {
		if completing || c.Name == firstWord {
			child := c.Cobra()
			root.AddCommand(child)
			root.SetHelpCommand(child) // otherwise cobra adds, and offers, a subcommand named help
		}
	}
	return root
}

func main() {
	plugins.HostIfAsked()
	doctor.AttemptIfAsked()
	journal.ReplayIfAsked()
	firstWord := ""
	if len(os.Args) > 1 {
		firstWord = os.Args[1]
	}
	frontend.Main(rootCommand(firstWord))
}
