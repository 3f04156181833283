package helptext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// addEntry adds the options of one entry, with the description of another or of the same.
func (t *table) addEntry(e, described *entry) {
	flags := slices.DeleteFunc(slices.Clone(e.flags), func(f flag) bool { return f.isNotation() })
	if len(flags) == 0 || len(flags) == 1 && flags[0].name == "-#" || isCommandLine(e) {
		return
	}
	n := readNotes(described, flags[0].value != "" || flags[len(flags)-1].value != "")
	n.required = n.required || e.required
	if e.defaultValue != "" {
		n.setDefault(e.defaultValue)
	}
	add := func(flags []flag, negation string) {
		if f := &flags[0]; !t.rules.framework && f.value == f.name[1:] && startsWithAny(n.description, "do not ", "don't ") {
			f.value = "" // The name is only echoed where a value would stand.
		}
		o := newOption(flags, t.rules)
		o.Inherited = e.inherited
		if negation != "" {
			o.Negation = negation
		}
		if o.Value == spec.NoValue && (e.takesValue || t.impliesValue(&n)) {
			o.Value = spec.RequiredValue
		}
		describe(&o, &n, t.rules)
		t.add(o)
		if negation != "" {
			t.addOpposite(negation, &o)
		}
	}
	if t.areSiblings(flags) {
		last := flags[len(flags)-1]
		for _, f := range flags {
			if f.value == "" {
				f.value, f.join, f.optional = last.value, last.join, last.optional
			}
			add([]flag{f}, "")
		}
		return
	}
	if isFlagList(e, flags) {
		for i := range flags {
			// With no room for a description, brackets hold a set of letters.
			if f := &flags[i]; isWrapped(f.value, '[') {
				f.value = "<" + f.value[1:len(f.value)-1] + ">"
			}
			add(flags[i:i+1], "")
		}
		return
	}
	flags, negation := t.cutNegation(flags)
	if switches := t.countShorthand(flags); switches > 0 {
		add(flags[:switches], "")
		for i := switches; i < len(flags); i++ {
			add(flags[i:i+1], "")
		}
		return
	}
	add(flags, cmp.Or(negation, n.inverse))
}

// impliesValue reports whether a hand-made description shows a value that the flag's notation leaves out.
func (t *table) impliesValue(n *notes) bool {
	if n.required && (t.rules == &getopt || !t.rules.framework) {
		return true // A switch that must be given would say nothing.
	}
	if t.rules.framework || n.typeTag == "boolean" {
		return false
	}
	if t.valued*8 > t.longs+t.words {
		return startsWithAny(n.description, "number of ", "path to ")
	}
	return n.typeTag != "" || n.suggestsValue() ||
		containsAny(n.description, "this many", "this string", "this file", "this pattern", "the given ", "the specified ", "file(s)", "(<")
}

// isCommandLine reports whether an entry shows several flags used together, as in "-r -s OFFSET".
func isCommandLine(e *entry) bool {
	if len(e.flags) < 2 || e.flags[1].separator != ' ' {
		return false
	}
	a, b := e.flags[0], e.flags[1]
	if e.described() {
		return isShort(a.name) && isShort(b.name) && a.value == "" && b.value != ""
	}
	return len(e.flags) > 2 && a.join == spec.JoinEquals && isLiteral(a.value)
}

// areSiblings reports whether slashes part different flags of one style, which share the last one's value.
func (t *table) areSiblings(flags []flag) bool {
	return len(flags) > 1 && !t.rules.framework && !slices.ContainsFunc(flags[1:], func(f flag) bool {
		return f.separator != '/' || isLong(f.name) != isLong(flags[0].name) || isShort(f.name) != isShort(flags[0].name) ||
			startsWithAny(f.name, "--no", "-no")
	})
}

// isFlagList reports whether a line lists different flags, not the spellings of one.
func isFlagList(e *entry, flags []flag) bool {
	if len(flags) < 2 {
		return false
	}
	if isDigit(flags[0].name[1]) && isDigit(flags[1].name[1]) || len(flags) > 2 && flags[1].separator == '/' && flags[2].separator == '/' {
		return true
	}
	return !e.described() && !slices.ContainsFunc(flags[1:], func(f flag) bool { return f.separator != ' ' }) &&
		isLong(flags[0].name) == isLong(flags[len(flags)-1].name)
}

// cutNegation takes the "off" spellings out of "--x, --no-x" and "--on / --off".
func (t *table) cutNegation(flags []flag) ([]flag, string) {
	for i, f := range flags {
		if f.separator == '/' && t.rules == &click {
			off := newOption(flags[i:], t.rules)
			return flags[:i], mainName(&off)
		}
		stem, negative := cutAny(strings.TrimLeft(f.name, "-"), "no-", "no")
		if negative && slices.ContainsFunc(flags, func(on flag) bool { return len(on.name) > 2 && strings.TrimLeft(on.name, "-") == stem }) {
			return slices.Delete(flags, i, i+1), f.name
		}
	}
	return flags, ""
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
