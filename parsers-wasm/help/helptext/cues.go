package helptext

import "strings"

// readCues looks through prose, once, for phrases that introduce choices, a default or repetition.
func (n *notes) readCues(text string) {
	bars := barListStart(text)
	for i := 0; i < len(text); i = nextWord(text, i) {
		if isQuote(text[i]) {
			n.noteQuoted(text[:i], text[i:])
		}
		if i == bars || !isLetter(at(text, i-2)) && opensList(text, i) {
			n.readUncuedList(text[:i], text[i:])
		}
		// Two letters rule out most words cheaply.
		rest := text[i:]
		switch uint16(text[i]|0x20)<<8 | uint16(at(text, i+1)) {
		case 'm'<<8 | 'u', 'm'<<8 | 'o', 'r'<<8 | 'e', 's'<<8 | 'e':
			n.repeat = n.repeat || saysRepeat(text[:i], rest)
			n.readChoicesAfter(rest, "must be ")
		case 'a'<<8 | 'c':
			n.readChoicesAfter(rest, "accepts ")
		case 'c'<<8 | 'o':
			n.commaList = n.commaList || startsWithAny(rest, "comma-", "comma ", "commas")
		case 'd'<<8 | 'e':
			value, ok := cutAny(rest, "default: ", "defaults to ", "default is to ", "default is ", "default value is ")
			if ok && n.defaultValue == "" {
				n.readProseDefault(value)
			}
		case 'o'<<8 | 'n':
			n.readChoicesAfter(rest, "one of the following", "one of", "one or more of", "one or more:")
		case 'i'<<8 | 's':
			if isQuote(at(rest, 3)) {
				n.readChoicesAfter(rest, "is ")
			}
		case 'e'<<8 | 'i':
			n.readChoicesAfter(rest, "either")
		case 'c'<<8 | 'h':
			n.readChoicesAfter(rest, "choices available", "choices are", "choices:", "choose from")
		case 'c'<<8 | 'a', 'm'<<8 | 'a':
			n.readChoicesAfter(rest, "can be ", "may be ")
		case 'v'<<8 | 'a', 'o'<<8 | 'p':
			n.readChoicesAfter(rest, "values are", "values:", "options are", "options:")
			fallthrough
		case 's'<<8 | 'u', 'a'<<8 | 'v', 'a'<<8 | 'l', 'p'<<8 | 'o':
			n.readChoicesAfter(rest, "supports ")
			if label, ok := cutAny(rest, "valid", "supported", "available", "allowed", "possible"); ok {
				if end := span(label, min(1, len(label)), isLetter); !introducesExamples(label[:end]) {
					n.readChoicesAfter(label[end:], ":", " are ", " are:")
				}
			}
		}
	}
}

// nextWord returns the place after the next space or opening parenthesis, or the end of the text.
func nextWord(text string, from int) int {
	for i := uint(from); i < uint(len(text)); i++ { // Without a sign, the index needs no check.
		if c := text[i]; c <= '(' && (c == ' ' || c == '(') {
			return int(i) + 1
		}
	}
	return len(text)
}

// saysRepeat reports whether the phrase at the start of rest allows a flag to be given again.
func saysRepeat(before, rest string) bool {
	nearby := rest[:min(len(rest), 48)]
	if startsWith(rest, "multiple ") && containsAny(nearby, "flags may", "flags can", "options may", "options can") {
		return true
	}
	if !startsWithAny(rest, repeatPhrases...) {
		return false
	}
	before = before[max(0, len(before)-32):]
	if containsAny(before, "not ", "n't ") {
		return false
	}
	if after, ok := cutAny(rest, "repeatable "); ok && isLower(at(after, 0)) && !startsWithAny(after, "option", "flag") {
		return strings.HasSuffix(before, "is ") // Otherwise it describes the noun after it.
	}
	return startsWithAny(rest, "repeatable", "multiple allowed", "multiple values allowed") ||
		containsAny(before, " be ", "pecif", "given", "used", "Use ", "use ", "passed", "option", "flag", "argument")
}

func (n *notes) readProseDefault(text string) {
	w := wordAt(text[:min(len(text), maxDescription)], 0)
	value := strings.TrimRight(w.text, ".,;)")
	ends := value != w.text || w.next == len(text)
	if value != unquote(value) || ends && (isDigit(at(value, 0)) || isChoice(value)) {
		n.setDefault(value)
	}
}

var repeatPhrases = []string{
	"multiple times", "more than once", "several times", "repeatable", "repeated", "repeatedly",
	"multiple allowed", "multiple values allowed",
}
