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
	// continued is set where a comma after the last spelling promises another on the next line.
	continued bool
	required  bool
	// isRange is set where the first flag and the last stand for all between them, as in "-1 to -9".
	isRange bool
	// preset is the default in "arg (=6)".
	preset string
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
		switch c := s[end]; {
		case balanced && isOpener(c):
			closed := closing(s, end, bracketReach)
			end = max(end, closed)
			balanced = closed >= 0
		case isQuote(c) && (end == start || s[end-1] == '='):
			end += 1 + strings.IndexByte(s[end+1:min(len(s), end+bracketReach)], c)
		case c == ',' && startsWith(s[end+1:], "--"):
			return word{s[start : end+1], start, end + 1, false}
		}
	}
	next := skipSpace(s, end)
	if strings.HasPrefix(s[next:], "....") {
		// A leader of dots is a gap.
		next = skipSpace(s, span(s, next, func(c byte) bool { return c == '.' }))
	}
	return word{s[start:end], start, next, next == len(s) || next > end+1 || s[end] == '\t'}
}

// readHead splits a line that starts with a flag into spellings and description.
// The neighbouring entries start their descriptions at the given offset, if it is positive.
// It fails where the flag is plainly part of a sentence.
func readHead(text string, column int) (head, bool) {
	h := head{flags: make([]flag, 0, 2)}
	separator := byte(0)
	text = unbracketLong(text)
	w := wordAt(text, 0)
	for {
		var ok bool
		separator, ok = h.addSpellings(w.text, separator)
		if !ok {
			return h, false
		}
		if separator == 0 && lastByte(w.text) != ':' || separator == ',' && !w.last && at(text, w.next) == '<' {
			w, separator = h.addValue(text, w, column)
		}
		following, mark := nextFlagWord(text, w, separator)
		if mark == 0 || len(h.flags) >= maxSpellings {
			break
		}
		w = following
		separator = mark
	}
	h.fillRange()
	h.inline = text[w.next:]
	h.continued = separator != 0
	h.crowded = !w.last && w.next != column && lastByte(w.text) != ':'
	if rest, marked := cutAny(h.inline, "- ", ": ", "-- ", "= ", "# ", "– ", ":\t", "-\t"); marked {
		h.inline = strings.TrimLeft(rest, " \t")
		h.crowded = false
	}
	return h, separator == 0 || h.inline == "" || !h.crowded
}

// fillRange adds the digits between the ends of a range.
func (h *head) fillRange() {
	if !h.isRange || len(h.flags) != 2 {
		return
	}
	first := h.flags[0]
	last := h.flags[1]
	if len(first.name) != 2 || len(last.name) != 2 || !isDigit(last.name[1]) || last.value != "" {
		return
	}
	h.flags = h.flags[:1]
	for digit := first.name[1] + 1; digit < last.name[1]; digit++ {
		h.flags = append(h.flags, flag{name: "-" + string(rune(digit)), separator: ' '})
	}
	h.flags = append(h.flags, last)
}

// unbracketLong turns "-c [ --cone ] arg" into "-c, --cone arg", with the description in the same column.
func unbracketLong(text string) string {
	if len(text) < 2 || !startsWith(text[2:], " [ --") {
		return text
	}
	name, rest, closed := strings.Cut(text[len("-c [ "):], " ]")
	if !closed || !consistsOf(name, isNameByte) {
		return text
	}
	return text[:2] + ",    " + name + rest
}

// addSpellings adds the flags in one word, and returns the separator that ends the word, if any.
func (h *head) addSpellings(word string, separator byte) (byte, bool) {
	word = dashSiblings(word)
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
		separator = rest[0]
		word = rest[1:]
	}
	return 0, true
}

// dashSiblings gives their own dashes to flags that share the first one's: "-sA/sB", "--min-heat/max-heat".
func dashSiblings(word string) string {
	first, rest, found := strings.Cut(word, "/")
	if !found || !consistsOf(first, isNameByte) || !isLetter(at(rest, 0)) {
		return word
	}
	second := rest[:span(rest, 0, isNameByte)]
	switch {
	case len(first) == 3 && len(second) == 2 && first[1] == second[0], isShort(first) && len(second) == 1:
		return strings.ReplaceAll(word, "/", "/-")
	case isLong(first) && strings.HasSuffix(second, first[strings.LastIndexByte(first, '-'):]):
		return strings.ReplaceAll(word, "/", "/--")
	}
	return word
}

// nextFlagWord finds the spelling that follows w, and the mark that parts the two. The mark is zero if none does.
func nextFlagWord(text string, w word, separator byte) (word, byte) {
	following := wordAt(text, w.next)
	if isOr(following.text) || len(following.text) == 1 && isSeparator(following.text[0]) {
		separator = following.text[0]
		if isLetter(separator) {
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

func isOr(word string) bool { return word == "or" || word == "OR" }

// isFlagCell reports whether the column that starts at w holds spellings, not a description that opens with a flag.
func isFlagCell(text string, w word) bool {
	if !isLong(w.text) && !w.last && lastByte(w.text) != ',' {
		return false
	}
	for plain := 0; !w.last; {
		w = wordAt(text, w.next)
		if startsFlag(w.text) && plain == 0 {
			return true
		}
		plain++
		if plain > 1 && !w.last || plain > 2 {
			// A short spelling and a long one may crowd their description.
			return len(firstWord(text)) == 2 && isLong(text[skipSpace(text, 2):]) && skipSpace(text, 2) < longColumn
		}
	}
	return true
}
