package helptext

import (
	"slices"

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
	// valued counts the spellings shown with a value.
	valued int
	// bracketed counts those whose value is a separate word in square brackets.
	bracketed int
	// optionalEquals counts those shown as "--name[=VALUE]".
	optionalEquals int
}

func buildTable(p *page, rules *format) *table {
	t := &table{
		rules:   rules,
		options: make([]spec.Option, 0, len(p.entries)),
		index:   make(map[string]int, 2*len(p.entries)),
		uses:    make(map[string]int, len(p.entries)),
	}
	for i := range p.entries {
		if !rules.framework {
			p.entries[i].splitQuotedValue()
		}
		t.count(p.entries[i].flags)
	}
	for i := range p.entries {
		e := &p.entries[i]
		// Spellings on lines of their own share the description below the last of them.
		described := e
		for j := i + 1; j < min(i+4, len(p.entries)) && described.awaitsDescription(); j++ {
			described = &p.entries[j]
		}
		if described.inline != "" && !e.continued {
			described = e
		}
		t.addEntry(e, described)
	}
	return t
}

func (t *table) count(flags []flag) {
	for _, f := range flags {
		if f.value != "" {
			t.valued++
		}
		if f.join == spec.JoinSeparate && isWrapped(f.value, '[') {
			t.bracketed++
		}
		switch {
		case isLong(f.name):
			t.longs++
			t.uses[f.name]++
			if f.join == spec.JoinEquals {
				t.equals++
			}
			if f.join == spec.JoinEquals && f.optional {
				t.optionalEquals++
			}
		case isWord(f.name):
			t.words++
		}
	}
}

// usesWords reports whether the page's flags are mostly words behind one dash.
func (t *table) usesWords() bool { return t.words > 1 && t.words*2 > t.longs }

// bracketsAll reports whether a hand-made page writes every value in square brackets, which then mark none as optional.
func (t *table) bracketsAll() bool {
	const enough = 5
	return !t.rules.framework && t.bracketed >= enough && t.bracketed == t.valued
}

// add files an option, merging it with an earlier entry for the same flag.
func (t *table) add(o spec.Option) {
	if i, known := t.index[mainName(&o)]; known {
		t.merge(&t.options[i], &o)
	}
	// New spellings of a known flag may mean something narrower, so they stay apart.
	if slices.ContainsFunc(o.Names, t.isUnusable) {
		o.Names = slices.DeleteFunc(slices.Clone(o.Names), t.isUnusable)
	}
	if len(o.Names) == 0 || len(t.options) == spec.MaxOptions {
		return
	}
	if !isSpelling(o.Negation) {
		o.Negation = ""
	}
	for _, name := range o.Names {
		t.index[name] = len(t.options)
	}
	t.options = append(t.options, o)
}

func (t *table) has(name string) bool {
	_, known := t.index[name]
	return known
}

// isUnusable reports whether a name belongs to another option, or cannot be passed as a flag.
func (t *table) isUnusable(name string) bool { return t.has(name) || !isSpelling(name) }

// merge adds a second entry to the first. A flag listed with and without a value has an optional one.
func (t *table) merge(first, second *spec.Option) {
	if first.Description == "" {
		first.Description = second.Description
	}
	if isLiteral(second.Placeholder) && second.Placeholder != first.Placeholder && isLong(mainName(first)) {
		// Entries such as "--format=xz" and "--format=gzip" each show one choice.
		if isLiteral(first.Placeholder) {
			first.Choices = []string{first.Placeholder}
			first.Placeholder = ""
		}
		if first.Placeholder == "" && len(first.Choices) > 0 && len(first.Choices) < maxSpellings {
			first.Choices = append(slices.Clip(first.Choices), second.Placeholder)
			first.Exhaustive = false
		}
	}
	if first.Value == second.Value || mainName(first) != mainName(second) {
		return
	}
	if first.Value == spec.NoValue {
		if mainName(first) == "--help" {
			return
		}
		description := first.Description
		first.Argument = second.Argument
		first.Join = second.Join
		first.Value = second.Value
		first.Description = description
	}
	if !t.rules.listsOnce {
		first.Value = spec.OptionalValue
	}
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
	equalsOnly := join != spec.JoinEither || t.neverSeparates() || t.rules.exactEquals
	for i := range t.options {
		o := &t.options[i]
		if t.endsInValuedFlag(o) {
			o.Value = spec.RequiredValue
		}
		o.Repeat = o.Repeat || isCumulative(o)
		switch name := mainName(o); {
		case o.Value == spec.NoValue:
		case o.Join == spec.JoinEquals && isLong(name) && !equalsOnly:
			o.Join = spec.JoinEither
		case o.Join != spec.JoinUnknown:
		case o.Greedy && t.optionalEquals > 0 && (t.rules == &getopt || !t.rules.framework):
			o.Join = spec.JoinSeparate // The page writes "[=VALUE]" where it means that.
		case isWord(name) && join == spec.JoinEither:
			o.Join = spec.JoinSeparate
		case isLong(name) && o.Value == spec.OptionalValue && join == spec.JoinSeparate:
			o.Join = spec.JoinEquals
		default:
			o.Join = join
		}
	}
	return t.options
}

// endsInValuedFlag reports whether a bare word with no description is a kind of another flag,
// and so takes a value as that does: "-claytype" beside "-type TYPE".
func (t *table) endsInValuedFlag(o *spec.Option) bool {
	name := o.Names[0]
	if o.Value != spec.NoValue || o.Description != "" || t.rules.framework || !isWord(name) || startsWith(name, "-no") {
		return false
	}
	const shortest = 4
	for i := shortest; i <= len(name)-shortest; i++ {
		if k, known := t.index["-"+name[i:]]; known && t.options[k].Value == spec.RequiredValue {
			return true
		}
	}
	return false
}

// neverSeparates reports whether a long page shows every value after "=", and none for a short flag.
// Such programs seldom use getopt, and do not take the next word.
func (t *table) neverSeparates() bool {
	const enough = 12
	return t.rules == &getopt && t.equals >= enough && !slices.ContainsFunc(t.options, func(o spec.Option) bool {
		return o.Value == spec.RequiredValue && (o.Join != spec.JoinEquals || slices.ContainsFunc(o.Names, isShort))
	})
}

// awaitsDescription reports whether the entry leaves its description to the next one.
func (e *entry) awaitsDescription() bool {
	return !e.described() && (e.stacked || e.continued)
}
