// Package denial works out what a run lacked, and says so.
//
// What the sandbox saw is taken as fact. The rest is a guess from the program's own words, and a
// guess counts only if the policy really refuses the thing that it names. All such guessing is here.
package denial

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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

// Findings is what a run lacked.
type Findings struct {
	// Denials holds what the sandbox saw, and then what the run's complaints add.
	Denials []sandbox.Denial
	// Limit is the limit that the run passed, if any.
	Limit sandbox.Limit

	run Run
	// spellings maps a target to the name that the program or its caller used for it.
	spellings map[string]string
	// unexplained is set where the program reported a denial that no rule accounts for.
	unexplained bool
}

// Examine returns what a run lacked. It reads the complaints only of a run that failed.
func Examine(run Run) Findings {
	found := Findings{run: run, Limit: run.Exit.Limit, Denials: slices.Clip(run.Exit.Denials)}
	if run.Exit.Code == 0 {
		return found
	}
	found.Limit = limitHit(run.Box.Limits, run.Exit, run.complaints())
	if !run.Box.Policy.Off {
		found.guess()
	}
	return found
}

// Denied reports whether the sandbox seems to have stopped something that mattered.
func (f *Findings) Denied() bool { return len(f.worthSaying()) > 0 || f.unexplained }

// worthSaying leaves out the writes outside the grants that a program went on without. Many try a
// cache or a lock file on the off chance.
func (f *Findings) worthSaying() []sandbox.Denial {
	return slices.DeleteFunc(slices.Clone(f.Denials), func(denial sandbox.Denial) bool {
		incidental := denial.Reason == "" && denial.Access != sandbox.Connect
		return incidental && f.run.Exit.Code == 0 && !strings.Contains(f.run.complaints(), filepath.Base(denial.Target))
	})
}

// Hints says, in sentences, what was denied and which rules would allow it. A watched run gets an
// Explanation in place of the rules.
func (f *Findings) Hints() []string {
	denials := f.worthSaying()
	// What has a reason comes first: nothing else would tell the caller of it.
	slices.SortStableFunc(denials, func(a, b sandbox.Denial) int {
		return min(len(b.Reason), 1) - min(len(a.Reason), 1)
	})
	if f.run.Box.Explain {
		denials = slices.DeleteFunc(denials, func(denial sandbox.Denial) bool { return denial.Reason == "" })
	}
	switch {
	case len(denials) > 0:
		return append(f.describe(denials), f.remedies(denials)...)
	case f.unexplained && !f.run.Box.Explain:
		return []string{generalHint()}
	}
	return nil
}

// add notes a guess, unless the sandbox has said as much.
func (f *Findings) add(spelling string, denial sandbox.Denial) {
	known := slices.IndexFunc(f.Denials, func(known sandbox.Denial) bool {
		return known.Target == denial.Target || known.Rule == denial.Rule
	})
	if known < 0 {
		f.Denials = append(f.Denials, denial)
	}
	if f.spellings == nil {
		f.spellings = map[string]string{}
	}
	f.spellings[denial.Target] = spelling
}

func generalHint() string {
	hint := "The sandbox may be the cause: it allows only its grants, and temporary files only in $TMPDIR. " +
		"`cli2mcp call --explain` shows what a call lacks."
	if os.Geteuid() == 0 {
		hint += " Root has no capabilities in it, so it cannot change owners or override file modes."
	}
	return hint
}

// describe gives one sentence for each reason.
func (f *Findings) describe(denials []sandbox.Denial) (sentences []string) {
	var reasons []sandbox.Reason
	names := map[sandbox.Reason][]string{}
	for _, denial := range denials[:min(len(denials), maxHinted)] {
		name := cmp.Or(f.spellings[denial.Target], denial.Target)
		if names[denial.Reason] == nil {
			reasons = append(reasons, denial.Reason)
		}
		if !slices.Contains(names[denial.Reason], name) {
			names[denial.Reason] = append(names[denial.Reason], name)
		}
	}
	for _, reason := range reasons {
		sentence := "The sandbox denies access to " + strings.Join(names[reason], ", ")
		switch {
		case reason != "" && reason != sandbox.DeniedByRule:
			sentence += ": " + string(reason)
		case strings.HasSuffix(sentence, "."): // or .. would run into the full stop
			sentence += "/"
		}
		sentences = append(sentences, sentence+".")
	}
	if more := len(denials) - maxHinted; more > 0 {
		sentences = append(sentences, fmt.Sprintf("It denied %d more.", more))
	}
	return sentences
}

// remedies names the deny rules that stand in the way, and the whole set of rules that would allow the rest.
func (f *Findings) remedies(denials []sandbox.Denial) (sentences []string) {
	var grants, denies []sandbox.Rule
	for _, denial := range denials[:min(len(denials), maxHinted)] {
		switch {
		case denial.Rule.Kind == "" || slices.Contains(denies, denial.Rule) || slices.Contains(grants, denial.Rule):
		case denial.Rule.Kind == sandbox.Deny:
			denies = append(denies, denial.Rule)
		default:
			grants = append(grants, denial.Rule)
		}
	}
	if len(denies) > 0 {
		sentences = append(sentences, "The user asked for that, with "+f.run.spell(denies)+".")
	}
	if len(grants) > 0 {
		rules := f.run.spell(f.run.Box.Policy.With(grants...))
		sentences = append(sentences, "To allow it, the user can restart the server with: "+rules)
	}
	if len(sentences) == 0 {
		sentences = append(sentences, "No rule allows that.")
	}
	return sentences
}
