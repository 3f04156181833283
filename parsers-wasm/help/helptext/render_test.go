package helptext_test

import (
	"fmt"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/parsers-wasm/help/helptext"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

func parse(text string) sdk.Reply {
	return helptext.Parse(sdk.Request{ABI: sdk.ABI, Kind: sdk.Help, Name: "kiln", Input: text})
}

// traits joins the words whose condition holds.
type traits []string

func (t *traits) add(holds bool, format string, args ...any) {
	if holds {
		*t = append(*t, fmt.Sprintf(format, args...))
	}
}

func (t *traits) addArgument(a spec.Argument) {
	t.add(a.Type != spec.Text, "%s", a.Type)
	t.add(a.Exhaustive, "only")
	t.add(len(a.Choices) > 0, "{%s}", strings.Join(a.Choices, ","))
	t.add(a.Default != "", "default=%s", a.Default)
}

// outline writes one line for each option, operand and subcommand, with all but its prose.
func outline(c spec.Command) string {
	var lines []string
	for _, o := range c.Options {
		t := traits{strings.Join(o.Names, ",")}
		t.add(o.Value != spec.NoValue, "%s", o.Value)
		t.add(o.Join != spec.JoinUnknown, "%s", o.Join)
		t.add(o.Count > 0, "x%d", o.Count)
		t.add(o.Variadic, "variadic")
		t.add(o.Greedy, "greedy")
		t.add(o.Repeat, "repeat")
		t.add(o.Required, "needed")
		t.add(o.Inherited, "inherited")
		t.add(o.Leading, "leading")
		t.add(o.Role != "", "%s", o.Role)
		t.add(o.Terminator != "", "until=%s", o.Terminator)
		t.add(o.OrderedWith != nil, "ordered=%s", strings.Join(o.OrderedWith, ","))
		t.add(o.Negation != "", "off=%s", o.Negation)
		t.addArgument(o.Argument)
		lines = append(lines, strings.Join(t, " "))
	}
	for _, p := range c.Positionals {
		t := traits{"operand", p.Placeholder}
		t.add(p.Required, "needed")
		t.add(p.Repeat, "repeat")
		t.addArgument(p.Argument)
		lines = append(lines, strings.Join(t, " "))
	}
	for _, sub := range c.Subcommands {
		t := traits{"command", strings.Join(append([]string{sub.Name}, sub.Aliases...), ",")}
		t.add(sub.Summary != "", "%q", sub.Summary)
		lines = append(lines, strings.Join(t, " "))
	}
	return strings.Join(lines, "\n")
}
