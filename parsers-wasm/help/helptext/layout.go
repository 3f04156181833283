package helptext

import "strings"

// page is a help page cut into its parts.
type page struct {
	program string
	lines   []line

	usage      []string
	usageLabel string
	// ownForms replaces usage as the source of flags where splitUsage is set: the other forms are subcommands'.
	ownForms   []string
	splitUsage bool
	// flagGroups holds pieces of a synopsis that stand outside the usage.
	flagGroups []string
	entries    []entry
	operands   []entry
	commandList
	aliases []string
	// intro holds the indexes of the prose lines that may say what the command does.
	intro []int
	// prose holds the indexes of all lines that belong to no list.
	prose []int

	hasOptionsHeading  bool
	hasFlagsHeading    bool
	hasArgparseHeading bool
}

// entry is one row of a list: a head, and a description that may go on below it.
type entry struct {
	head
	indent int
	body   []line
	// column is where the description starts, or zero if there is none.
	column       int
	defaultValue string
	inherited    bool
	// heading is the title of the entry's section, in lower case.
	heading string
	// takesValue is set under a heading that says so of all its options.
	takesValue bool
	// stacked is set where another entry starts right below, at the same margin.
	stacked bool
}

func (e *entry) described() bool { return e.column > 0 }

// plainEntries counts the entries that a file listing or a diff is unlikely to mimic.
func (p *page) plainEntries() int {
	count := 0
	for i := range p.entries {
		e := &p.entries[i]
		if !e.described() {
			continue
		}
		name := e.flags[0].name
		if isLong(name) || isShort(name) || !e.crowded && !strings.Contains(name[1:], "-") {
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
	// defaultColumn is where a table of options has a column of defaults.
	defaultColumn int
	// usageSize is the number of bytes in the usage forms so far.
	usageSize int
	// invocation holds the words that start the first usage form, once they are needed.
	invocation []string
}

func readPage(program, text string) *page {
	r := reader{page: &page{program: program, lines: splitLines(text)}}
	for r.next < len(r.lines) {
		l := r.lines[r.next]
		r.next++
		if l.text == "" || isRule(l.text) {
			continue
		}
		if !r.readStructure(l) {
			r.readProse(l)
		}
	}
	return r.page
}

// readStructure offers l to each kind of line in turn, and reports whether one took it.
// The one that does also moves r.next past the lines that belong with l.
func (r *reader) readStructure(l line) bool {
	return r.readUsage(l) ||
		r.readDefinition(l) ||
		r.readFlagGroups(l) ||
		r.readGridRow(l) ||
		r.readOption(l) ||
		r.readInvocation(l) ||
		r.readStackedCommands(l) ||
		r.readRow(l) ||
		r.readHeading(l)
}

// peek returns the line at the given offset from the next one: 0 is below the line being read, and -2 above it.
// Outside the page it is blank.
func (r *reader) peek(offset int) line {
	if i := r.next + offset; i >= 0 && i < len(r.lines) {
		return r.lines[i]
	}
	return line{}
}

// readProse files a line that belongs to no list.
func (r *reader) readProse(l line) {
	r.prose = append(r.prose, r.next-1)
	if r.readAliasLine(l) {
		return
	}
	beforeLists := len(r.entries)+len(r.commands) == 0
	outsideSections := r.section.kind == noSection || r.section.kind == groupSection && l.indent == 0
	if r.section.kind == aboutSection || beforeLists && outsideSections {
		r.intro = append(r.intro, r.next-1)
	}
}

// readRow takes a row of the subcommand list or of the operand list.
func (r *reader) readRow(l line) bool {
	if r.readCommandSet(l) {
		return true
	}
	if r.section.kind == operatorSection {
		return r.readOperators(l)
	}
	if r.section.kind == operandSection {
		return r.readOperand(l)
	}
	return r.expectsCommands() && r.readCommand(l)
}

func (r *reader) readOperand(l line) bool {
	name, inline := cutGap(l.text)
	if l.indent <= r.section.indent || wordAt(name, 0).text != name && (inline == "" || !isOpener(name[0])) {
		return false
	}
	e := entry{head: head{label: name, inline: inline}, indent: l.indent}
	r.readBody(l, &e)
	r.operands = append(r.operands, e)
	return true
}
