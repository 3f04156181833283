package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/tool"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// printExplanation lists the rules that a watched call lacked. Programs look at many settings that
// they can do without, so a read counts only if the call named it or nothing else explains a failure.
func printExplanation(policy sandbox.Policy, argv []string, result tool.Result) {
	var needed, incidental, denies []sandbox.Rule
	said := strings.Join(argv[1:], "\n") + "\n" + result.Text
	for _, rule := range result.Lacked {
		// git stops at each file in turn, and none is of use alone.
		if repository, _, inside := strings.Cut(rule.Path, "/.git/"); inside && rule.Kind == sandbox.ReadOnly {
			rule.Path = repository + "/.git"
		}
		switch {
		case rule.Kind == sandbox.Deny:
			denies = append(denies, rule)
		case rule.Kind == sandbox.ReadOnly && isSetting(rule.Path, policy.Dir) && !strings.Contains(said, rule.Path):
			incidental = append(incidental, rule)
		default:
			needed = append(needed, rule)
		}
	}
	if len(needed)+len(denies) == 0 && result.IsError {
		needed, incidental = incidental, nil
	}
	fmt.Println()
	if len(denies) > 0 {
		fmt.Println("The call was stopped by:", sandbox.Flags(denies))
	}
	if len(needed) > 0 {
		fmt.Println("The call lacked:", sandbox.Flags(sandbox.Policy{}.With(needed...)))
		fmt.Println("The whole set is:", sandbox.Flags(policy.With(needed...)))
	} else if len(denies) == 0 {
		fmt.Println("The call lacked no rule.")
	}
	if len(incidental) > 0 {
		fmt.Println("It also looked for settings, and went on without them:", printable(pathsOf(incidental)))
	}
}

// isSetting reports whether a path is of the kind that programs try on the off chance: a system
// file, a dot file, or a folder above their own.
func isSetting(path, dir string) bool {
	return strings.Contains(path, "/.") || strings.HasPrefix(dir+"/", strings.TrimSuffix(path, "/")+"/") ||
		slices.ContainsFunc([]string{"/etc/", "/sys/", "/dev/", "/run/"}, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

func pathsOf(rules []sandbox.Rule) string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = rule.Path
	}
	return strings.Join(names, ", ")
}
