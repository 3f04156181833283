package helptext

import (
	"strings"
	"unicode/utf8"
)

// line is one line of the page, without its margins.
type line struct {
	text   string
	indent int
	// tabbed is set where the left margin ends in a tab.
	tabbed bool
}

// splitLines reduces each run of blank lines to one.
func splitLines(text string) []line {
	text = strings.ReplaceAll(text, "\u00a0", " ") // Some libraries pad with spaces that do not break.
	lines := make([]line, 0, len(text)/32+1)
	for text != "" {
		raw := text
		text = ""
		if end := strings.IndexByte(raw, '\n'); end >= 0 {
			text = raw[end+1:]
			raw = raw[:end]
		}
		switch {
		case at(raw, 0) < 0x80:
		case startsWithAny(raw, "╭", "┌") && strings.Contains(raw, "┬"):
			lines, text = appendRuledTable(lines, text)
			continue
		case startsWithAny(raw, "╭", "┌"):
			lines, text = appendBox(lines, raw, text)
			continue
		case startsWithAny(raw, "╰", "└"):
			raw = ""
		}
		spaces := 0
		for strings.HasPrefix(raw[spaces:], "    ") { // Margins are much of a page.
			spaces += 4
		}
		start := skipSpace(raw, spaces)
		end := len(raw)
		for end > start && isSpace(raw[end-1]) {
			end--
		}
		if start == end && (len(lines) == 0 || lines[len(lines)-1].text == "") {
			continue
		}
		lines = append(lines, line{raw[start:end], advance(spaces, raw[spaces:start]), at(raw, start-1) == '\t'})
	}
	return lines
}

// advance returns the column reached by printing s from the given one.
func advance(column int, s string) int {
	for i := range len(s) {
		if s[i] == '\t' {
			column |= 7 // the last column before a tab stop
		}
		column++
	}
	return column
}

// column returns the column at which the suffix rest of the line's text starts.
func (l line) column(rest string) int {
	return advance(l.indent, l.text[:len(l.text)-len(rest)])
}

// paragraph joins first and the lines up to the next blank one, and returns those that are left.
func paragraph(first string, lines []line) (string, []line) {
	for first == "" && len(lines) > 0 {
		first = lines[0].text
		lines = lines[1:]
	}
	count := 0
	size := len(first)
	for ; count < len(lines) && lines[count].text != ""; count++ {
		size += 1 + len(lines[count].text)
	}
	if count == 0 {
		return first, lines
	}
	var joined strings.Builder
	joined.Grow(size)
	joined.WriteString(first)
	for _, l := range lines[:count] {
		if !endsMidWord(joined.String()) {
			joined.WriteByte(' ')
		}
		joined.WriteString(l.text)
	}
	return joined.String(), lines[count:]
}

// endsMidWord reports whether a line was wrapped at a hyphen.
func endsMidWord(s string) bool {
	return lastByte(s) == '-' && isLetter(at(s, len(s)-2))
}

// isRule reports whether a line only underlines the one above.
func isRule(text string) bool {
	isStroke := func(c byte) bool { return c == '-' || c == '=' || c >= utf8.RuneSelf }
	return len(text) > 2 && consistsOf(text, isStroke) && strings.Trim(text, "-=─━═") == ""
}
