package denial

import (
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// Run is a run that has ended.
type Run struct {
	Box  *box.Box
	Args []string
	Exit sandbox.Exit
	// Failed is set where the exit code means failure.
	Failed         bool
	Stdout, Stderr string
	// FromFile has rules spelled as a config file does.
	FromFile bool
}

// complaints is where a program says what went wrong. The output of a success is only data.
func (r Run) complaints() string {
	if r.Stderr == "" && r.Failed {
		return r.Stdout
	}
	return r.Stderr
}

// spell writes rules as the user would add them.
func (r Run) spell(rules []sandbox.Rule) string {
	if !r.FromFile {
		return sandbox.Flags(rules)
	}
	items := make([]string, len(rules))
	for i, rule := range rules {
		items[i] = strconv.Quote(rule.String())
	}
	return "sandbox: [" + strings.Join(items, ", ") + "]"
}
