package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// addSynopsis adds the flags that only the usage shows, and the values that only it shows.
func (t *table) addSynopsis(forms synopsis) {
	if len(t.options) == 0 {
		for _, form := range forms {
			for _, term := range form {
				if isWord(term.name) && term.name != "" && !looksBundled(&term.flag) {
					t.words++
				}
			}
		}
	}
	// Where the usage offers alternatives, no one flag is required.
	isAlternative := func(t term) bool { return t.loose && t.synonym }
	exact := t.rules.exactUsage && len(forms) == 1 && !slices.ContainsFunc(forms[0], isAlternative)
	for _, form := range forms {
		for i := 0; i < len(form); i++ {
			flags := []flag{form[i].flag}
			if form[i].name == "" || form[i].isNotation() {
				continue
			}
			loose := form[i].loose
			if i+1 < len(form) && t.areSynonyms(form[i:]) {
				i++
				flags = append(flags, form[i].flag)
			}
			t.addTerm(flags, loose)
			if k, known := t.index[flags[0].name]; known && loose && exact && t.options[k].Value == spec.RequiredValue {
				t.options[k].Required = true
			}
		}
	}
}

// areSynonyms reports whether the terms start with "-v | --version": a short and a long spelling that the list lacks.
func (t *table) areSynonyms(terms []term) bool {
	a := terms[0]
	b := terms[1]
	if !b.synonym || t.has(a.name) || t.has(b.name) || b.isNotation() || a.value != b.value && a.value != "" {
		return false
	}
	if isLong(a.name) {
		a, b = b, a
	}
	if !isShort(a.name) || !isLong(b.name) {
		return false
	}
	letter := a.name[1] | 0x20 // in lower case
	if letter == b.name[2] {
		return true
	}
	// A letter from inside the long name counts only where there is no third alternative.
	onlyPair := !terms[0].synonym && (len(terms) == 2 || !terms[2].synonym)
	return onlyPair && isLetter(a.name[1]) && strings.IndexByte(b.name, letter) > 0
}

func (t *table) addTerm(flags []flag, loose bool) {
	f := &flags[0]
	if i, known := t.index[f.name]; known {
		o := &t.options[i]
		o.Repeat = o.Repeat || f.repeat && o.Value != spec.NoValue && !o.Variadic && t.rules != &argparse
		usageMayAddValue := !t.rules.framework || t.rules.exactUsage
		showsValue := f.value != "" && (f.join == spec.JoinEquals || !loose)
		if o.Value == spec.NoValue && usageMayAddValue && showsValue {
			valued := newOption(flags, t.rules)
			valued.Names = o.Names
			valued.Description = o.Description
			valued.Negation = o.Negation
			valued.Repeat = valued.Repeat && t.rules != &argparse // Its "..." stands for a subcommand.
			*o = valued
		}
		return
	}
	if isOptionsWord(strings.TrimLeft(f.name, "-")) && (!isLong(f.name) || t.rules.untyped) {
		return
	}
	if isWord(f.name) && consistsOf(f.name[1:], t.takesList) {
		return // As in "[-xi list]".
	}
	if isWord(f.name) && len(f.name) == len("-wK") && t.takesOptionalValue(f.name[:2]) {
		return // A letter with its value.
	}
	needsNoValue := f.value == "" || f.optional && f.join == spec.JoinAttached || loose
	if isWord(f.name) && needsNoValue && !t.usesWords() && consistsOf(f.name[1:], isBundleByte) {
		// A bundle of switches, as in "[-abc]".
		for i := 1; i < len(f.name); i++ {
			if name := "-" + f.name[i:i+1]; !t.has(name) && !t.rules.exactChoices {
				t.add(spec.Option{Names: []string{name}, Value: spec.NoValue})
			}
		}
		return
	}
	o := newOption(flags, t.rules)
	o.Leading = true
	if isLong(f.name) && f.join == spec.JoinEquals {
		t.equals++
	}
	t.add(o)
}

func (t *table) takesList(letter byte) bool {
	i, known := t.index["-"+string(rune(letter))]
	return known && t.options[i].Variadic
}

func (t *table) takesOptionalValue(name string) bool {
	i, known := t.index[name]
	return known && t.options[i].Value == spec.OptionalValue
}

func isBundleByte(c byte) bool { return isAlnum(c) || c == '?' || c == '@' }

// looksBundled reports whether a word behind one dash reads as a run of letters, not as a name.
func looksBundled(f *flag) bool {
	letters := f.name[1:]
	if f.value != "" && !f.optional || strings.ContainsAny(letters, "-_") {
		return false
	}
	return !consistsOf(letters, isLower) || !strings.ContainsAny(letters, "aeiou") || slices.IsSorted([]byte(letters))
}

// operandsFirst reports whether the flags form an expression that must follow the operands.
// Only then does Leading, which marks the flags that the usage shows before them, mean anything.
func (t *table) operandsFirst(forms synopsis) bool {
	first := false
	if len(forms) > 0 && t.usesWords() && t.rules != &goFlag {
		operands := 0
		for _, term := range forms[0] {
			if term.name != "" {
				continue
			}
			name := strings.ToLower(strings.Trim(term.value, "<>"))
			if isOptionsWord(name) && operands == 0 {
				continue
			}
			if isOptionsWord(name) && !isOptionsTerm(forms[0][0]) || isExpression(name) {
				first = operands > 0
				break
			}
			operands++
		}
	}
	for i := range t.options {
		t.options[i].Leading = t.options[i].Leading && first
	}
	return first
}
