package toolset

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// candidate is a command's tool, which may or may not get a place in the list.
type candidate struct {
	tool.Tool
	chain []*spec.Command
	fixed argv.Fixed
	// rank orders the subcommands that compete for a place; lower is better.
	rank [4]int
	// habit is set on an everyday command.
	habit *habit
	// starter, if set, is the tool that starts this one as a task, and so repeats its schema.
	starter *tool.Tool
}

func (e *candidate) command() *spec.Command { return e.chain[len(e.chain)-1] }

func (e *candidate) path() []string {
	var words []string
	for _, command := range e.chain[1:] {
		words = append(words, command.Name)
	}
	return words
}

// words spell the command as its users do, which may be by an alias: npm run, for run-script.
func (e *candidate) words() []string {
	if e.habit != nil {
		return e.habit.words
	}
	return e.path()
}

// habit is what a profile says of an everyday command.
type habit struct {
	words, flags []string
	// rank is below zero, in the profile's order.
	rank int
}

func parseHabit(item string) (h habit) {
	for word := range strings.FieldsSeq(item) {
		if strings.HasPrefix(word, "-") {
			h.flags = append(h.flags, word)
		} else {
			h.words = append(h.words, word)
		}
	}
	return h
}

func (p *Program) habits(root *spec.Command) map[*spec.Command]*habit {
	habits := map[*spec.Command]*habit{}
	for i, item := range p.Profile.Everyday {
		h := parseHabit(item)
		h.rank = i - len(p.Profile.Everyday)
		command := root
		for _, word := range h.words {
			command = command.Subcommand(word)
		}
		if earlier := habits[command]; earlier != nil {
			earlier.flags = append(earlier.flags, h.flags...)
		} else {
			habits[command] = &h
		}
	}
	return habits
}

// candidates returns the program and all its known subcommands, named and ranked, in the order of the help.
func (p *Program) candidates(root *spec.Command, names ToolNames) []*candidate {
	candidates := candidatesFrom([]*spec.Command{root}, 0)
	habits := p.habits(root)
	for _, e := range candidates {
		e.habit = habits[e.command()]
		if e.habit != nil {
			e.rank[0] = e.habit.rank
		}
		e.Name = names.claim(p.nameOf(e.words()))
	}
	return candidates
}

func candidatesFrom(chain []*spec.Command, position int) []*candidate {
	e := &candidate{chain: chain}
	// Shallow commands come first, and each group gets its first member in before any gets a second.
	e.rank = [4]int{0, 0, len(chain), position}
	isCompletion := func(c *spec.Command) bool { return c.Name == "completion" }
	if discover.IsGroup(e.command()) || slices.ContainsFunc(chain[1:], isCompletion) {
		e.rank[1] = 1
	}
	candidates := []*candidate{e}
	for i := range e.command().Subcommands {
		if sub := &e.command().Subcommands[i]; sub.Name != "help" {
			candidates = append(candidates, candidatesFrom(append(slices.Clip(chain), sub), i)...)
		}
	}
	return candidates
}

// ranked returns the subcommands that may be run, those that are used most first.
func ranked(subcommands []*candidate, checker *callpolicy.Checker) []*candidate {
	isRefused := func(e *candidate) bool { return !checker.Permits(e.path()) }
	permitted := slices.DeleteFunc(slices.Clone(subcommands), isRefused)
	slices.SortStableFunc(permitted, func(a, b *candidate) int { return slices.Compare(a.rank[:], b.rank[:]) })
	return permitted
}
