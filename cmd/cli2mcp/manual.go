package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
)

const manualEnd = `.SH SANDBOX
A call can read the system's programs and libraries, and has a private HOME and TMPDIR.
With no path rule it can also read the working directory, unless that is / or the home.
It has no network, and none of the server's environment but PATH, the locale and the time zone.
Rules add to that: ro:PATH, rw:PATH, unix:PATH, net, net:PORT and net:HOST[:PORT].
deny:PATH takes a path out of a grant, and off turns the sandbox off.
.SH FILES
.TP
.I ~/.cache/cli2mcp
Parsed help. It can be deleted at any time.
.TP
.I ~/.config/cli2mcp/plugins
WASM plugins.
.SH EXAMPLES
.nf
cli2mcp \-\-sandbox ro:/data rg
cli2mcp call jq \(aq{"args":[".a"],"stdin":"{\e"a\e":1}"}\(aq
.fi
.SH SEE ALSO
.BR "mcpcc \-\-mcpcc\-help" ,
and the pages in
.IR /usr/share/doc/cli2mcp/docs .
`

func manual(*invocation) func(context.Context) error {
	return func(context.Context) error {
		roff := strings.NewReplacer(`\`, `\e`, "-", `\-`).Replace
		var page strings.Builder
		fmt.Fprintf(&page, ".TH CLI2MCP 1 \"\" \"cli2mcp %s\"\n.SH NAME\ncli2mcp \\- %s\n.SH SYNOPSIS\n.B cli2mcp\n[options] COMMAND [\\-\\- FIXED_ARG...]\n.SH COMMANDS\n",
			frontend.Version, roff(about))
		described := map[string]bool{}
		for _, c := range subcommands() {
			fmt.Fprintf(&page, ".SS cli2mcp %s %s\n%s.\n", c.name, roff(c.synopsis), roff(c.summary))
			var shared []string
			c.flags().VisitAll(func(flag *pflag.Flag) {
				if described[flag.Name+flag.Usage] {
					shared = append(shared, "--"+flag.Name)
					return
				}
				described[flag.Name+flag.Usage] = true
				value, usage := pflag.UnquoteUsage(flag)
				fmt.Fprintf(&page, ".TP\n\\fB\\-\\-%s\\fR \\fI%s\\fR\n\\&%s.\n", roff(flag.Name), value, roff(usage))
			})
			fmt.Fprintf(&page, ".PP\n.na\n.nh\nAlso: %s.\n.hy\n.ad\n", roff(strings.Join(append(shared, "--help"), ", ")))
		}
		_, err := fmt.Print(page.String(), manualEnd)
		return err
	}
}
