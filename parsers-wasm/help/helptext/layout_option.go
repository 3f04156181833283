package helptext

import (
	"cmp"
	"strings"
)

// followsProse reports whether the current line goes on from a line of running text.
func (r *reader) followsProse(l line) bool {
	above := r.peek(-2)
	return len(r.prose) > 0 && r.prose[len(r.prose)-1] == r.next-2 &&
		above.indent >= l.indent && lastByte(above.text) != ':'
}

// readOption takes l and the lines that describe it, if l starts an option entry.
func (r *reader) readOption(l line) bool {
	text := r.flagText(l)
	if !startsFlag(text) {
		return false
	}
	if l.text[0] == '*' {
		l = line{text: text, indent: l.column(text)}
	}
	text, defaultValue := r.cutDefaultCell(text, l.indent)
	h, ok := readHead(text, r.column-l.indent)
	if !ok || r.isMention(l, &h) {
		return false
	}
	e := entry{
		head:         h,
		indent:       l.indent,
		defaultValue: cmp.Or(defaultValue, h.preset),
		inherited:    r.section.inherited,
		takesValue:   r.section.takesValues,
		heading:      r.section.title,
	}
	if r.section.kind == exampleSection {
		r.section.kind = groupSection
	}
	r.readBody(l, &e)
	if e.described() && !e.crowded {
		r.column = e.column
	}
	e.stacked = r.peek(0).indent == l.indent && startsFlag(r.peek(0).text)
	second, split := e.cutSecondColumn()
	r.entries = append(r.entries, e)
	if split {
		r.entries = append(r.entries, second)
	}
	return true
}

// cutSecondColumn takes the second entry from a line that holds two: "-a  one thing    -b  another".
func (e *entry) cutSecondColumn() (entry, bool) {
	if len(e.flags) > 1 || !isShort(e.flags[0].name) {
		return entry{}, false
	}
	first, rest := cutGap(e.inline)
	if !startsFlag(rest) {
		return entry{}, false
	}
	h, ok := readHead(rest, 0)
	if !ok || h.inline == "" || !isShort(h.flags[0].name) || h.crowded {
		return entry{}, false
	}
	e.inline = first
	return entry{head: h, indent: e.indent, column: e.column}, true
}

// cutDefaultCell blanks out what stands under a DEFAULT column heading, and returns it.
func (r *reader) cutDefaultCell(text string, indent int) (rest, value string) {
	start := r.defaultColumn - indent
	if start < 2 || start >= len(text) || text[start-2:start] != "  " {
		return text, ""
	}
	value, _ = cutGap(text[start:])
	return text[:start] + strings.Repeat(" ", len(value)) + text[start+len(value):], value
}

// flagText returns the line without what stands before its first flag: a bullet, the star of a required flag,
// the brackets of "[-x VALUE]" and "{-x|-y}", or the old spelling in "+N, --from=N".
func (r *reader) flagText(l line) string {
	switch l.text[0] {
	case '[', '-':
		if l.text[0] == '-' && !strings.HasPrefix(l.text[min(2, len(l.text)):], ", [-") {
			break
		}
		if cell, rest := cutGap(l.text); rest != "" || r.section.kind == optionSection {
			return unbracketFlags(cell) + l.text[len(cell):]
		}
	case '{':
		if w := wordAt(l.text, 0); isWrapped(w.text, '{') && startsFlag(w.text[1:]) && l.indent > 0 {
			return w.text[1:len(w.text)-1] + l.text[len(w.text):]
		}
	case "•"[0]:
		return strings.TrimPrefix(l.text, "• ")
	case '*':
		rest := l.text[skipSpace(l.text, 1):]
		starInMargin := l.indent == 0 && len(rest) < len(l.text)-1
		if starInMargin && startsFlag(rest) && strings.Contains(rest, "=<") {
			return rest
		}
	case '+', '/':
		if first := firstWord(l.text); lastByte(first) == ',' {
			return l.text[skipSpace(l.text, len(first)):]
		}
	}
	return l.text
}

// unbracketFlags turns "-f, [--force]" into "-f, --force", padded to the same width.
func unbracketFlags(cell string) string {
	spellings := strings.Split(cell, ", ")
	for i, spelling := range spellings {
		if isWrapped(spelling, '[') && startsFlag(spelling[1:]) {
			spellings[i] = spelling[1 : len(spelling)-1]
		}
	}
	bare := strings.Join(spellings, ", ")
	return bare + strings.Repeat(" ", len(cell)-len(bare))
}

// isMention reports whether a line that starts with a flag only talks about it.
func (r *reader) isMention(l line, h *head) bool {
	aligned := h.inline != "" && !h.crowded
	if r.section.kind == exampleSection && isDigit(h.flags[0].name[1]) {
		return true // A negative number.
	}
	if r.section.kind == exampleSection && !aligned {
		return r.peek(-2).text != "" || r.peek(0).indent <= l.indent
	}
	if aligned {
		// In a table of ranges, "-M" follows "N-M".
		return r.followsProse(l) && strings.HasSuffix(firstWord(r.peek(-2).text), h.flags[0].name)
	}
	if r.followsProse(l) && !r.startsLetterList(l, h) {
		return h.crowded || r.peek(0).indent <= l.indent && !startsFlag(r.peek(0).text)
	}
	// A paragraph at the margin may open with a flag.
	return h.crowded && l.indent == 0 && r.peek(-2).text == "" && !startsFlag(r.peek(0).text) &&
		r.peek(0).indent == 0
}

// startsLetterList reports whether l and the next two lines each start with a letter flag at one indented margin.
func (r *reader) startsLetterList(l line, h *head) bool {
	isRow := func(row line) bool {
		return row.indent == l.indent && startsFlag(row.text) && isShort(firstWord(row.text))
	}
	return l.indent > 0 && len(h.flags) == 1 && isRow(l) && isRow(r.peek(0)) && isRow(r.peek(1))
}
