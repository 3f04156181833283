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
	inGrid    bool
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

func isCommandName(s string) bool {
	return (isLower(at(s, 0)) || isDigit(at(s, 0)) && isLower(lastByte(s))) && isAlnum(lastByte(s)) && len(s) <= maxName &&
		consistsOf(s, func(c byte) bool { return isNameByte(c) || c == ':' })
}

// commandNames keeps the names that a subcommand can have.
func commandNames(names []string) []string {
	if names = slices.DeleteFunc(names, func(name string) bool { return !isCommandName(name) }); len(names) == 0 {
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
		return len(r.commands) > 0 || slices.ContainsFunc(r.usage[:min(len(r.usage), 3)], func(form string) bool {
			return strings.HasSuffix(form, " [command]") || strings.Contains(form[:min(len(form), maxDescription)], " <command>")
		})
	}
	return false
}

// readCommandSet reads argparse's "{a,b}" line, which the usage shows with "..." if it names subcommands.
func (r *reader) readCommandSet(l line) bool {
	set, _ := cutGap(l.text)
	if !isWrapped(set, '{') || len(r.usage) == 0 || len(r.commands) > 0 || !strings.HasSuffix(r.usage[0], "...") ||
		r.section.kind != commandSection && !strings.HasSuffix(r.usage[0], set+" ...") {
		return false
	}
	for below := r.peek(0); below.indent > l.indent+longColumn; below = r.peek(0) {
		r.next++
	}
	r.section.kind = commandSection
	aliases := map[string]bool{}
	for below := r.peek(0); below.indent > l.indent; below = r.peek(0) {
		r.next++
		r.readCommand(below)
	}
	for _, command := range r.commands {
		for _, alias := range command.Aliases {
			aliases[alias] = true
		}
	}
	for _, name := range splitList(set[1 : len(set)-1]) {
		if !aliases[name] && isCommandName(name) {
			r.addCommand(spec.Command{Name: name})
		}
	}
	return true
}

// readCommand takes a row such as "build, b   Compile" with the lines that describe it.
func (r *reader) readCommand(l line) bool {
	if l.indent <= r.section.indent && (r.section.kind != commandSection || !strings.Contains(l.text, "  ") && !r.inGrid) || r.rowIndent > 0 && l.indent > r.rowIndent+2 {
		return false
	}
	if r.section.kind == commandSection && r.readCommandGrid(l.text) {
		return true
	}
	cell, inline := cutCommandCell(l.text)
	cell, prefixed := r.cutInvocation(cell)
	below := r.peek(0)
	if inline == "" && !prefixed && r.section.kind == commandSection && r.readCommandNames(cell) {
		return true
	}
	names, rest := cutCommandNames(cell)
	if len(names) == 0 || len(names[0]) == 1 || isSentence(cell) && !prefixed || cell == r.program && inline == "" {
		return false
	}
	if inline == "" && below.indent <= l.indent && (rest != "" && !isPlaceholder(firstWord(rest)) || prefixed && below.text != "" && !r.isProgram(firstWord(below.text)) || r.section.kind != commandSection) {
		return false
	}
	e := entry{head: head{inline: inline}, indent: l.indent}
	r.readBody(l, &e)
	n := readNotes(&e, false)
	r.rowIndent = l.indent
	if cell == "help [command]" {
		return true // A library's own row, not a command of the program.
	}
	r.addCommand(spec.Command{Name: names[0], Aliases: commandNames(append(names[1:], n.aliases...)), Summary: firstSentence(n.description)})
	return true
}

// cutCommandCell parts a row at its gap, or at the dash or colon that stands for one.
func cutCommandCell(text string) (cell, inline string) {
	cell, inline = cutGap(text)
	if name, rest, dashed := strings.Cut(cell, " - "); dashed {
		return name, text[len(cell)-len(rest):]
	}
	if name := firstWord(cell); lastByte(name) == ':' {
		return name[:len(name)-1], text[skipSpace(text, len(name)):]
	}
	if name := firstWord(cell); inline == "" && len(name) > 12 && isCapitalised(text[skipSpace(text, len(name)):]) {
		return name, text[len(name)+1:]
	}
	// Arguments may fill the column, and leave one space before the summary.
	for w := wordAt(cell, len(firstWord(cell))); inline == "" && w.next < len(cell); {
		if w = wordAt(cell, w.next); !isPlaceholder(w.text) {
			break
		}
		if isCapitalised(cell[w.next:]) {
			return cell[:w.next-1], cell[w.next:]
		}
	}
	inline, _ = cutAny(inline, "- ", ": ", "-- ", "# ")
	return cell, inline
}

// cutInvocation removes the program's name, and the subcommands that lead to this page, from the start of a row.
func (r *reader) cutInvocation(cell string) (string, bool) {
	invocation := r.program
	if len(r.usage) > 0 {
		invocation = r.usage[0]
	}
	first := firstWord(cell)
	if first == cell || !r.isProgram(first) && first != firstWord(invocation) {
		return cell, false
	}
	for first != "" {
		cell = cell[skipSpace(cell, len(first)):]
		invocation = invocation[skipSpace(invocation, len(firstWord(invocation))):]
		if first = firstWord(cell); first != firstWord(invocation) || !isCommandName(first) {
			break
		}
	}
	return cell, true
}

// cutCommandNames reads "a, b", "a|b" or "a (b, c)", and returns the arguments that follow.
func cutCommandNames(cell string) (names []string, rest string) {
	for more := true; more && len(names) < maxSpellings; {
		end := span(cell, 0, func(c byte) bool { return !isSpace(c) && c != ',' && c != '|' && c != ')' && c != '*' })
		if !isCommandName(cell[:end]) {
			break
		}
		names = append(names, cell[:end])
		cell, more = cutAny(cell[end:], ", ", ",", " | ", "|", " (")
	}
	return names, strings.TrimLeft(cell, " )*")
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
		if name, text = cutGap(text); !isCommandName(name) {
			return false
		}
		names = append(names, name)
	}
	// Only the last line of a grid may be short.
	if r.inGrid = len(names) > 2 || r.inGrid && r.peek(-2).text != ""; r.inGrid {
		r.addCommands(names)
	}
	return r.inGrid
}
