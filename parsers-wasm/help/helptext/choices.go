package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Choices that prose gives are only ever suggestions, since no library enforces a sentence.

// maxTries bounds the lists that are attempted in one description.
const maxTries = 8

// readChoicesAfter takes the list that follows, if text starts with one of the cues and no list is known yet.
func (n *notes) readChoicesAfter(text string, cues ...string) {
	if n.choices != nil || n.listTries == maxTries {
		return
	}
	if list, ok := cutAny(text, cues...); ok {
		n.listTries++
		n.choices = readProseList(strings.TrimLeft(list[:min(len(list), bracketReach)], ": "))
	}
}

// readProseList reads "a, b (the default) or c". It returns nil unless the words are surely a list.
func readProseList(text string) []string {
	if isOpener(at(text, 0)) {
		text = text[1:max(1, closing(text, 0, len(text)))]
	}
	var items []string
	quoted := isQuote(at(text, 0))
	barred := false
	for {
		item, rest := cutItem(text, quoted)
		if item == "" {
			if quoted && len(items) > 1 {
				return items
			}
			return nil
		}
		items = append(items, item)
		if startsWith(rest, " (") {
			if end := closing(rest, 1, len(rest)); end > 0 {
				rest = rest[end+1:]
			}
		}
		barred = barred || startsWithAny(rest, " | ", "|")
		if barred && len(items) > 2 && startsWith(rest, ", ") {
			return items // What follows the comma is a remark.
		}
		var more bool
		text, more = cutAny(rest, ", or ", ", and ", " or ", " and ", ", ", ",", " | ", "|", "/")
		if more {
			continue
		}
		ended := rest == "" || strings.IndexByte(".;)]", rest[0]) >= 0 || startsWithAny(rest, " - ", " default")
		if len(items) < 2 || !quoted && !ended {
			return nil
		}
		return items
	}
}

// cutItem takes the word that starts text, without its quotes. The item is empty where that cannot be a choice.
func cutItem(text string, quoted bool) (item, rest string) {
	if quoted {
		end := span(text, 1, func(c byte) bool { return !isQuote(c) && !isSpace(c) })
		if !isQuote(at(text, 0)) || !isQuote(at(text, end)) {
			return "", text
		}
		return text[1:end], text[end+1:]
	}
	end := span(text, 0, isNameByte)
	for end > 0 && at(text, end) == '.' && isAlnum(at(text, end+1)) {
		end = span(text, end+1, isNameByte)
	}
	item = text[:end]
	if item == "etc" || item == "e.g" || item == "i.e" || item == "comma-separated" || at(item, 0) == '-' {
		return "", text
	}
	return item, text[end:]
}

// readUncuedList takes a list that no phrase announces: three or more words after a colon, or words between bars.
func (n *notes) readUncuedList(before, text string) {
	if n.uncued != nil || n.uncuedTries == maxTries || introducesExamples(before) {
		return
	}
	n.uncuedTries++
	text = text[:min(len(text), maxDescription)]
	list := readProseList(text)
	barredPair := len(list) == 2 && startsWithAny(text[len(list[0]):], "|", " | ")
	if (len(list) > 2 || barredPair) && !containsAny(strings.Join(list, ""), "/", ".") {
		n.uncued = list
	}
}

// introducesExamples reports whether a list after this text would be of something other than a value's choices.
func introducesExamples(before string) bool {
	nearby := before[max(0, len(before)-cueReach):]
	// Some words lack their first letter, so that they match in either case.
	return endsInExampleCue(before) || containsAny(nearby, "efault", "uffix", "nits", "vars", "ariables", "keys")
}

// cueReach is how far before a list a word may stand and still introduce it.
const cueReach = 20

func endsInExampleCue(before string) bool {
	return containsAny(before[max(0, len(before)-cueReach):], "xample", "e.g", "E.g", "such as", "like")
}

// noteQuoted remembers a quoted word, since some descriptions give each choice a sentence of its own.
func (n *notes) noteQuoted(before, text string) {
	word, rest := cutItem(text[:min(len(text), maxName)], true)
	if !isLower(at(word, 0)) || !consistsOf(word, isNameByte) || len(n.quoted) == maxSpellings {
		return
	}
	if startsWithAny(rest, " (default)", " (the default)") && n.defaultValue == "" {
		n.setDefault(word)
	}
	n.hasExamples = n.hasExamples || endsInExampleCue(before)
	if !slices.Contains(n.quoted, word) {
		n.quoted = append(n.quoted, word)
	}
}

// settleChoices falls back on weaker signs where no phrase gave the choices.
// A list that holds the default is likely to be them.
func (n *notes) settleChoices(body []line) {
	if n.choices == nil {
		n.choices = readChoiceRows(body)
	}
	switch {
	case n.choices != nil:
	case n.uncued != nil:
		n.choices = n.uncued
	case slices.Contains(n.pair, n.defaultValue):
		n.choices = n.pair
	case len(n.quoted) > 1 && !n.hasExamples && slices.Contains(n.quoted, n.defaultValue):
		n.choices = n.quoted
	}
}

// readChoiceRows reads a table inside a description, whose rows are "name  meaning", "name: meaning" or "- name".
func readChoiceRows(body []line) []string {
	var names []string
	indent := 0
	for i, l := range body {
		if l.text == "" || names != nil && l.indent > indent {
			continue
		}
		name := choiceRowName(l.text)
		switch {
		case name != "" && (names == nil || l.indent == indent):
			if names == nil && i > 0 && introducesExamples(body[i-1].text) {
				return nil
			}
			names = append(names, name)
			indent = l.indent
		case len(names) > 1 && isLower(l.text[0]) && l.indent == indent && body[i-1].text != "":
			return nil // Rows that wrap at their own margin cannot be told from prose.
		case len(names) > 1:
			return names
		default:
			names = nil
		}
	}
	if len(names) < 2 {
		return nil
	}
	return names
}

// choiceRowName returns the choice that a row of such a table names, or "" for any other line.
func choiceRowName(text string) string {
	text, bullet := cutAny(text, "- ", "* ", "• ")
	name, rest := cutItem(text, isQuote(at(text, 0)))
	rest, _ = cutAny(rest, " (default)", " [default]")
	if isCapitalised(name) || name == "default" && at(rest, 0) == ':' {
		return ""
	}
	explained := startsWithAny(rest, "  ", "\t", ": ", " - ", " -- ", " : ", " = ")
	aloneOnBullet := bullet && (rest == "" || startsWith(rest, " ("))
	if explained || aloneOnBullet {
		return name
	}
	return ""
}

// barListStart returns where the word before the first bar starts, or -1.
func barListStart(text string) int {
	before, _, found := strings.Cut(text, "|")
	if !found {
		return -1
	}
	return strings.LastIndexByte(strings.TrimSuffix(before, " "), ' ') + 1
}

// opensList reports whether the word at i follows a colon or a semicolon, or is the first in quotes after a comma.
func opensList(text string, i int) bool {
	if at(text, i-1) != ' ' {
		return false
	}
	mark := at(text, i-2)
	return mark == ':' || mark == ';' || mark == ',' && isQuote(text[i]) && isLetter(at(text, i-3))
}

// fitsValue reports whether words from prose can be values of the type, not operators or patterns within one.
func fitsValue(choices []string, kind spec.Type) bool {
	return !slices.ContainsFunc(choices, func(choice string) bool {
		return !isAlnum(at(choice, 0)) || strings.ContainsAny(choice, ":{<") || kind != spec.Text && !isDigit(choice[0])
	})
}
