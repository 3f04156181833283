package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// commandList collects the subcommands of a page.
type commandList struct {
	commands []spec.Command
	position map[string]int
	// rowIndent is the margin of the rows in the current section, once one has been read.
	rowIndent int
	// summaryColumn is the leftmost place where a summary in the current section started.
	summaryColumn int
	inGrid        bool
}

func (c *commandList) addCommand(command spec.Command) {
	if i, known := c.position[command.Name]; known {
		if c.commands[i].Summary == "" {
			c.commands[i] = command
		}
		return
	}
	if len(c.commands) == spec.MaxSubcommands {
		return
	}
	if c.position == nil {
		c.position = map[string]int{}
	}
	c.position[command.Name] = len(c.commands)
	c.commands = append(c.commands, command)
}

func (c *commandList) addCommands(names []string) {
	for _, name := range names {
		c.addCommand(spec.Command{Name: name})
	}
}

// isCommandName accepts a lower-case word such as "fire", "shelf:add" or "3d".
func isCommandName(s string) bool {
	startsWell := isLower(at(s, 0)) || isDigit(at(s, 0)) && isLower(lastByte(s))
	return startsWell && isAlnum(lastByte(s)) && len(s) <= maxName &&
		consistsOf(s, func(c byte) bool { return isNameByte(c) || c == ':' })
}

// commandNames keeps the names that a subcommand can have.
func commandNames(names []string) []string {
	names = slices.DeleteFunc(names, func(name string) bool { return !isCommandName(name) })
	if len(names) == 0 {
		return nil
	}
	return names
}

// expectsCommands reports whether rows in the current section are subcommands.
// Once a page has listed some, or its usage ends in a command, groups with any title may hold more.
func (r *reader) expectsCommands() bool {
	switch r.section.kind {
	case commandSection:
		return true
	case groupSection, optionSection:
		if len(r.entries) > 0 {
			return false
		}
		return len(r.commands) > 0 || slices.ContainsFunc(r.usage[:min(len(r.usage), 3)], takesCommand)
	}
	return false
}

// takesCommand reports whether a usage form has a place for a subcommand.
func takesCommand(form string) bool {
	start := form[:min(len(form), maxDescription)]
	return strings.HasSuffix(form, " [command]") || containsAny(start, " <command>", " [command] [")
}

// readCommand takes a row such as "build, b   Compile" with the lines that describe it.
func (r *reader) readCommand(l line) bool {
	if !r.standsAsRow(l) || r.isCategory(l) {
		return false
	}
	if r.section.kind == commandSection && r.readCommandGrid(l.text) {
		return true
	}
	if text, bullet := cutAny(l.text, "- ", "* ", "• "); bullet && r.section.kind == commandSection {
		l.text = text[skipSpace(text, 0):]
	}
	cell, inline := cutCommandCell(l.text, r.summaryColumn-l.indent)
	cell, prefixed := r.cutInvocation(cell)
	below := r.peek(0)
	if inline == "" && !prefixed && r.section.kind == commandSection && r.readCommandNames(cell) {
		return true
	}
	names, rest := cutCommandNames(cell)
	isLetterRow := r.section.kind == commandSection && len(names) == 1 && strings.HasPrefix(l.text, cell+" : ")
	if !r.namesCommand(names) && !isLetterRow || cell == r.program && inline == "" {
		return false
	}
	bare := inline == "" && below.indent <= l.indent
	if isSentence(cell) && !prefixed && (rest != "" || bare) && !r.standsApart(l) {
		return false
	}
	if bare {
		// With no summary to vouch for it, the row must look like nothing else.
		proseFollows := rest != "" && !isPlaceholder(firstWord(rest))
		loneInvocation := prefixed && below.text != "" && !r.isProgram(firstWord(below.text))
		if proseFollows || loneInvocation || r.section.kind != commandSection {
			return false
		}
	}
	r.addRow(l, commandRow{cell: cell, names: names, arguments: rest, summary: inline})
	return true
}

// commandRow is the first line of a subcommand's entry.
type commandRow struct {
	// cell holds the names and the arguments, as written.
	cell      string
	names     []string
	arguments string
	summary   string
}

