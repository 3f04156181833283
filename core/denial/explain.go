package denial

import (
	"slices"
	"strings"
	"unicode"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Explanation lists, in lines, the rules that a watched run was seen to lack. Programs look at many
// settings that they can do without, so a read counts only if the call or its result named it, or if
// nothing else explains a failure.
func (f *Findings) Explanation(resultText string, failed bool) string {
	policy := f.run.Box.Policy
	said := strings.Join(f.run.Args, "\n") + "\n" + resultText
	var needed, incidental, denies []sandbox.Rule
	for _, denial := range f.run.Exit.Denials {
		rule := denial.Rule
		// git stops at each file in turn, and none is of use alone.
		if repository, _, inside := strings.Cut(rule.Path, "/.git/"); inside && rule.Kind == sandbox.ReadOnly {
			rule.Path = repository + "/.git"
		}
		switch {
		case rule.Kind == "" || slices.Contains(denies, rule):
		case rule.Kind == sandbox.Deny:
			denies = append(denies, rule)
		case rule.Kind == sandbox.ReadOnly && isSetting(rule.Path, policy.Dir) && !strings.Contains(said, rule.Path):
			incidental = append(incidental, rule)
		default:
			needed = append(needed, rule)
		}
	}
	if len(needed)+len(denies) == 0 && failed {
		needed = incidental
		incidental = nil
	}
	var lines []string
	if len(denies) > 0 {
		lines = append(lines, "The call was stopped by: "+sandbox.Flags(denies))
	}
	if len(needed) > 0 {
		lines = append(lines, "The call lacked: "+sandbox.Flags(sandbox.Policy{}.With(needed...)))
		lines = append(lines, "The whole set is: "+sandbox.Flags(policy.With(needed...)))
	} else if len(denies) == 0 {
		lines = append(lines, "The call lacked no rule.")
	}
	if len(incidental) > 0 {
		lines = append(lines, "It also looked for settings, and went on without them: "+pathsOf(incidental))
	}
	return strings.Join(lines, "\n")
}

// isSetting reports whether a path is of the kind that programs try on the off chance: a system
// file, a dot file, or a folder above their own.
func isSetting(path, dir string) bool {
	isSystem := slices.ContainsFunc([]string{"/etc/", "/sys/", "/dev/", "/run/"}, func(prefix string) bool {
		return strings.HasPrefix(path, prefix)
	})
	isAbove := strings.HasPrefix(dir+"/", strings.TrimSuffix(path, "/")+"/")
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
