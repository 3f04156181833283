package helptext

import (
	"strings"
)

// readBody gives e the lines below l that describe it.
func (r *reader) readBody(l line, e *entry) {
	if e.inline != "" {
		e.column = max(l.column(e.inline), 1)
	}
	start := r.next
	end := r.next
	for i := start; i < len(r.lines); i++ {
		below := r.lines[i]
		if below.text == "" {
			continue
		}
		if !r.describes(e, below, i > end, end > start) {
			break
		}
		if !e.described() || below.indent < e.column && below.indent > e.indent {
			e.column = max(below.indent, 1)
		}
		end = i + 1
	}
	e.body = r.lines[start:end]
	r.next = end
}

// longColumn is how far a long spelling stands from the margin that "-x, " starts at, with some slack.
const longColumn = 6

// describes reports whether a line below an entry is part of its description.
func (r *reader) describes(e *entry, l line, afterBlank, hasBody bool) bool {
	if len(e.flags) > 0 && l.text[0] == '{' && startsFlag(l.text[1:]) && l.indent <= e.indent+longColumn {
		return false
	}
	if len(e.flags) > 0 && startsFlag(l.text) {
		return r.wrapsAtFlag(e, l)
	}
	if l.indent > e.indent {
		// Past a blank line, text to the left of the description is something else.
		return !afterBlank || l.indent >= min(e.column, e.indent+longColumn)
	}
	if afterBlank || len(e.flags) == 0 {
		return false
	}
	if isTag(wordAt(l.text, 0).text) || lastByte(l.text) == ']' && hasBody && l.indent > 0 {
		return true // Tags set flush right may reach back to the margin.
	}
	if isWrappedTag(l) {
		return true
	}
	// Some pages indent nothing, and part their entries with blank lines.
	return l.indent == e.indent && e.inline == "" && len(e.flags) <= 3 && r.peek(-2).text == "" &&
		lastByte(l.text) != ':' && e.column <= max(e.indent, 1)
}

// isWrappedTag reports whether l is a piece of a bracketed list that was wrapped with no regard to columns.
func isWrappedTag(l line) bool {
	return l.indent > 0 && strings.Contains(l.text, `","`) || startsWithAny(l.text, "[choices: ", "[default: ")
}

// wrapsAtFlag reports whether a line that starts with a flag is wrapped prose, not the next entry.
func (r *reader) wrapsAtFlag(e *entry, l line) bool {
	if l.indent <= e.indent+1 {
		return false
	}
	column := e.column
	if !e.described() || e.crowded && r.column > e.indent {
		column = r.column
	}
	if column > e.indent+longColumn && l.indent >= column-1 {
		return true
	}
	h, ok := readHead(l.text, 0)
	switch {
	case !ok:
		return true
	case h.inline != "" && !h.crowded:
		return false
	case e.described() && l.indent >= e.column:
		return true
	}
	return h.crowded && l.indent > e.indent+longColumn+2
}
