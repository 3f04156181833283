package denial

import (
	"slices"
	"strings"
	"unicode"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Explanation lists, in lines, the rules that a watched run was seen to lack. Programs look at many
// files that they can do without, so such a read counts only if it is of the program's own settings,
// if the call or its result named it, or if nothing else explains a failure.
func (f *Findings) Explanation(resultText string, failed bool) string {
	said := strings.Join(f.run.Args, "\n") + "\n" + resultText
	needed := slices.Clone(f.cures)
	var incidental, denies []sandbox.Rule
	beyondRules := false
	for _, denial := range f.Denials {
		rule := denial.Rule
		switch {
		case rule.Kind == "":
			beyondRules = true
		case rule.Kind == sandbox.Deny:
			denies = addNew(denies, rule)
		case f.isOffChance(denial) && !strings.Contains(said, denial.Target):
			incidental = addNew(incidental, rule)
		default:
			needed = addNew(needed, rule)
		}
	}
	incidental = slices.DeleteFunc(incidental, func(rule sandbox.Rule) bool {
		return paths.HoldsHome(rule.Path) || slices.Contains(needed, rule)
	})
	if len(needed)+len(denies) == 0 && !beyondRules && failed {
		needed = incidental
		incidental = nil
	}
	var lines []string
	if len(denies) > 0 {
		lines = append(lines, "The call was stopped by: "+f.run.spell(denies))
	}
	if len(needed) > 0 {
		lines = append(lines, "The call lacked: "+f.run.spell(sandbox.Policy{}.With(needed...)))
		lines = append(lines, "The whole set is: "+f.run.spell(f.wholeSet(needed)))
	}
	if len(lines) == 0 && beyondRules {
		lines = append(lines, "No rule is advised for what the call was denied.")
	} else if len(lines) == 0 {
		lines = append(lines, "The call lacked no rule.")
	}
	if len(incidental) > 0 {
		lines = append(lines, "It also looked for settings, and went on without them: "+pathsOf(incidental))
	}
	return strings.Join(lines, "\n")
}

// isOffChance reports whether a denial is of the kind of read that programs try in any case: a system
// file, another program's dot file, or a folder above their own.
func (f *Findings) isOffChance(denial sandbox.Denial) bool {
	path := denial.Target
	isOwn := slices.ContainsFunc(f.settings, func(rule sandbox.Rule) bool { return paths.Within(path, rule.Path) })
	if denial.Rule.Kind != sandbox.ReadOnly || isOwn || f.spellings[path] != "" {
		return false
	}
	isSystem := paths.WithinAny(path, []string{"/etc", "/sys", "/dev", "/run"})
	isAbove := paths.Within(f.run.Box.Policy.Dir, path)
	return isSystem || isAbove || strings.Contains(path, "/.")
}

// pathsOf leaves out control characters, with which a program's file names could steer a terminal.
func pathsOf(rules []sandbox.Rule) string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.Path
	}
	return strings.Join(strings.FieldsFunc(strings.Join(names, ", "), unicode.IsControl), " ")
}
