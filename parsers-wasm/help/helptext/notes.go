package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// notes is what a description says beyond its prose.
type notes struct {
	description  string
	defaultValue string
	// hasDefault is set even where the default is no single value.
	hasDefault bool
	// inverse is the flag that the description names as this one's opposite.
	inverse string
	choices []string
	// uncued is a list that no phrase announces, which serves as the choices if nothing else does.
	uncued []string
	// pair is such a list of only two, and quoted holds the words in quotes. Both need the default among them.
	pair, quoted []string
	hasExamples  bool
	// listed is set where the choices come from a library's annotation, not from a sentence.
	listed bool
	// typeTag is the word in a tag such as "[boolean]".
	typeTag  string
	aliases  []string
	required bool
	repeat   bool
	// commaList is set where one value may hold several choices.
	commaList bool
	// listTries and uncuedTries count the attempts to read choices from prose.
	listTries, uncuedTries int
}

// readNotes reads an entry's description. Prose past the first paragraph is searched only if deep is set.
func readNotes(e *entry, deep bool) notes {
	var n notes
	body := n.cutFields(e.body)
	first, rest := paragraph(e.inline, body)
	first = n.cutAnnotations(first)
	n.readCues(first)
	if n.choices == nil && len(rest) > 1 && strings.HasSuffix(first, "one of:") {
		// The list is a paragraph of its own.
		list, _ := paragraph("", rest)
		n.choices = readProseList(list)
	}
	for len(rest) > 0 {
		if rest[0].text == "" {
			rest = rest[1:]
			continue
		}
		lines := rest
		if startsWith(lines[0].text, "possible values:") && len(lines) > 1 && startsWith(lines[1].text, "- ") {
			rest = n.readBullets(lines[1:])
			continue
		}
		if !deep && lines[0].text[0] != '[' {
			rest = rest[1:]
			continue
		}
		var text string
		text, rest = paragraph("", lines)
		if text[0] == '[' {
			text = n.cutAnnotations(text)
		}
		n.readCues(text)
	}
	if !deep {
		body = nil
	}
	n.settleChoices(body)
	n.description = clip(squeeze(strings.TrimSuffix(first, " []")))
	return n
}

// cutFields takes lines such as "type: boolean" and "one of: a, b" from the end of a description.
func (n *notes) cutFields(body []line) []line {
	for len(body) > 1 {
		text := body[len(body)-1].text
		if value, ok := strings.CutPrefix(text, "type: "); ok {
			n.typeTag = value
		} else if value, ok := strings.CutPrefix(text, "default: "); ok && !isCloser(lastByte(text)) {
			n.setDefault(value)
		} else if strings.HasPrefix(text, "one of: ") || strings.HasPrefix(text, "one or more: ") {
			n.readCues(text)
		} else {
			break
		}
		body = body[:len(body)-1]
	}
	return body
}

// readBullets reads choices written as "- name: meaning", and returns the lines after them.
func (n *notes) readBullets(lines []line) []line {
	n.choices = nil
	n.listed = true
	indent := lines[0].indent
	for ; len(lines) > 0 && lines[0].text != ""; lines = lines[1:] {
		if item, ok := strings.CutPrefix(lines[0].text, "- "); ok && lines[0].indent == indent {
			n.choices = append(n.choices, strings.TrimSuffix(firstWord(item), ":"))
		}
	}
	return lines
}

// cutAnnotations takes the bracketed annotations out of text.
func (n *notes) cutAnnotations(text string) string {
	if strings.IndexByte(text, '[') < 0 && strings.IndexByte(text, '(') < 0 {
		return text
	}
	var kept []byte
	from := 0
	unclosed := 0
	for i := 0; i < len(text) && unclosed < 4; i++ {
		if text[i] != '[' && text[i] != '(' || !opensAnnotation(text, i) {
			continue
		}
		end := closing(text, i, len(text))
		if end < 0 {
			unclosed++
			continue
		}
		if n.readAnnotation(text[i+1:end], text[i]) {
			kept = append(kept, strings.TrimRight(text[from:i], " \t")...)
			from = end + 1
		}
		i = end
	}
	if from == 0 {
		return text
	}
	return string(kept) + text[from:]
}

// isTag reports whether a word is an annotation in square brackets.
func isTag(word string) bool {
	var n notes
	return isWrapped(word, '[') && n.readAnnotation(word[1:len(word)-1], '[')
}

