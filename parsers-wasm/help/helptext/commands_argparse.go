package helptext

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// readCommandSet reads argparse's subcommands: rows below "{a,b}", or below a name that stands for that set.
// The usage shows either with "..." if it names subcommands.
func (r *reader) readCommandSet(l line) bool {
	if len(r.usage) == 0 || len(r.commands) > 0 || !strings.HasSuffix(r.usage[0], "...") {
		return false
	}
	set, _ := cutGap(l.text)
	braced := isWrapped(set, '{')
	endsUsage := strings.HasSuffix(r.usage[0], " "+set+" ...")
	if !endsUsage && (!braced || r.section.kind != commandSection) {
		return r.readUnnamedSet(l)
	}
	const maxWrapped = 32
	rows := 0
	for rows < maxWrapped && r.peek(rows).indent > l.indent+longColumn {
		rows++
	}
	if !braced && (!isLower(at(r.usageLabel, 0)) || r.peek(rows).indent != l.indent+2) {
		return false
	}
	r.next += rows
	r.readCommandsBelow(l.indent)
	if braced {
		r.addUnlisted(splitList(set[1 : len(set)-1]))
	}
	return true
}

// readUnnamedSet takes the rows of a set whose name is empty, which stand deeper than operands do.
func (r *reader) readUnnamedSet(l line) bool {
	if r.section.kind != operandSection || !r.hasArgparseHeading || l.indent != r.section.indent+4 {
		return false
	}
	r.next--
	r.readCommandsBelow(l.indent - 1)
	return true
}

func (r *reader) readCommandsBelow(indent int) {
	r.section.kind = commandSection
	for below := r.peek(0); below.indent > indent; below = r.peek(0) {
		r.next++
		r.readCommand(below)
	}
}

// addUnlisted adds the members of a set that are neither a row nor an alias in one.
func (r *reader) addUnlisted(names []string) {
	aliases := map[string]bool{}
	for _, command := range r.commands {
		for _, alias := range command.Aliases {
			aliases[alias] = true
		}
	}
	for _, name := range names {
		if !aliases[name] && isCommandName(name) {
			r.addCommand(spec.Command{Name: name})
		}
	}
}
