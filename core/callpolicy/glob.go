package callpolicy

import (
	"path"
	"slices"
	"strings"
)

// isGlob reports whether a word is a pattern. A lone question mark is not, since -? is a common flag.
func isGlob(word string) bool {
	return strings.ContainsAny(word, "*?[") && strings.TrimLeft(word, "-") != "?"
}

func isBrokenGlob(word string) bool {
	_, err := path.Match(word, "")
	return isGlob(word) && err != nil
}

func globs(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !isGlob(word) })
}

// matches compares a word with a name or a glob, in which a slash is like any other character.
func matches(pattern, word string) bool {
	if !isGlob(pattern) {
		return pattern == word
	}
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(word, "/", "\x00"))
	return matched
}

func matchesAny(patterns []string, word string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, word) })
}

// names reports whether any entry stands for a flag's spelling.
func names(entries []string, spelling string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		if isGlob(entry) && entry[0] == '-' {
			return matches(entry, spelling)
		}
		// A word is the same flag with one dash or two; -f and --f need not be, but may.
		return matches(strings.TrimLeft(entry, "-"), strings.TrimLeft(spelling, "-"))
	})
}

// startsWith reports whether the first words of a path match a rule.
func startsWith(path, rule []string) bool {
	return len(path) >= len(rule) && slices.EqualFunc(rule, path[:len(rule)], matches)
}

// anyAbove reports whether any rule matches path or a command above it.
func anyAbove(rules [][]string, path []string) bool {
	return slices.ContainsFunc(rules, func(rule []string) bool { return startsWith(path, rule) })
}

// below returns the next word of each rule that goes on past path.
func below(rules [][]string, path []string) (next []string) {
	for _, rule := range rules {
		if len(rule) > len(path) && startsWith(path, rule[:len(path)]) {
			next = append(next, rule[len(path)])
		}
	}
	return next
}
