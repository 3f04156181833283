package helptext

import (
	"slices"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// shorthandFirst rearranges a line on which a switch follows the value that it stands for:
// "--clay=red OR -R", or "-t red, --red" where -t is already known.
func (t *table) shorthandFirst(flags []flag) []flag {
	first := flags[0]
	last := len(flags) - 1
	if t.rules.listsOnce || last == 0 || !isLiteral(first.value) || first.optional || flags[last].value != "" {
		return flags
	}
	valuedOrKnown := func(f flag) bool { return f.value != "" || t.has(f.name) }
	if isShort(first.name) && t.has(first.name) && !slices.ContainsFunc(flags[1:], valuedOrKnown) {
		return flags[1:]
	}
	if first.join == spec.JoinEquals && t.uses[first.name] > 1 {
		flags[0], flags[last] = flags[last], flags[0]
	}
	return flags
}

// countShorthand finds "-p, --style=slash", where a switch stands for one value of a flag listed elsewhere.
// It returns the number of spellings that the shorthand has.
func (t *table) countShorthand(flags []flag) int {
	// A short flag beside a long one that already has an entry is a shorthand, whatever its value.
	if i := slices.IndexFunc(flags, func(f flag) bool { return isLong(f.name) }); i > 0 && t.has(flags[i].name) {
		return i
	}
	i := slices.IndexFunc(flags, func(f flag) bool { return f.value != "" })
	if i < 1 || t.rules.defaultValues || t.rules.typeNames {
		return 0
	}
	if f := flags[i]; f.optional || t.uses[f.name] < 2 || !isLiteral(f.value) || flags[i-1].name == f.name {
		return 0
	}
	return i
}

func isLiteral(value string) bool {
	return !isCaps(value) && consistsOf(value, func(c byte) bool { return isNameByte(c) || c == ',' })
}
