package toolset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

const (
	maxSearch  = 200
	maxMatches = 40
)

// match is a subcommand or a flag that a search found.
type match struct {
	line string
	// words counts the words of the search that it has, and closeness is higher where they are in its name.
	words, closeness int
	// rank is below zero in an everyday command.
	rank int
}

func checkSearch(query string) error {
	if len(query) > maxSearch {
		return fmt.Errorf("the search is longer than the limit of %d bytes", maxSearch)
	}
	return nil
}

type searcher struct {
	words   []string
	label   string
	checker *callpolicy.Checker
	habits  map[*spec.Command]*habit
	matches []match
}

// search looks at a command and below it, in the pages that have been read. It finds nothing that the call
// policy would refuse.
func (s *served) search(path []string, query string) []match {
	chain := s.program.chainTo(s.model, path)
	x := searcher{
		label:   s.program.label(),
		checker: s.program.options.Calls.For(chain[0]),
		habits:  s.program.habits(chain[0]),
	}
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		x.words = append(x.words, cmp.Or(strings.TrimLeft(word, "-"), word))
	}
	x.visit(chain[len(chain)-1], path)
	return x.matches
}

func (x *searcher) visit(command *spec.Command, path []string) {
	if len(path) > 0 && !x.checker.Leads(path) {
		return
	}
	spelled := strings.Join(slices.Concat([]string{x.label}, path), " ")
	rank := 0
	if h := x.habits[command]; h != nil {
		rank = h.rank
	}
	if len(path) > 0 {
		found := x.compare(slices.Concat([]string{command.Name}, command.Aliases), command.Summary, spelled)
		found.closeness++ // a subcommand comes before a flag of the same name
		x.keep(found, spelled, command.Summary, rank)
	}
	for i := range command.Options {
		option := &command.Options[i]
		found := x.compare(option.Names, option.Description, spelled)
		if found.words > 0 && x.checker.PermitsFlag(option) {
			usage := strings.TrimSpace(spelled + " " + strings.Join(option.Names, ", ") + " " + option.Placeholder)
			x.keep(found, usage, option.Description, rank)
		}
	}
	for i := range command.Subcommands {
		sub := &command.Subcommands[i]
		x.visit(sub, append(slices.Clip(path), sub.Name))
	}
}

// compare also counts the words that are in the command's own, if the thing itself has any other.
func (x *searcher) compare(names []string, about, command string) (found match) {
	about = strings.ToLower(about)
	inCommand := 0
	for _, word := range x.words {
		isWord := func(name string) bool { return strings.EqualFold(strings.TrimLeft(name, "-"), word) }
		hasWord := func(name string) bool { return strings.Contains(strings.ToLower(name), word) }
		switch {
		case slices.ContainsFunc(names, isWord):
			found.words++
			found.closeness += 4
		case slices.ContainsFunc(names, hasWord):
			found.words++
			found.closeness += 2
		case strings.Contains(about, word):
			found.words++
		case hasWord(command):
			inCommand++
		}
	}
	if found.words > 0 {
		found.words += inCommand
	}
	return found
}

func (x *searcher) keep(found match, usage, about string, rank int) {
	if found.words > 0 {
		found.line = strings.TrimSuffix(usage+": "+text.Sentence(about, 120), ": ")
		found.rank = rank
		x.matches = append(x.matches, found)
	}
}

// showMatches lists those that have the most words, the closest first.
func showMatches(matches []match) string {
	if len(matches) == 0 {
		return "No subcommand or flag mentions that. A subcommand's own page may not have been read: name it too."
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(b.words-a.words, b.closeness-a.closeness, a.rank-b.rank)
	})
	most := matches[0].words
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.words < most })
	var page strings.Builder
	for _, m := range matches[:min(len(matches), maxMatches)] {
		page.WriteString(m.line + "\n")
	}
	if len(matches) > maxMatches {
		fmt.Fprintf(&page, "[%d more: add a word, or name a subcommand]\n", len(matches)-maxMatches)
	}
	return page.String()
}
