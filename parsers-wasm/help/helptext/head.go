package helptext

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// head is the first line of an entry.
type head struct {
	flags []flag
	// label is the name of an operand.
	label string
	// inline is the part of the description that shares the line.
	inline string
	// crowded is set where only one space parts the description from the flags.
	crowded bool
}

const (
	maxSpellings  = 16
	maxValueWords = 6
	// bracketReach is the longest bracketed notation that is kept in one piece.
	bracketReach = 2000
)

// word is a run of text that no space outside brackets breaks.
type word struct {
	text string
	// start and next are the offsets of this word and of the following one.
	start, next int
	// last is set where a column gap or the end of the line follows.
	last bool
}

func wordAt(s string, start int) word {
	end := start
	for balanced := true; end < len(s) && !isSpace(s[end]); end++ {
		if balanced && isOpener(s[end]) {
			closed := closing(s, end, bracketReach)
			end, balanced = max(end, closed), closed >= 0
		} else if isQuote(s[end]) && (end == start || s[end-1] == '=') {
			end += 1 + strings.IndexByte(s[end+1:min(len(s), end+bracketReach)], s[end])
		}
	}
	next := skipSpace(s, end)
	return word{s[start:end], start, next, next == len(s) || next > end+1 || s[end] == '\t'}
}

// readHead splits a line that starts with a flag into spellings and description.
// The neighbouring entries start their descriptions at the given offset, if it is positive.
// It fails where the flag is plainly part of a sentence.
func readHead(text string, column int) (head, bool) {
	h := head{flags: make([]flag, 0, 2)}
	separator := byte(0)
	w := wordAt(text, 0)
	for {
		var ok bool
		if separator, ok = h.addSpellings(w.text, separator); !ok {
			return h, false
		}
		if separator == 0 && lastByte(w.text) != ':' {
			w, separator = h.addValue(text, w, column)
		}
		following, mark := nextFlagWord(text, w, separator)
		if mark == 0 || len(h.flags) >= maxSpellings {
			break
		}
		w, separator = following, mark
	}
	h.inline = text[w.next:]
	h.crowded = !w.last && w.next != column && lastByte(w.text) != ':'
	if rest, marked := cutAny(h.inline, "- ", ": ", "-- ", "= ", "# ", "– ", ":\t", "-\t"); marked {
		h.inline, h.crowded = strings.TrimLeft(rest, " \t"), false
	}
	return h, separator == 0 || h.inline == "" || !h.crowded
}

// addSpellings adds the flags in one word, and returns the separator that ends the word, if any.
func (h *head) addSpellings(word string, separator byte) (byte, bool) {
	for len(h.flags) < maxSpellings {
		f, rest := readFlag(word)
		if f.join == spec.JoinAttached && strings.IndexByte(".;)'\"`]", at(f.value, 0)) >= 0 {
			return 0, false
		}
		f.separator = separator
		h.flags = append(h.flags, f)
		if len(rest) <= 1 {
			return at(rest, 0), true
		}
		separator, word = rest[0], rest[1:]
	}
	return 0, true
}

// nextFlagWord finds the spelling that follows w, and the mark that parts the two. The mark is zero if none does.
func nextFlagWord(text string, w word, separator byte) (word, byte) {
	following := wordAt(text, w.next)
	if following.text == "or" || len(following.text) == 1 && isSeparator(following.text[0]) {
		separator = following.text[0]
		if separator == 'o' {
			separator = ','
		}
		following = wordAt(text, following.next)
	}
	if !startsFlag(following.text) {
		return w, 0
	}
	if separator != 0 {
		return following, separator
	}
	if w.last && !isFlagCell(text, following) {
		return w, 0
	}
	return following, ' '
}

// isFlagCell reports whether the column that starts at w holds spellings, not a description that opens with a flag.
func isFlagCell(text string, w word) bool {
	if !isLong(w.text) && !w.last && lastByte(w.text) != ',' {
		return false
	}
	for plain := 0; !w.last; {
		if w = wordAt(text, w.next); startsFlag(w.text) && plain == 0 {
			return true
		}
		if plain++; plain > 1 && !w.last || plain > 2 {
			// A short spelling and a long one may crowd their description.
			return len(firstWord(text)) == 2 && isLong(text[skipSpace(text, 2):]) && skipSpace(text, 2) < longColumn
		}
	}
	return true
}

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
		if value = value[:len(value)-1]; c == ',' {
			separator = c
		}
	}
	switch {
	case f.value != "":
		f.value += " " + value
	case value == "...":
		f.repeat = true
		if isDigit(at(f.name, 1)) {
			separator = ' '
		}
	case startsWith(value, "[=") && isWrapped(value, '['):
		f.readSuffix(value)
	case at(value, 0) == '=':
		f.readSuffix("=" + strings.TrimLeft(value[1:], " "))
	default:
		f.value, f.join = value, spec.JoinSeparate
	}
	return end, separator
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
			closed = len(words) < 3
			break
		}
		w = following
		words = append(words, w)
		c := lastByte(w.text)
		closed = w.last || c == ':' && len(words) == 1 || c == ',' && startsFlag(text[w.next:])
	}
	marked := 0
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
	case "-", "--", ":", "#", "–":
		return true
	case "|", "/", ",", "or":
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
	if end.next < len(text) {
		return len(words) <= 3 || marked > 0 && isPlaceholder(end.text)
	}
	return len(words) == 1 && !hasValue || len(words) == 3 && words[1].text == "|"
}

// crowdedValues picks the values from words that run into the description.
func crowdedValues(words []word, marked, column int, hasValue bool) []word {
	for i, w := range words[:min(len(words), max(marked, 1)+1)] {
		if w.start == column && (i > 0 || w.text[0] != '<') && (i >= marked || !isOpener(w.text[0])) {
			return words[:i]
		}
	}
	if marked == 0 {
		if len(words) > 1 && !hasValue && isLower(words[0].text[0]) && isCapitalised(words[1].text) && words[0].start < column {
			return words[:1]
		}
		return nil
	}
	// Capitals after a bracketed value, or a lone "A", open the description.
	taken := 1
	if first := words[0].text; hasValue && !isOpener(first[0]) || first == "A" || first[0] == '(' && !strings.Contains(first, "|") {
		return nil
	}
	for taken < marked && words[taken].text[0] != '(' &&
		(words[taken].text[0] == '<' || isCaps(words[0].text) && !isOpener(words[0].text[0]) && len(words[taken].text) > 1 && words[taken].start < column) {
		taken++
	}
	return words[:taken]
}

// valueColumn returns the placeholder that has a column of its own, between the flags and the description.
func valueColumn(text string, w word, hasValue bool) []word {
	cell := wordAt(text, w.next)
	if hasValue || !cell.last || !isPlaceholder(cell.text) || cell.text[0] == '(' ||
		cell.next == len(text) && cell.text[0] != '<' || isTag(cell.text) {
		return nil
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
	if isOpener(s[0]) || s == "..." || s == ";" || s == "+" || isCaps(s) {
		return true
	}
	return strings.ContainsAny(s, "|=<") && len(s) > 1
}
