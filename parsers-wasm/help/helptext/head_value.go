package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// addValue reads the value words that follow the spelling in w.
// It returns the last word taken, and the separator that ends it, if any.
func (h *head) addValue(text string, w word, column int) (word, byte) {
	f := &h.flags[len(h.flags)-1]
	words := valueWords(text, w, column, f.value != "")
	if len(words) == 0 {
		return w, 0
	}
	end := words[len(words)-1]
	value := text[words[0].start : end.start+len(end.text)]
	separator := byte(0)
	if c := lastByte(value); c == ',' || c == ':' {
		value = value[:len(value)-1]
		if c == ',' {
			separator = c
		}
	}
	if once, _, again := strings.Cut(value, " [ -"); again {
		value = once
		f.repeat = true // As in "--tag value [ --tag value ]".
	}
	if rest, marked := strings.CutSuffix(value, "(REQUIRED)"); marked {
		value = strings.TrimSpace(rest)
		h.required = true
	}
	if name, preset, shown := strings.Cut(value, " (="); shown {
		value = name
		h.preset = strings.TrimSuffix(preset, ")")
	}
	switch {
	case value == "":
	case isDigit(at(f.name, 1)) && (value == "to" || startsWith(value, "..")):
		separator = ' '
		h.isRange = true
	case f.value != "":
		f.value += " " + value
	case isTypeRemark(value):
		f.value = "<" + value[1:len(value)-1] + ">"
		f.join = spec.JoinSeparate
		if value == "(list)" {
			f.value += "..."
		}
	case isWrapped(value, '(') && !strings.Contains(value, "|"):
		// A remark, such as a footnote mark.
	case value == "...":
		f.repeat = true
	case startsWith(value, "[=") && isWrapped(value, '['):
		f.readSuffix(value)
	case at(value, 0) == '=':
		f.readSuffix("=" + strings.TrimLeft(value[1:], " "))
	default:
		f.value = value
		f.join = spec.JoinSeparate
	}
	return end, separator
}

// isTypeRemark reports whether text gives a value's type in place of its name, as in "--clay (string)".
func isTypeRemark(text string) bool {
	switch text {
	case "(string)", "(int)", "(integer)", "(long)", "(float)", "(double)", "(number)", "(timestamp)", "(blob)",
		"(list)", "(map)", "(structure)", "(document)":
		return true
	}
	return false
}

// valueWords returns the words after w that name its values.
func valueWords(text string, w word, column int, hasValue bool) []word {
	if w.next == len(text) {
		return nil
	}
	if w.last {
		return valueColumn(text, w, hasValue)
	}
	var words []word
	closed := false
	for !closed && len(words) < maxValueWords {
		following := wordAt(text, w.next)
		if endsValues(text, following) {
			closed = len(words) < 3 && !isCapitalised(w.text) || w.text == "+"
			break
		}
		w = following
		words = append(words, w)
		c := lastByte(w.text)
		closed = w.last || c == ':' && len(words) == 1 || c == ',' && startsFlag(text[w.next:])
	}
	marked := 0 // the words at the start that are plainly placeholders
	for marked < len(words) && isPlaceholder(words[marked].text) {
		marked++
	}
	if closed && (marked == len(words) || isValueCell(text, words, marked, hasValue)) {
		return words
	}
	return crowdedValues(words, marked, column, hasValue)
}

func endsValues(text string, w word) bool {
	switch w.text {
	case "-", "--", ":", "–":
		return true
	case "|", "/", ",", "or", "OR":
		return startsFlag(text[w.next:])
	}
	return startsFlag(w.text)
}

// isValueCell reports whether plain words that fill the rest of the flags' column are values.
func isValueCell(text string, words []word, marked int, hasValue bool) bool {
	end := words[len(words)-1]
	if lastByte(end.text) == '.' && !strings.HasSuffix(end.text, "..") {
		return false
	}
	if end.text == ";" || end.text == "+" && len(words) > 1 && words[len(words)-2].text == "{}" {
		return isCommandWord(words[0].text)
	}
	if end.next < len(text) {
		return len(words) <= 3 || marked > 0 && isPlaceholder(end.text)
	}
	if len(words) == 1 {
		return !hasValue
	}
	if len(words) == 2 && (startsWith(end.text, "(=") || end.text[0] == '[' && !isTag(end.text)) {
		return true // A value and its default, or its optional part.
	}
	if len(words) == 3 && words[1].text == "|" {
		return true
	}
	// One name, once for each value.
	return !slices.ContainsFunc(words, func(w word) bool { return w.text != end.text })
}

// crowdedValues picks the values from words that run into the description.
func crowdedValues(words []word, marked, column int, hasValue bool) []word {
	for i, w := range words[:min(len(words), max(marked, 1)+1)] {
		if w.start == column && (i > 0 || w.text[0] != '<') && (i >= marked || !isOpener(w.text[0])) {
			return words[:i]
		}
	}
	if marked == 0 {
		lowerThenSentence := len(words) > 1 && isLower(words[0].text[0]) && isCapitalised(words[1].text)
		if lowerThenSentence && !hasValue && words[0].start < column {
			return words[:1]
		}
		return nil
	}
	// Capitals after a bracketed value, or a lone "A", open the description.
	first := words[0].text
	isAside := first[0] == '(' && !strings.Contains(first, "|")
	if hasValue && !isOpener(first[0]) || first == "A" || isAside {
		return nil
	}
	taken := 1
	for taken < marked && isFurtherValue(first, words[taken], column) {
		taken++
	}
	return words[:taken]
}

// isFurtherValue reports whether w is one more value after first, and not the start of the description at column.
func isFurtherValue(first string, w word, column int) bool {
	switch w.text[0] {
	case '(':
		return false
	case '<':
		return true
	}
	return isCaps(first) && !isOpener(first[0]) && len(w.text) > 1 && w.start < column
}

// valueColumn returns the placeholder that has a column of its own, between the flags and the description.
func valueColumn(text string, w word, hasValue bool) []word {
	cell := wordAt(text, w.next)
	if hasValue || !cell.last || !isPlaceholder(cell.text) {
		return nil
	}
	if cell.text[0] == '(' || endsValues(text, cell) || isTag(cell.text) {
		return nil
	}
	if cell.next == len(text) && cell.text[0] != '<' {
		return nil // At the end of the line, it is more likely the description.
	}
	return []word{cell}
}

func isCapitalised(s string) bool { return isUpper(at(s, 0)) && isLower(at(s, 1)) }

// isPlaceholder reports whether a word is marked as a value by its brackets, capitals or punctuation.
func isPlaceholder(s string) bool {
	s = strings.TrimRight(s, ",:")
	if s == "" {
		return false
	}
	if isOpener(s[0]) || s == "..." || s == "#" || s == ";" || s == "+" || isCaps(s) {
		return true
	}
	return strings.ContainsAny(s, "|=<") && len(s) > 1
}
