package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// table collects options, and keeps each spelling in one of them.
type table struct {
	rules   *format
	options []spec.Option
	index   map[string]int
	// uses counts the entries that show each long spelling.
	uses map[string]int
	// longs and words count the spellings of each style; equals, the long ones shown with "=".
	longs, words, equals int
	// showsValues is set where the list of options names any values.
	showsValues bool
}

func buildTable(p *page, rules *format) *table {
	t := &table{
		rules:   rules,
		options: make([]spec.Option, 0, len(p.entries)),
		index:   make(map[string]int, 2*len(p.entries)),
		uses:    make(map[string]int, len(p.entries)),
	}
	for i := range p.entries {
		t.count(p.entries[i].flags)
	}
	for i := range p.entries {
		e := &p.entries[i]
		// Spellings on lines of their own share the description below the last of them.
		described := e
		for j := i + 1; j < min(i+4, len(p.entries)) && !described.described() && described.stacked; j++ {
			described = &p.entries[j]
		}
		if described.inline != "" {
			described = e
		}
		t.addEntry(e, described)
	}
	return t
}

func (t *table) count(flags []flag) {
	for _, f := range flags {
		t.showsValues = t.showsValues || f.value != ""
		switch {
		case isLong(f.name):
			t.longs++
			t.uses[f.name]++
			if f.join == spec.JoinEquals {
				t.equals++
			}
		case isWord(f.name):
			t.words++
		}
	}
}

// usesWords reports whether the page's flags are mostly words behind one dash.
func (t *table) usesWords() bool { return t.words > 1 && t.words*2 > t.longs }

func (t *table) addEntry(e, described *entry) {
	flags := slices.DeleteFunc(slices.Clone(e.flags), func(f flag) bool { return f.isNotation() })
	if len(flags) == 0 {
		return
	}
	n := readNotes(described, flags[0].value != "" || flags[len(flags)-1].value != "")
	add := func(flags []flag, negation string) {
		o := newOption(flags, t.rules)
		o.Inherited = e.inherited
		if negation != "" {
			o.Negation = negation
		}
		describe(&o, &n, t.rules)
		t.add(o)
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
	if shorts, literal := t.splitShorthand(flags); shorts > 0 {
		add(flags[:shorts], "")
		t.addLiteral(literal)
		return
	}
	add(flags, negation)
}

// isFlagList reports whether a line lists different flags, not the spellings of one.
func isFlagList(e *entry, flags []flag) bool {
	if len(flags) < 2 {
		return false
	}
	if isDigit(flags[0].name[1]) && isDigit(flags[1].name[1]) {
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

// splitShorthand finds "-p, --style=slash", where a switch stands for one value of a flag listed elsewhere.
// It returns the number of spellings that the switch has, and the flags with the literal value.
func (t *table) splitShorthand(flags []flag) (int, []flag) {
	i := slices.IndexFunc(flags, func(f flag) bool { return f.value != "" })
	if i < 1 || t.rules.defaultValues {
		return 0, nil
	}
	f := flags[i]
	if f.join != spec.JoinEquals || f.optional || t.uses[f.name] < 2 || !isLiteral(f.value) || flags[i-1].name == f.name {
		return 0, nil
	}
	return i, flags[i:]
}

func isLiteral(value string) bool { return consistsOf(value, isNameByte) && !isCaps(value) }

// addLiteral records the values of "--check=quiet, --check=silent" as choices.
func (t *table) addLiteral(flags []flag) {
	for _, f := range flags {
		if i, known := t.index[f.name]; known && isLiteral(f.value) && len(t.options[i].Choices) < maxSpellings {
			if o := &t.options[i]; isLiteral(o.Placeholder) {
				o.Choices, o.Placeholder = append(o.Choices, o.Placeholder, f.value), ""
			} else if o.Placeholder == "" {
				o.Choices = append(o.Choices, f.value)
			}
		}
	}
}

// add files an option, merging it with an earlier entry for the same flag.
func (t *table) add(o spec.Option) {
	i, known := t.index[mainName(&o)]
	if known {
		merge(&t.options[i], &o)
	} else {
		i = len(t.options)
	}
	o.Names = slices.DeleteFunc(o.Names, func(name string) bool {
		_, taken := t.index[name]
		return taken
	})
	if len(o.Names) == 0 {
		return
	}
	if known {
		// The new spellings may mean something narrower, so they stay apart.
		i = len(t.options)
	}
	for _, name := range o.Names {
		t.index[name] = i
	}
	t.options = append(t.options, o)
}

// merge adds a second entry to the first. A flag listed with and without a value has an optional one.
func merge(first, second *spec.Option) {
	if first.Description == "" {
		first.Description = second.Description
	}
	if first.Value == second.Value || mainName(first) != mainName(second) {
		return
	}
	if first.Value == spec.NoValue {
		if mainName(first) == "--help" {
			return
		}
		description := first.Description
		first.Argument, first.Join = second.Argument, second.Join
		first.Description = description
	}
	first.Value = spec.OptionalValue
}

// finish settles what depends on the whole page, and returns the options.
func (t *table) finish() []spec.Option {
	join := t.rules.join
	if !t.rules.framework {
		if t.usesWords() {
			join = spec.JoinSeparate
		} else if t.equals > 0 {
			join = spec.JoinEither
		}
	}
	for i := range t.options {
		o := &t.options[i]
		o.Repeat = o.Repeat || isCumulative(o)
		if o.Value == spec.NoValue || o.Join != spec.JoinUnknown {
			continue
		}
		if o.Join = join; o.Value == spec.OptionalValue && join == spec.JoinSeparate {
			o.Join = spec.JoinEquals
		}
	}
	return t.options
}
