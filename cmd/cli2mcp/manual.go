package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
)

// manualHead takes the version and the summary.
const manualHead = `.TH CLI2MCP 1 "" "cli2mcp %s"
.SH NAME
cli2mcp \- %s
.SH SYNOPSIS
.B cli2mcp
[options] COMMAND [\-\- FIXED_ARG...]
.SH COMMANDS
`

const manualEnd = `.SH SANDBOX
A call can read the system's programs and libraries, and has a private TMPDIR.
With no path rule it can also read the working directory, unless that is / or the home.
It has no network, and none of the server's environment but PATH, the locale and the time zone.
Rules add to that: ro:PATH, rw:PATH, unix:PATH, net, net:PORT, net:HOST[:PORT], listen and listen:PORT.
Under rw:, files that run later, such as git's hooks, cannot be written; raw:PATH has no such gate.
deny:GLOB takes paths out of a grant, and off turns the sandbox off.
.SH FILES
.TP
.I ~/.cache/cli2mcp
Parsed help. It can be deleted at any time.
.TP
.I ~/.config/cli2mcp/plugins
WASM plugins.
.SH SEE ALSO
.BR "mcpcc \-\-mcpcc\-help" ,
and the pages in
.IR /usr/share/doc/cli2mcp/docs .
`

// manual writes the roff itself: the Markdown parser that cobra/doc links would slow every start by half a millisecond.
func manual(*frontend.Invocation) frontend.Action {
	return func(context.Context) error {
		roff := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`).Replace
		var page strings.Builder
		fmt.Fprintf(&page, manualHead, frontend.Version, roff(about))
		described := map[frontend.FlagHelp]bool{}
		for _, c := range subcommands() {
			fmt.Fprintf(&page, ".SS cli2mcp %s %s\n%s.\n", c.Name, roff(c.Synopsis), roff(c.Summary))
			fmt.Fprintf(&page, ".PP\n.nf\n%s\n.fi\n", roff(strings.Join(c.Examples, "\n")))
			var repeated []string
			for _, flag := range frontend.DescribeFlags(c.Cobra().Flags()) {
				if described[flag] {
					repeated = append(repeated, "--"+flag.Name)
					continue
				}
				described[flag] = true
				fmt.Fprintf(&page, ".TP\n\\fB\\-\\-%s\\fR \\fI%s\\fR\n", roff(flag.Name), flag.Argument)
				fmt.Fprintf(&page, "\\&%s.\n", roff(flag.Description))
			}
			if len(repeated) > 0 {
				fmt.Fprintf(&page, ".PP\n.na\n.nh\nAlso: %s.\n.hy\n.ad\n", roff(strings.Join(repeated, ", ")))
			}
		}
		_, err := fmt.Print(page.String(), manualEnd)
		return err
	}
}