// addRow reads the lines that describe a row, and adds its subcommand.
func (r *reader) addRow(l line, row commandRow) {
	names := row.names
	e := entry{head: head{inline: row.summary}, indent: l.indent}
	shorterFirst := len(names) == 2 && len(names[0]) < len(names[1])
	if shorterFirst && (len(names[0]) == 1 || row.summary != "" && r.hangsLeft(l, names[0])) {
		// The first name is an alias, as in "f, fire".
		e.indent += len(names[0]) + len(", ")
		names[0], names[1] = names[1], names[0]
	}
	r.readBody(l, &e)
	n := readNotes(&e, false)
	r.rowIndent = e.indent
	if row.summary != "" && (r.summaryColumn == 0 || e.column < r.summaryColumn) {
		r.summaryColumn = e.column
	}
	if row.cell == "help [command]" {
		return // A library's own row, not a command of the program.
	}
	if i, known := r.position[names[0]]; known && isCommandName(firstWord(row.arguments)) {
		r.commands[i].Summary = "" // Rows such as "shelf add" and "shelf list" do not describe "shelf".
		return
	}
	r.addCommand(spec.Command{
		Name:    names[0],
		Aliases: commandNames(append(names[1:], n.aliases...)),
		Summary: firstSentence(n.description),
	})
}

// standsAsRow reports whether l is placed as the rows of the current section are.
func (r *reader) standsAsRow(l line) bool {
	if l.indent == r.section.indent && r.section.kind == commandSection && strings.HasPrefix(l.text, "- ") {
		return lastByte(firstWord(l.text[len("- "):])) == ':'
	}
	if l.indent > r.section.indent {
		return r.rowIndent == 0 || l.indent <= r.rowIndent+2
	}
	if r.section.kind != commandSection {
		return false
	}
	// At the heading's own margin, a row has its summary beside it or below it.
	if r.inGrid || strings.Contains(l.text, "  ") {
		return true
	}
	below := r.peek(0)
	summaryBelow := below.indent > l.indent && isCapitalised(below.text) && !strings.Contains(below.text, "  ")
	return summaryBelow && r.rowIndent <= l.indent && lastByte(l.text) != ':'
}

// namesCommand rules out a lone letter, the "or" of a usage form, and a file's name outside a list of commands.
func (r *reader) namesCommand(names []string) bool {
	if len(names) == 0 || len(names) == 1 && (len(names[0]) == 1 || names[0] == "or") {
		return false
	}
	return r.section.kind == commandSection || !strings.Contains(names[0], ".")
}

// standsApart reports whether l is set above its summary like the other rows,
// though bare operands make it read as a sentence.
func (r *reader) standsApart(l line) bool {
	aligned := l.indent > 0 && l.indent == r.rowIndent
	return aligned && r.peek(0).indent > l.indent && r.peek(-2).text == "" && isAlnum(lastByte(l.text))
}

// isCategory reports whether l is a title such as "upkeep:" above deeper rows.
func (r *reader) isCategory(l line) bool {
	isTitle := lastByte(l.text) == ':' && !strings.Contains(l.text, "  ")
	if !isTitle || r.peek(0).indent <= l.indent {
		return false
	}
	name, summary := cutGap(r.peek(0).text)
	names, rest := cutCommandNames(name)
	return names != nil && rest == "" && summary != ""
}

// hangsLeft reports whether an alias stands to the left of the column of names, as "rm, " does in "rm, remove".
func (r *reader) hangsLeft(l line, alias string) bool {
	column := l.indent + len(alias) + len(", ")
	return r.rowIndent == column || r.peek(0).indent == column
}

// readCommandNames takes a line that is one of several that list bare names, parted by commas.
func (r *reader) readCommandNames(text string) bool {
	names := splitList(text)
	continued := lastByte(text) == ',' || lastByte(r.peek(-2).text) == ','
	if len(names) < 4 && !continued || slices.ContainsFunc(names, func(name string) bool { return !isCommandName(name) }) {
		return false
	}
	r.addCommands(names)
	return true
}

// readCommandGrid takes a line of bare names set in columns.
func (r *reader) readCommandGrid(text string) bool {
	var names []string
	for text != "" {
		var name string
		name, text = cutGap(text)
		if !isCommandName(name) {
			return false
		}
		names = append(names, name)
	}
	// Only the last line of a grid may be short.
	r.inGrid = len(names) > 2 || r.inGrid && r.peek(-2).text != ""
	if r.inGrid {
		r.addCommands(names)
	}
	return r.inGrid
}
