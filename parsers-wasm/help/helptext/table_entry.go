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
	if t.bracketsAll() {
		requireBracketed(flags)
	}
	add := func(spellings []flag) { t.addOption(e, &n, spellings, "") }
	addEach := func(flags []flag) {
		for i := range flags {
			add(flags[i : i+1])
		}
	}
	switch {
	case t.startsWithBundle(flags):
		for _, letter := range flags[0].name[1:] {
			add([]flag{{name: "-" + string(letter)}})
		}
		addEach(flags[1:])
	case t.arePairs(flags):
		flags[2].takeValueOf(flags[3])
		add([]flag{flags[0], flags[2]})
		add([]flag{flags[1], flags[3]})
	case t.areSiblings(flags) || !t.rules.listsOnce && areNumbered(flags):
		for i := range flags {
			if flags[i].value == "" {
				flags[i].takeValueOf(flags[len(flags)-1])
			}
		}
		addEach(flags)
	case isFlagList(e, flags):
		requireBracketed(flags) // With no room for a description, brackets hold a set of letters.
		addEach(flags)
	default:
		flags, negation := t.cutNegation(t.shorthandFirst(flags))
		if switches := t.countShorthand(flags); switches > 0 {
			add(flags[:switches])
			addEach(flags[switches:])
		} else {
			t.addOption(e, &n, flags, cmp.Or(negation, n.inverse))
		}
	}
}

// addOption adds one option of an entry, and its negation unless that is empty.
func (t *table) addOption(e *entry, n *notes, spellings []flag, negation string) {
	first := &spellings[0]
	echoesName := !t.rules.framework && first.value == first.name[1:]
	if echoesName && startsWithAny(n.description, "do not ", "don't ") {
		first.value = "" // The name only stands where a value would.
	}
	o := newOption(spellings, t.rules)
	o.Inherited = e.inherited
	if negation != "" {
		o.Negation = negation
	}
	if o.Value == spec.NoValue && (e.takesValue || t.impliesValue(mainName(&o), n)) {
		o.Value = spec.RequiredValue
	}
	if !t.rules.framework && saysListFollows(n.description) {
		o.Value = spec.RequiredValue
		o.Variadic = true
	}
	describe(&o, n, t.rules)
	t.add(o)
	if negation != "" {
		t.addOpposite(negation, &o)
	}
}

func (f *flag) takeValueOf(other flag) {
	f.value = other.value
	f.join = other.join
	f.optional = other.optional
}

// requireBracketed reads the square brackets around each value as angles.
func requireBracketed(flags []flag) {
	for i := range flags {
		if f := &flags[i]; isWrapped(f.value, '[') {
			f.value = "<" + f.value[1:len(f.value)-1] + ">"
		}
	}
}

// isCommandLine reports whether an entry shows several flags used together, as in "-r -s OFFSET".
func isCommandLine(e *entry) bool {
	if len(e.flags) < 2 || e.flags[1].separator != ' ' {
		return false
	}
	a := e.flags[0]
	b := e.flags[1]
	if e.described() {
		return isShort(a.name) && isShort(b.name) && a.value == "" && b.value != ""
	}
	return len(e.flags) > 2 && a.join == spec.JoinEquals && isLiteral(a.value)
}

// areSiblings reports whether slashes part different flags of one style, which share the last one's value.
func (t *table) areSiblings(flags []flag) bool {
	if len(flags) < 2 || t.rules.framework {
		return false
	}
	first := flags[0].name
	for _, f := range flags[1:] {
		sameStyle := isLong(f.name) == isLong(first) && isShort(f.name) == isShort(first)
		if f.separator != '/' || !sameStyle || startsWithAny(f.name, "--no", "-no") {
			return false
		}
	}
	return true
}

// startsWithBundle reports whether a line lists a run of switches and then letters with values: "-aeX or -o name".
func (t *table) startsWithBundle(flags []flag) bool {
	first := &flags[0]
	if t.rules.framework || t.usesWords() || len(flags) < 2 || !isWord(first.name) || first.value != "" {
		return false
	}
	letters := first.name[1:]
	return consistsOf(letters, isLetter) && isLower(letters[0]) && isUpper(lastByte(letters)) &&
		!slices.ContainsFunc(flags[1:], func(f flag) bool { return !isShort(f.name) || f.value == "" })
}

// arePairs reports whether a line holds two flags with two spellings each: "-a/b, --add/--burn".
func (t *table) arePairs(flags []flag) bool {
	return len(flags) == 4 && t.rules != &click && flags[1].separator == '/' && flags[3].separator == '/' &&
		isShort(flags[0].name) && isShort(flags[1].name) && isLong(flags[2].name) && isLong(flags[3].name)
}

// areNumbered reports whether the first long flags of a line differ only in their numbers, as "--cone6, --cone10" do.
func areNumbered(flags []flag) bool {
	if len(flags) < 2 || !isLong(flags[0].name) {
		return false
	}
	const digits = "0123456789"
	a := flags[0].name
	b := flags[1].name
	bothNumbered := isDigit(lastByte(a)) && isDigit(lastByte(b))
	return bothNumbered && a != b && strings.TrimRight(a, digits) == strings.TrimRight(b, digits)
}

// isFlagList reports whether a line lists different flags, not the spellings of one.
func isFlagList(e *entry, flags []flag) bool {
	if len(flags) < 2 {
		return false
	}
	digits := isDigit(flags[0].name[1]) && isDigit(flags[1].name[1])
	slashed := len(flags) > 2 && flags[1].separator == '/' && flags[2].separator == '/'
	if digits || slashed {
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
		isPositive := func(on flag) bool { return len(on.name) > 2 && strings.TrimLeft(on.name, "-") == stem }
		if negative && slices.ContainsFunc(flags, isPositive) {
			return slices.Delete(flags, i, i+1), f.name
		}
	}
	return flags, ""
}
