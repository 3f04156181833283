package discover

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Doubts say how the installed program might read a flag otherwise than a merge has it.
type Doubts struct {
	// Manuals are the origins that may describe another version. A flag of theirs may not exist, and so
	// be read as an abbreviation.
	Manuals []string `json:"manuals,omitempty"`
	// Synonyms gives, for a spelling, those of another flag that one source took for the same.
	Synonyms map[string][]string `json:"synonyms,omitempty"`
}

func (d *Doubts) addSynonyms(spellings, others []string) {
	if d.Synonyms == nil {
		d.Synonyms = map[string][]string{}
	}
	for _, spelling := range spellings {
		d.Synonyms[spelling] = slices.Concat(d.Synonyms[spelling], others)
	}
}

// withoutDoubtful returns the page without the spellings that could be read as a denied flag. The call
// policy then refuses them as unknown.
func (r *record) withoutDoubtful(denyFlags []string) *record {
	if len(denyFlags) == 0 {
		return r
	}
	checker := callpolicy.Policy{DenyFlags: denyFlags}.For(&spec.Command{})
	denied := slices.Clone(denyFlags)
	for _, option := range r.Command.Options {
		if !checker.PermitsFlag(&option) {
			denied = append(denied, option.Names...)
		}
	}
	doubtful := map[string]bool{}
	for spelling, others := range r.Doubts.Synonyms {
		doubtful[spelling] = slices.ContainsFunc(others, func(other string) bool { return slices.Contains(denied, other) })
	}
	for _, manual := range r.Doubts.Manuals {
		for _, fact := range r.Origins[manual] {
			if slices.ContainsFunc(denied, func(flag string) bool { return abbreviates(fact, flag) }) {
				doubtful[fact] = true
			}
		}
	}
	page := *r
	page.Command.Options = nil
	for _, option := range r.Command.Options {
		if checker.PermitsFlag(&option) {
			option.Names = slices.DeleteFunc(slices.Clone(option.Names), func(name string) bool { return doubtful[name] })
		}
		if len(option.Names) > 0 {
			page.Command.Options = append(page.Command.Options, option)
		}
	}
	return &page
}

// abbreviates reports whether a spelling, longer than a letter, is the start of a flag's name.
func abbreviates(spelling, flag string) bool {
	return len(spelling) > 2 && spelling[0] == '-' &&
		strings.HasPrefix(strings.TrimLeft(flag, "-"), strings.TrimLeft(spelling, "-"))
}
