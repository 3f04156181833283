package discover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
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
	reading     plugins.Reading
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

// size counts what a page lists of a command.
func size(command spec.Command) int { return len(command.Options) + len(command.Subcommands) }

// take adds a page's reading to what is known, and reports whether it is the first to say anything.
func (n *node) take(got page, reading plugins.Reading) (first bool) {
	first = size(n.reading.Command) == 0
	switch {
	case first && (n.reading.Confidence == 0 || size(reading.Command) > 0):
		n.text = head(strings.TrimSpace(got.text), keptText)
		n.reading = reading
	case n.given:
		n.reading.Command = merged(n.reading.Command, reading.Command)
	default: // the fuller page leads, but the short one introduces the program
		summary := n.reading.Command.Summary
		n.reading.Command = merged(reading.Command, n.reading.Command)
		n.reading.Command.Summary = cmp.Or(summary, n.reading.Command.Summary)
	}
	return first
}

// merged adds to a command what only another page of it says.
func merged(command, other spec.Command) spec.Command {
	known := map[string]bool{}
	for _, option := range command.Options {
		for _, name := range option.Names {
			known[name] = true
		}
	}
	for _, option := range other.Options {
		if !slices.ContainsFunc(option.Names, func(name string) bool { return known[name] }) {
			command.Options = append(command.Options, option)
		}
	}
	for _, sub := range command.Subcommands {
		known[sub.Name] = true
	}
	for _, sub := range other.Subcommands {
		if !known[sub.Name] {
			known[sub.Name] = true
			command.Subcommands = append(command.Subcommands, sub)
		}
	}
	if len(command.Positionals) == 0 {
		command.Positionals = other.Positionals
	}
	if len(other.FullHelp) > 0 {
		command.FullHelp = other.FullHelp
	}
	command.Summary = cmp.Or(command.Summary, other.Summary)
	command.Usage = cmp.Or(command.Usage, other.Usage)
	return command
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
