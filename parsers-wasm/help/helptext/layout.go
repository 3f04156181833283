package helptext

import "strings"

// page is a help page cut into its parts.
type page struct {
	program string
	lines   []line

	usage      []string
	usageLabel string
	entries    []entry
	operands   []entry
	commandList
	aliases []string
	// intro holds the indexes of the prose lines that may say what the command does.
	intro []int
	// prose holds the indexes of all lines that belong to no list.
	prose []int

	hasOptionsHeading bool
	hasFlagsHeading   bool
}

// entry is one row of a list: a head, and a description that may go on below it.
type entry struct {
	head
	indent int
	body   []line
	// column is where the description starts, or zero if there is none.
	column    int
	inherited bool
	// stacked is set where another entry starts right below, at the same margin.
	stacked bool
}

func (e *entry) described() bool { return e.column > 0 }

func (p *page) describedEntries() int {
	count := 0
	for i := range p.entries {
		if p.entries[i].described() {
			count++
		}
	}
	return count
}

// reader walks down a page once.
type reader struct {
	*page
	next    int
	section section
	// column is where the latest option's description started.
	column int
}

func readPage(program, text string) *page {
	r := reader{page: &page{program: program, lines: splitLines(text)}}
	for r.next < len(r.lines) {
		l := r.lines[r.next]
		r.next++
		if l.text == "" || r.readUsage(l) || r.readOption(l) || r.readRow(l) || r.readHeading(l) {
			continue
		}
		r.readProse(l)
	}
	return r.page
}

// peek returns the line at the given offset from the next one; outside the page it is blank.
func (r *reader) peek(offset int) line {
	if i := r.next + offset; i >= 0 && i < len(r.lines) {
		return r.lines[i]
	}
	return line{}
}

func (r *reader) readProse(l line) {
	r.prose = append(r.prose, r.next-1)
	switch {
	case r.section.kind == aliasSection && r.aliases == nil:
		r.aliases = readAliases(l.text)
	case r.section.kind == aboutSection, r.section.kind == noSection && len(r.entries) == 0:
		r.intro = append(r.intro, r.next-1)
	}
}

// followsProse reports whether the current line goes on from a line of running text.
func (r *reader) followsProse(l line) bool {
	above := r.peek(-2)
	return len(r.prose) > 0 && r.prose[len(r.prose)-1] == r.next-2 &&
		above.indent >= l.indent && lastByte(above.text) != ':'
}

// readOption takes l and the lines that describe it, if l starts an option entry.
func (r *reader) readOption(l line) bool {
	text := l.text
	if isWrapped(firstCell(text), '[') && startsFlag(text[1:]) && l.indent > 0 && len(r.entries) > 0 {
		cell := firstCell(text)
		text = cell[1:len(cell)-1] + "  " + text[len(cell):]
	}
	if !startsFlag(text) {
		return false
	}
	h, ok := readHead(text, r.column-l.indent)
	if !ok || r.isMention(l, &h) {
		return false
	}
	e := entry{head: h, indent: l.indent, inherited: r.section.inherited}
	r.readBody(l, &e)
	if e.described() && (!e.crowded || r.column == 0) {
		r.column = e.column
	}
	e.stacked = r.peek(0).indent == l.indent && startsFlag(r.peek(0).text)
	r.entries = append(r.entries, e)
	return true
}

func firstCell(text string) string {
	if at(text, 0) != '[' {
		return ""
	}
	cell, _ := cutGap(text)
	return cell
}

// isMention reports whether a line that starts with a flag only talks about it.
func (r *reader) isMention(l line, h *head) bool {
	aligned := h.inline != "" && !h.crowded
	if r.section.kind == exampleSection && !aligned {
		return r.peek(-2).text != "" || r.peek(0).indent <= l.indent
	}
	if aligned {
		return false
	}
	if r.followsProse(l) {
		return h.crowded || r.peek(0).indent <= l.indent && !startsFlag(r.peek(0).text)
	}
	// A paragraph at the margin may open with a flag.
	return h.crowded && l.indent == 0 && r.peek(-2).text == "" && !startsFlag(r.peek(0).text) &&
		r.peek(0).indent == 0
}

// readBody gives e the lines below l that describe it.
func (r *reader) readBody(l line, e *entry) {
	if e.inline != "" {
		e.column = max(l.column(e.inline), 1)
	}
	start, end := r.next, r.next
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
	e.body, r.next = r.lines[start:end], end
}

// longColumn is how far a long spelling stands from the margin that "-x, " starts at, with some slack.
const longColumn = 6

// describes reports whether a line below an entry is part of its description.
func (r *reader) describes(e *entry, l line, afterBlank, hasBody bool) bool {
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
	if lastByte(l.text) == ']' && (l.text[0] == '[' || hasBody) && l.indent > 0 {
		return true // Tags set flush right may reach back to the margin.
	}
	if hasBody && isWrappedTag(l) {
		return true
	}
	// Some pages indent nothing, and part their entries with blank lines.
	return l.indent == e.indent && e.inline == "" && len(e.flags) <= 3 && r.peek(-2).text == "" &&
		lastByte(l.text) != ':' && e.column <= max(e.indent, 1)
}

// isWrappedTag reports whether l is a piece of a bracketed list that was wrapped with no regard to columns.
func isWrappedTag(l line) bool {
	return l.indent > 0 && strings.Contains(l.text, `","`)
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

// readRow takes a row of the subcommand list or of the operand list.
func (r *reader) readRow(l line) bool {
	if l.text[0] == '{' && r.readCommandSet(l) {
		return true
	}
	if r.section.kind == operandSection {
		return r.readOperand(l)
	}
	return r.expectsCommands() && r.readCommand(l)
}

func (r *reader) readOperand(l line) bool {
	name, inline := cutGap(l.text)
	if l.indent <= r.section.indent || strings.Contains(name, " ") && !isOpener(name[0]) {
		return false
	}
	e := entry{head: head{label: name, inline: inline}, indent: l.indent}
	r.readBody(l, &e)
	r.operands = append(r.operands, e)
	return true
}
