package denial

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// maxHinted bounds the denials that one hint names.
const maxHinted = 8

// Hints says, in sentences, what was denied and which rules would allow it. The rules come last. A
// watched run gets an Explanation in place of those.
func (f *Findings) Hints() []string { return append(f.differences(), f.denied()...) }

// differences says how the run differed from one outside, though nothing was denied.
func (f *Findings) differences() []string {
	sentences := slices.Clone(f.run.Box.Outfit.Caveats)
	if f.run.Exit.LeftRunning {
		sentences = append(sentences, "It left processes running, which were ended: nothing outlives a call.")
	}
	if f.run.Failed && f.run.Box.Gated && mentions(strings.ToLower(f.run.complaints()), crossingPhrases) {
		sentences = append(sentences, "A file cannot be renamed or linked between $TMPDIR and a writable grant. "+
			"Copy it, or make the temporary file beside its target.")
	}
	return sentences
}

func (f *Findings) denied() []string {
	denials := f.worthSaying()
	slices.SortStableFunc(denials, sandbox.ReasonsFirst)
	if f.run.Box.Explain {
		denials = slices.DeleteFunc(denials, func(denial sandbox.Denial) bool {
			return denial.Reason == "" && denial.Rule.Kind != ""
		})
		return slices.Concat(f.describe(denials), f.notes, f.remedies(denials, nil))
	}
	sentences := slices.Concat(f.describe(denials), f.notes)
	if f.unexplained() {
		sentences = append(sentences, generalHint())
	}
	settings := f.otherSettings(denials)
	if len(settings) > 0 {
		sentences = append(sentences, fmt.Sprintf("%s ran without its settings in %s, which calls cannot read.",
			filepath.Base(f.run.Box.Argv0), pathsOf(settings)))
	}
	return append(sentences, f.remedies(denials, slices.Concat(f.cures, settings))...)
}

// otherSettings leaves out the settings that the rule of some denial brings anyway.
func (f *Findings) otherSettings(denials []sandbox.Denial) []sandbox.Rule {
	return slices.DeleteFunc(slices.Clone(f.settings), func(rule sandbox.Rule) bool {
		return slices.ContainsFunc(denials, func(denial sandbox.Denial) bool { return denial.Rule.Covers(rule) })
	})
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

// remedies names the deny rules that stand in the way, what no rule would allow, and the whole set
// of rules that would allow the rest.
func (f *Findings) remedies(denials []sandbox.Denial, more []sandbox.Rule) (sentences []string) {
	var grants, denies []sandbox.Rule
	var ruleless []sandbox.Denial
	for _, denial := range denials {
		switch {
		case denial.Rule.Kind == "":
			ruleless = append(ruleless, denial)
		case denial.Rule.Kind == sandbox.Deny:
			denies = addNew(denies, denial.Rule)
		case len(grants) < maxHinted:
			grants = addNew(grants, denial.Rule)
		}
	}
	if len(denies) > 0 {
		sentences = append(sentences, "The user asked for that, with "+f.run.spell(denies)+".")
	}
	if len(ruleless) > 0 {
		sentences = append(sentences, noRuleFor(ruleless[0], len(ruleless) == len(denials)))
	}
	grants = append(grants, more...)
	if len(grants) > 0 {
		sentences = append(sentences, "To allow it, the user can "+f.firstSteps(grants)+
			"restart the server with: "+f.run.spell(f.wholeSet(grants)))
	}
	return sentences
}

func addNew(rules []sandbox.Rule, rule sandbox.Rule) []sandbox.Rule {
	if slices.Contains(rules, rule) {
		return rules
	}
	return append(rules, rule)
}

func noRuleFor(denial sandbox.Denial, isAll bool) string {
	switch {
	case isPlainWrite(denial):
		return "No rule short of one for the whole home would allow writing " + denial.Target + "."
	case isAll:
		return "No rule allows that."
	}
	return "No rule allows access to " + denial.Target + "."
}

// firstSteps names what must exist before the server starts with some rules.
func (f *Findings) firstSteps(grants []sandbox.Rule) string {
	absent := slices.DeleteFunc(slices.Clone(grants), func(rule sandbox.Rule) bool {
		return !rule.GrantsPath() || paths.Exists(rule.Path) || f.run.Box.Policy.Gates(filepath.Dir(rule.Path))
	})
	if len(absent) == 0 {
		return ""
	}
	return "create " + pathsOf(absent) + " and "
}

// wholeSet returns the rules that the server would be started with.
func (f *Findings) wholeSet(added []sandbox.Rule) []sandbox.Rule {
	policy := f.run.Box.Policy
	policy.Rules = slices.DeleteFunc(slices.Clone(policy.Rules), func(rule sandbox.Rule) bool {
		return slices.Contains(f.obsolete, rule)
	})
	return policy.With(added...)
}
