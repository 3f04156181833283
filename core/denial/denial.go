// Package denial works out what a run lacked, and says so.
//
// What the sandbox saw is taken as fact. The rest is a guess from the program's own words, and a
// guess counts only if the policy really refuses the thing that it names. All such guessing is here.
package denial

import (
	"os"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// maxHinted bounds the rules that one hint names.
const maxHinted = 8

// Run is a run that has ended.
type Run struct {
	Box  *box.Box
	Args []string
	Exit sandbox.Exit
	// Complaints is the program's standard error, or its output if that is empty.
	Complaints string
}

// Findings is what a run lacked.
type Findings struct {
	// Rules would allow it; a deny rule among them is what stands in the way.
	Rules []sandbox.Rule
	// Limit is the limit that the run passed, if any.
	Limit sandbox.Limit

	run Run
	// names holds what was denied, as the program or its caller named it.
	names []string
	// unexplained is set where the program reported a denial that no rule accounts for.
	unexplained bool
}

// Examine returns what a run lacked. It reads the complaints only of a run that failed.
func Examine(run Run) Findings {
	found := Findings{run: run, Limit: run.Exit.Limit}
	for _, rule := range run.Exit.Missing {
		found.add(nameOf(rule), rule)
	}
	if run.Exit.Code == 0 {
		return found
	}
	found.Limit = limitHit(run.Box.Limits, run.Exit, run.Complaints)
	if !run.Box.Policy.Off {
		found.guess()
	}
	if len(run.Exit.Refusals) > 0 {
		found.unexplained = false
	}
	return found
}

// Denied reports whether the sandbox seems to have stopped something.
func (f *Findings) Denied() bool { return len(f.Rules) > 0 || f.unexplained }

// Hints says, in sentences, what was denied and which rules would allow it. A watched run gets an
// Explanation in place of the rules.
func (f *Findings) Hints() []string {
	hints := slices.Clone(f.run.Exit.Refusals)
	switch {
	case f.run.Box.Explain:
	case len(f.Rules) > 0:
		hints = append(hints, f.rulesHint())
	case f.unexplained:
		hints = append(hints, generalHint())
	}
	return hints
}

func nameOf(rule sandbox.Rule) string {
	_, name, _ := strings.Cut(rule.String(), ":")
	if rule.Kind == sandbox.Net && rule.Host == "" {
		return "port " + name
	}
	return name
}

func (f *Findings) add(name string, rules ...sandbox.Rule) {
	for _, rule := range rules {
		if slices.Contains(f.Rules, rule) {
			continue
		}
		f.Rules = append(f.Rules, rule)
		if !slices.Contains(f.names, name) {
			f.names = append(f.names, name)
		}
	}
}

func generalHint() string {
	hint := "The sandbox may be the cause: it allows only its grants, and temporary files only in $TMPDIR. " +
		"`cli2mcp call --explain` shows what a call lacks."
	if os.Geteuid() == 0 {
		hint += " Root has no capabilities in it, so it cannot change owners or override file modes."
	}
	return hint
}

// rulesHint says what was denied, and gives the whole set of rules that would allow it.
func (f *Findings) rulesHint() string {
	var grants, denies []sandbox.Rule
	for _, rule := range f.Rules[:min(len(f.Rules), maxHinted)] {
		if rule.Kind == sandbox.Deny {
			denies = append(denies, rule)
		} else {
			grants = append(grants, rule)
		}
	}
	names := strings.Join(f.names[:min(len(f.names), maxHinted)], ", ")
	if strings.HasSuffix(names, ".") { // or .. would run into the full stop
		names += "/"
	}
	hint := "The sandbox denies access to " + names + "."
	if len(denies) > 0 {
		hint += " The user asked for that, with " + sandbox.Flags(denies) + "."
	}
	if len(grants) > 0 {
		hint += " To allow it, the user can restart the server with: " + sandbox.Flags(f.run.Box.Policy.With(grants...))
	}
	return hint
}
