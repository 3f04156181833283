package discover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// node is one command of the tree that is being walked.
type node struct {
	path   []string
	parent *node
	// listed is what the parent's page says of it.
	listed spec.Command
	// attempts holds the ways still to be tried for its help.
	attempts []HelpCommand
	// given is set where the user named the attempts, and so all are to be read.
	given bool
	// text is the start of its page, by which a repeat is known.
	text string
	// shown is its part of the digest.
	shown       string
	shownIsHelp bool
	pages       []string
	findings    []Finding
	reading     Merged
	children    []*node
}

// keptText bounds what a node holds of its page.
const keptText = 32 << 10

// head returns a copy of the start of text, so that the rest can be freed.
func head(text string, limit int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}

// repeatsAncestor spots a program that answers `sub --help` with its general help.
func (n *node) repeatsAncestor(text string) bool {
	for ancestor := n.parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.text != "" && strings.Contains(text, ancestor.text) {
			return true
		}
	}
	return false
}

// take adds a page's reading to what is known, and reports whether it is the first to say anything.
func (n *node) take(got probe) (first bool) {
	finding := Finding{Kind: FromHelp, Origin: got.command.String(), Reading: got.reading}
	first = size(n.reading.Command) == 0
	switch {
	case first && (n.reading.Confidence == 0 || size(finding.Command) > 0):
		n.text = head(strings.TrimSpace(got.page.text), keptText)
		n.findings = []Finding{finding}
	case n.given:
		n.findings = append(n.findings, finding)
	default: // the fuller page leads, but the short one introduces the program
		finding.Command.Summary = cmp.Or(n.reading.Command.Summary, finding.Command.Summary)
		if len(n.reading.Command.FullHelp) > 0 {
			finding.Command.FullHelp = n.reading.Command.FullHelp
		}
		n.findings = slices.Insert(n.findings, 0, finding)
	}
	n.reading = Merge(n.findings...)
	return first
}

// origins adds those of the node and all below it.
func (n *node) origins(all map[string]Origins) map[string]Origins {
	if len(n.reading.Origins) > 0 {
		all[strings.Join(n.path, " ")] = n.reading.Origins
	}
	for _, child := range n.children {
		child.origins(all)
	}
	return all
}

// listsSiblings spots a page that is really about the parent, as git's manual of `stash` is for
// `stash list`: it lists the same subcommands, or mostly those and this one.
func (n *node) listsSiblings() bool {
	if n.parent == nil {
		return false
	}
	own := &n.reading.Command
	parent := &n.parent.reading.Command
	shared := 0
	for _, sub := range own.Subcommands {
		if parent.Subcommand(sub.Name) != nil {
			shared++
		}
	}
	listsTheSame := shared == len(own.Subcommands) && shared == len(parent.Subcommands)
	listsItself := own.Subcommand(n.listed.Name) != nil
	return listsTheSame || listsItself && 2*shared > len(own.Subcommands)
}

// command returns the node and all below it, as far as they are known.
func (n *node) command() spec.Command {
	command := n.listed
	if n.reading.Confidence > 0 {
		command = n.reading.Command
		command.Name = n.listed.Name
		command.Summary = cmp.Or(n.listed.Summary, command.Summary)
		if len(n.listed.Aliases) > 0 {
			command.Aliases = n.listed.Aliases
		}
	}
	if len(n.children) > 0 {
		command.Subcommands = make([]spec.Command, len(n.children))
		for i, child := range n.children {
			command.Subcommands[i] = child.command()
		}
	}
	return command
}
