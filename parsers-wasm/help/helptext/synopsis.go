package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// term is a flag or an operand in a usage form.
type term struct {
	// flag has no name in an operand, whose notation is then its value.
	flag
	// bracketed is set where the term may be left out.
	bracketed bool
	// loose is set on a flag outside any group, where the next word may be an operand, not its value.
	loose bool
	// synonym is set on a flag that is offered instead of the one before it.
	synonym bool
}

// synopsis holds the terms of each usage form.
type synopsis [][]term

const maxNesting = 8

func readSynopsis(p *page) synopsis {
	forms := make(synopsis, len(p.usage))
	for i, form := range p.usage {
		w := wordAt(form, 0)
		// The subcommands that lead to this page are not operands.
		for following := wordAt(form, w.next); isPathWord(form, following); following = wordAt(form, w.next) {
			w = following
		}
		forms[i] = appendTerms(nil, form[w.next:], 0, false)
	}
	return forms
}

func isPathWord(form string, w word) bool {
	return isCommandName(w.text) && !isValueName(w.text) && w.text != "command" && (w.next < len(form) || !isOperandName(w.text))
}

func isOperandName(s string) bool { return containsAny(s, "file", "name", "dir", "path") }

// appendTerms adds the terms of one bracket group.
func appendTerms(terms []term, group string, depth int, bracketed bool) []term {
	// waiting is the first of the flags that the next word would be the value of.
	waiting, alternative := -1, false
	for start := skipSpace(group, 0); start < len(group); {
		w := wordAt(group, start)
		start = w.next
		text, repeat := cutDots(strings.TrimSuffix(w.text, "*"))
		first := len(terms)
		switch {
		case text == "|":
			waiting, alternative = -1, true
			continue
		case text == "..." || text == "[...]":
			first, repeat = max(0, first-1), true
		case text == "" || text == "--" || text == "[--]" || text == "-":
		case text == "<" || text == ">" || text == "#":
			return terms
		case startsFlag(text):
			terms, waiting = appendFlags(terms, text, term{bracketed: bracketed, loose: depth == 0, synonym: alternative}), first
		case waiting >= 0 && takesWord(&terms[len(terms)-1], text):
			for i := waiting; i < len(terms); i++ {
				terms[i].value, terms[i].join = text, spec.JoinSeparate
			}
			first, waiting = waiting, -1
		case depth < maxNesting && isGroup(text):
			terms, waiting = appendTerms(terms, text[1:len(text)-1], depth+1, bracketed || text[0] == '['), -1
			if text[0] != '[' && len(terms) > first && !slices.ContainsFunc(terms[first:], func(t term) bool { return t.value != "" }) {
				waiting = first // As in "{-p | --profile} file".
			}
		case !alternative:
			terms, waiting = append(terms, term{flag: flag{value: text}, bracketed: bracketed}), -1
		}
		for i := first; repeat && i < len(terms); i++ {
			terms[i].repeat = true
		}
		alternative = false
	}
	return terms
}

func appendFlags(terms []term, text string, t term) []term {
	for range maxSpellings {
		t.flag, text = readFlag(text)
		if t.join == spec.JoinAttached && !isOpener(at(t.value, 0)) {
			t.value, t.join = "", spec.JoinUnknown
		}
		terms = append(terms, t)
		if len(text) <= 1 {
			break
		}
		text, t.synonym = text[1:], true
	}
	return terms
}

// takesWord reports whether the word after a flag is its value.
func takesWord(t *term, text string) bool {
	if t.value != "" || isGroup(text) && strings.Contains(text, "-") && startsFlag(strings.TrimLeft(text, "[({ ")) {
		return false
	}
	return !t.loose || !isWrapped(text, '[')
}

func isGroup(text string) bool {
	return isWrapped(text, '[') || (isWrapped(text, '(') || isWrapped(text, '{')) && strings.Contains(text, " ") ||
		(isWrapped(text, '(') || isWrapped(text, '{')) && startsFlag(text[1:])
}

// addSynopsis adds the flags that only the usage shows, and the values that only it shows.
func (t *table) addSynopsis(forms synopsis) {
	listed := len(t.options)
	if listed == 0 {
		for _, form := range forms {
			for _, term := range form {
				if isWord(term.name) && term.name != "" && !looksBundled(&term.flag) {
					t.words++
				}
			}
		}
	}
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
			t.addTerm(flags, loose, listed)
		}
	}
}

// areSynonyms reports whether the terms start with "-v | --version": a short and a long spelling that the list lacks.
func (t *table) areSynonyms(terms []term) bool {
	a, b := terms[0], terms[1]
	if !b.synonym || t.has(a.name) || t.has(b.name) || b.isNotation() || a.value != b.value && a.value != "" {
		return false
	}
	if isLong(a.name) {
		a, b = b, a
	}
	return isShort(a.name) && isLong(b.name) && (a.name[1]|0x20 == b.name[2] || !terms[0].synonym && (len(terms) == 2 || !terms[2].synonym) && isLetter(a.name[1]) && strings.IndexByte(b.name, a.name[1]|0x20) > 0)
}

func (t *table) has(name string) bool {
	_, known := t.index[name]
	return known
}

func (t *table) addTerm(flags []flag, loose bool, listed int) {
	f := &flags[0]
	if i, known := t.index[f.name]; known {
		o := &t.options[i]
		o.Repeat = o.Repeat || f.repeat && o.Value != spec.NoValue && !o.Variadic && t.rules != &argparse
		if o.Value == spec.NoValue && f.value != "" && !t.rules.framework && (f.join == spec.JoinEquals || !loose && i < listed && !t.showsValues) {
			valued := newOption(flags, t.rules)
			valued.Names, valued.Description, valued.Negation = o.Names, o.Description, o.Negation
			*o = valued
		}
		return
	}
	if t.negates(f.name) || isOptionsWord(strings.TrimLeft(f.name, "-")) && !isLong(f.name) {
		return
	}
	if isWord(f.name) && (f.value == "" || f.optional && f.join == spec.JoinAttached || loose) && !t.usesWords() && consistsOf(f.name[1:], isBundleByte) {
		for i := 1; i < len(f.name); i++ {
			if name := "-" + f.name[i:i+1]; !t.has(name) && !t.rules.exactChoices {
				t.add(spec.Option{Names: []string{name}, Value: spec.NoValue})
			}
		}
		return
	}
	if isWord(f.name) && f.value == "" && isUpper(f.name[1]) && len(f.name) > 4 && consistsOf(f.name[2:], isLower) {
		*f = flag{name: f.name[:2], value: f.name[2:], join: spec.JoinAttached} // As in "-Olevel".
	}
	o := newOption(flags, t.rules)
	o.Leading = true
	t.add(o)
}

func isBundleByte(c byte) bool { return isAlnum(c) || c == '?' || c == '@' }

// negates reports whether name is the negation of a known option, and records it there if need be.
func (t *table) negates(name string) bool {
	stem, negative := cutAny(name, "--no-", "--no")
	i, known := t.index["--"+stem]
	return negative && known && t.options[i].Negation == name
}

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
			if isOptionsWord(name) || name == "expression" {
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