// readAnnotation records what one pair of brackets holds, and reports whether it was an annotation.
func (n *notes) readAnnotation(text string, bracket byte) bool {
	switch text {
	case "boolean", "string", "number", "array", "count":
		if bracket == '[' {
			n.typeTag = text
		}
		return bracket == '['
	case "required", "REQUIRED":
		n.required = true
		return true
	}
	if name, value, typed := strings.Cut(text, " [="); typed && lastByte(value) == ']' && strings.Count(name, " ") < 3 {
		n.typeTag = name
		n.setDefault(value[:len(value)-1])
		return true
	}
	if rest, ok := cutAny(text, "possible values:", "choices:"); ok {
		list, value, _ := strings.Cut(rest, ", default:")
		list, _, _ = strings.Cut(list, ", preset:")
		list, _, _ = strings.Cut(list, ", env:")
		n.choices = splitList(list)
		n.listed = true
		n.setDefault(value)
		return true
	}
	if rest, ok := cutAny(text, "aliases:", "alias:", "short aliases:"); ok {
		n.aliases = append(n.aliases, splitList(rest)...)
		return true
	}
	if rest, ok := cutAny(text, "default:", "default=", "default is ", "defaults to ", "default "); ok {
		isLibraryTag := bracket == '[' && text[len("default")] == ':'
		return n.readDefaultNote(rest, isLibraryTag)
	}
	if alias, ok := cutAny(text, "aka "); ok && isLong(alias) && consistsOf(alias, isNameByte) {
		n.aliases = append(n.aliases, alias)
		return true
	}
	if name, ok := cutAny(text, "inverse: "); ok && isLong(name) && consistsOf(name, isNameByte) {
		n.inverse = name
		return true
	}
	if list := readProseList(text); n.choices == nil && (len(list) > 2 || strings.Contains(text, " (default)")) {
		n.uncued = list
	} else if len(list) == 2 {
		n.pair = list
	}
	return startsWithAny(text, "env:", "env var:") || at(text, 0) == '$' && isCaps(text) && !strings.Contains(text, "/")
}

// readDefaultNote reads what follows "default" in brackets, and reports whether that makes an annotation.
// A library's tag does even where its default is a phrase.
func (n *notes) readDefaultNote(text string, isLibraryTag bool) bool {
	value, remark, _ := strings.Cut(text, "; ")
	n.required = n.required || strings.HasSuffix(remark, "required")
	if startsWithAny(value, "behavio", "mode", "action", "for ") {
		return false
	}
	isValue := n.setDefault(value)
	return isValue || isLibraryTag
}

// setDefault records a default, and reports whether it was a value. A phrase about one is not recorded.
func (n *notes) setDefault(text string) bool {
	text = strings.TrimSpace(text)
	value := unquote(text)
	n.hasDefault = n.hasDefault || text != "" && (isOpener(text[0]) || isQuote(text[0]) || !strings.Contains(text, " "))
	n.repeat = n.repeat || startsWith(text, `["`)
	if text == "" || value == text && strings.Contains(text, " ") || strings.Contains(value, `"`) {
		return false
	}
	switch value {
	case "[]", "None", "undefined", "null", "{}":
		n.repeat = n.repeat || value == "[]"
	default:
		n.defaultValue = value
	}
	return true
}

func splitList(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		item = unquote(strings.TrimSpace(item))
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// apply adds the notes to what the placeholder said.
func (n *notes) apply(a *spec.Argument, rules *format) {
	a.Description = n.description
	if a.Default == "" {
		a.Default = n.defaultValue
	}
	if n.listed || a.Choices == nil && fitsValue(n.choices, a.Type) {
		a.Choices = n.choices
		a.Exhaustive = n.listed && rules.exactChoices && len(n.choices) > 0
	}
	if rules.tagged && n.listed {
		mendWrapped(a)
	}
	if n.commaList || slices.Contains(a.Choices, "...") {
		a.Exhaustive = false
	}
}

// mendWrapped joins choices that yargs wrapped in the middle. The space may be real, so other values stay allowed.
func mendWrapped(a *spec.Argument) {
	for i, choice := range a.Choices {
		if strings.Contains(choice, " ") {
			a.Choices[i] = strings.ReplaceAll(choice, " ", "")
			a.Exhaustive = false
		}
	}
}

// opensAnnotation reports whether the bracket at i may start a note such as "[default: 3]" or "($KILN)".
func opensAnnotation(text string, i int) bool {
	if text[i] == '(' && i > 0 && !isSpace(text[i-1]) {
		return false // As in "file(s)".
	}
	next := at(text, i+1)
	return isLetter(next) || next == '$'
}
