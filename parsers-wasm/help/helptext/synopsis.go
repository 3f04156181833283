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
	usage := p.usage
	if p.splitUsage {
		usage = p.ownForms
	}
	var forms synopsis
	for _, form := range usage {
		_, rest := cutPath(form)
		forms = append(forms, appendTerms(nil, rest, 0, false))
	}
	for _, group := range p.flagGroups {
		forms = append(forms, appendTerms(nil, group, 0, false))
	}
	return forms
}

// cutPath returns the subcommands that follow the program's name in a usage form, and the rest of the form.
func cutPath(form string) (path []string, rest string) {
	rest = form[wordAt(form, 0).next:]
	for {
		w := wordAt(rest, 0)
		following := rest[w.next:]
		namesValue := isValueName(w.text) || containsAny(w.text, "file", "dir", "path")
		isOperand := namesValue && !startsWithAny(following, "[opt", "[flag", "[<opt", "[-")
		if !isCommandName(w.text) || isCommandWord(w.text) || isOperand || startsWith(following, "...") {
			return path, rest
		}
		path = append(path, w.text)
		rest = following
	}
}

// appendTerms adds the terms of one bracket group.
func appendTerms(terms []term, group string, depth int, bracketed bool) []term {
	// waiting is the first of the flags that the next word would be the value of.
	waiting := -1
	alternative := false
	// Inside brackets, the words after a flag are all its values.
	inValues := false
	for start := skipSpace(group, 0); start < len(group); {
		w := wordAt(group, start)
		start = w.next
		w.text = firstAlternative(strings.TrimPrefix(w.text, "+|"))
		text, repeat := cutDots(strings.TrimSuffix(w.text, "*"))
		first := len(terms)
		switch {
		case text == "|":
			waiting = -1
			alternative = true
			inValues = false
			continue
		case text == "..." || text == "[...]":
			first = max(0, first-1)
			repeat = true
		case text == "" || text == "--" || text == "[--]" || text == "-":
		case text == "<" || text == ">" || text == "#" || text == "||":
			return terms
		case depth > 0 && len(text) == 2 && text[0] == '+' && start < len(group):
			return terms // A flag with a plus sign, which the model cannot hold, and its value.
		case depth > 0 && isMarkedBundle(text):
			for i := 1; i < len(text); i++ {
				terms = append(terms, term{flag: flag{name: "-" + text[i:i+1]}, bracketed: true})
			}
		case startsFlag(text):
			terms = appendFlags(terms, text, term{bracketed: bracketed, loose: depth == 0, synonym: alternative})
			waiting = first
			if lastByte(text) == '|' {
				waiting = -1
			}
			inValues = inValues || depth > 0 && strings.Contains(text, "=<")
		case waiting >= 0 && takesWord(&terms[len(terms)-1], text):
			for i := waiting; i < len(terms); i++ {
				terms[i].value = text
				terms[i].join = spec.JoinSeparate
			}
			first = waiting
			waiting = -1
			inValues = depth > 0
		case inValues && !strings.Contains(text, "-"):
			continue
		case isPhrase(text) && !startsWith(text, "[+"):
			terms = append(terms, term{flag: flag{value: text[1 : len(text)-1]}, bracketed: bracketed || text[0] == '['})
		case depth < maxNesting && isGroup(text):
			terms = appendTerms(terms, text[1:len(text)-1], depth+1, bracketed || text[0] == '[')
			waiting = -1
			required := text[0] != '[' && text[0] != '<'
			if required && len(terms) > first && !slices.ContainsFunc(terms[first:], term.hasValue) {
				waiting = first // As in "{-p | --profile} file".
			}
		case !alternative:
			terms = append(terms, term{flag: flag{value: text}, bracketed: bracketed})
			waiting = -1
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
		if t.join == spec.JoinAttached && !isOpener(at(t.value, 0)) && !isLetter(at(t.value, 0)) {
			t.value = ""
			t.join = spec.JoinUnknown
		}
		terms = append(terms, t)
		if len(text) <= 1 {
			break
		}
		text = text[1:]
		t.synonym = true
	}
	return terms
}

// isMarkedBundle reports whether text is a run of switches with punctuation among them, as "-?ab%" is.
func isMarkedBundle(text string) bool {
	return len(text) > 3 && text[0] == '-' && strings.ContainsAny(text, "?@%") &&
		consistsOf(text[1:], func(c byte) bool { return isBundleByte(c) || c == '%' || c == ',' })
}

// takesWord reports whether the word after a flag is its value.
func takesWord(t *term, text string) bool {
	if t.value != "" || isGroup(text) && strings.Contains(text, "-") && startsFlag(strings.TrimLeft(text, "[({< ")) {
		return false
	}
	return !t.loose || !isWrapped(text, '[')
}

func isGroup(text string) bool {
	return isWrapped(text, '[') || isWrapped(text, '<') && startsFlag(text[1:]) ||
		(isWrapped(text, '(') || isWrapped(text, '{')) && (strings.Contains(text, " ") || startsFlag(text[1:]))
}

// isPhrase reports whether brackets hold several words that name one operand, as in "[files or directories]".
func isPhrase(text string) bool {
	if !isWrapped(text, '[') && !isWrapped(text, '{') {
		return false
	}
	inner := strings.TrimSpace(text[1 : len(text)-1])
	return strings.Contains(inner, " ") && !strings.ContainsAny(inner, "[<{|.") && !strings.Contains(" "+inner, " -") &&
		(!isCaps(inner) || strings.Contains(inner, " OR "))
}

// firstAlternative cuts "[-e CODE]...|CODE" down to the group that starts it.
func firstAlternative(text string) string {
	if at(text, 0) != '[' {
		return text
	}
	end := span(text, closing(text, 0, len(text))+1, func(c byte) bool { return c == '.' || c == '*' })
	if at(text, end) == '|' {
		return text[:end]
	}
	return text
}

func (t term) hasValue() bool { return t.value != "" }
