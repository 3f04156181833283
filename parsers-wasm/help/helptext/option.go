package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// newOption makes one option of spellings that mean the same.
func newOption(flags []flag, rules *format) spec.Option {
	o := spec.Option{Value: spec.NoValue, Names: make([]string, 0, len(flags))}
	var valued *flag
	for i := range flags {
		f := &flags[i]
		if !slices.Contains(o.Names, f.name) {
			o.Names = append(o.Names, f.name)
		}
		if f.negation != "" && o.Negation == "" {
			o.Negation = f.negation
		}
		if f.repeat && f.value == "" && rules == &git {
			// Dots stand for a value that has no name.
			f.repeat = false
			f.value = "VALUE"
			f.join = spec.JoinSeparate
		}
		o.Repeat = o.Repeat || f.repeat
		if f.value != "" && (valued == nil || isLong(f.name) && !isLong(valued.name)) {
			valued = f
		}
	}
	if valued == nil {
		return o
	}
	f := *valued
	isBareSpelling := func(other flag) bool { return other.name == f.name && other.value == "" }
	if !rules.listsOnce && slices.ContainsFunc(flags, isBareSpelling) {
		f.optional = true
	}
	readValue(&o, &f, rules)
	if o.Value != spec.NoValue {
		o.Join = joinOf(&f, flags, rules)
	}
	return o
}

// joinOf says how the value is joined, or JoinUnknown if that is left to the page as a whole.
func joinOf(f *flag, spellings []flag, rules *format) spec.Join {
	hasLong := slices.ContainsFunc(spellings, func(f flag) bool { return isLong(f.name) })
	switch {
	case f.join == spec.JoinSeparate && f.optional && !rules.framework:
		return spec.JoinSeparate
	case f.join == spec.JoinEquals:
		return spec.JoinEquals
	case f.join == spec.JoinSeparate || hasLong:
		return spec.JoinUnknown
	case f.optional || !rules.framework || !isShort(f.name):
		return spec.JoinAttached
	}
	return spec.JoinUnknown
}

// describe adds what the description says to an option.
func describe(o *spec.Option, n *notes, rules *format) {
	if rules.tagged && o.Value == spec.NoValue {
		applyTypeTag(o, n)
	}
	if rules.untyped {
		o.Value = guessArity(n)
	}
	o.Required = n.required
	o.Repeat = o.Repeat || n.repeat && !o.Variadic
	n.apply(&o.Argument, rules)
	for _, alias := range n.aliases {
		if rules == &clap && isAlnum(alias[0]) {
			alias = withDashes(alias) // Early versions leave them out.
		}
		if startsFlag(alias) && !slices.Contains(o.Names, alias) && len(o.Names) < maxSpellings {
			o.Names = append(o.Names, alias)
		}
	}
	if o.Value == spec.NoValue {
		settleSwitch(o, rules)
	}
}

// settleSwitch drops what only a value can have, and gives a switch that is on by default its negation.
func settleSwitch(o *spec.Option, rules *format) {
	o.Choices = nil
	o.Exhaustive = false
	// Of a pair such as "--vent / --no-vent", the default is given by name.
	if !strings.EqualFold(o.Default, "true") && (o.Negation == "" || "--"+o.Default != mainName(o)) {
		o.Default = ""
		return
	}
	o.Default = "true"
	switch name := mainName(o); {
	case o.Negation != "":
	case rules.equalsFalse:
		o.Negation = name + "=false"
	case rules.tagged && isLong(name) && !startsWith(name, "--no-"):
		o.Negation = "--no-" + name[2:]
	}
}

// applyTypeTag decides a value's kind from its tag or, where the author gave no type, from other hints.
func applyTypeTag(o *spec.Option, n *notes) {
	switch n.typeTag {
	case "boolean":
	case "count":
		o.Repeat = true
	case "number":
		o.Value = spec.RequiredValue
		o.Type = spec.Number
	case "array":
		o.Value = spec.RequiredValue
		o.Repeat = true
		o.Greedy = true
	case "string":
		o.Value = spec.RequiredValue
	default:
		switch {
		case n.suggestsValue() || startsWithAny(n.description, "a ", "an ", "the "):
			o.Value = spec.RequiredValue
		case n.defaultValue == "" && !startsWith(mainName(o), "--no-"):
			// The library takes an untyped flag with a value or without.
			o.Value = spec.OptionalValue
			o.Greedy = true
		}
	}
}

// mainName is the spelling that a caller will use.
func mainName(o *spec.Option) string {
	if i := slices.IndexFunc(o.Names, isLong); i >= 0 {
		return o.Names[i]
	}
	return o.Names[0]
}

// isCumulative reports whether an option's name says that each use adds to the last.
func isCumulative(o *spec.Option) bool {
	if o.Value != spec.RequiredValue || o.Variadic || o.Count > 0 || o.Exhaustive || o.Type != spec.Text {
		return false
	}
	if isPair(o.Placeholder) {
		return true
	}
	switch strings.TrimLeft(mainName(o), "-") {
	case "exclude", "include", "exclude-dir", "include-dir", "exclude-from", "include-from",
		"define", "regexp", "expression":
		return !containsAny(o.Description, "omma", "list of")
	case "header":
		return containsAny(strings.ToLower(o.Description+o.Placeholder), "http", "request", "header(s)", "custom", ":")
	}
	return false
}

// isPair reports whether a placeholder names one setting of many, as "KEY=VALUE" does.
func isPair(placeholder string) bool {
	key, value, found := strings.Cut(placeholder, "=")
	if !found {
		key, value, _ = strings.Cut(placeholder, ":")
		found = startsWithAny(key, "key", "name") && startsWith(value, "val")
	}
	return found && consistsOf(strings.Trim(key, "<>["), isLetter) && consistsOf(strings.Trim(value, "<>]"), isLetter)
}

func withDashes(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}
