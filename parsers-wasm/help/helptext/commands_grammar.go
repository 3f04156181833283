package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// readObjects takes a rule's alternatives as subcommands, if the usage has a command follow that word:
// "prog [ OPTIONS ] OBJECT { COMMAND | help }".
func (r *reader) readObjects(name, body string) bool {
	leads := func(form string) bool {
		_, rest, found := strings.Cut(form, " "+name+" ")
		return found && startsWith(strings.TrimLeft(rest, "{[ "), "command")
	}
	names := alternatives(body)
	if names == nil || !slices.ContainsFunc(r.usage, leads) {
		return false
	}
	r.addCommands(names)
	return true
}

// alternatives returns the names in "{ add | del }", or nil if the group holds anything else.
func alternatives(group string) []string {
	if !isWrapped(group, '{') && !isWrapped(group, '[') {
		return nil
	}
	names := strings.Split(group[1:len(group)-1], "|")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
		if !isCommandName(names[i]) {
			return nil
		}
	}
	return names
}

// formVerbs returns the subcommands that open a form after depth others, in braces: "prog pot {add|del} NAME".
// In a spaced grammar, they may also open an optional group: "prog pot [ show [ NAME ] ]".
func formVerbs(form string, depth int) []string {
	path, rest := cutPath(form)
	if len(path) != depth || depth == 0 {
		return nil
	}
	group := wordAt(rest, 0).text
	if names := alternatives(group); at(group, 0) == '{' || strings.HasPrefix(group, "[ ") && len(names) > 2 {
		return names
	}
	verb := firstWord(strings.TrimPrefix(group, "[ "))
	if isCommandName(verb) && strings.HasPrefix(group, "[ "+verb+" [") {
		return []string{verb}
	}
	return nil
}

// withoutLeadingFlags drops the program's flags from the forms that have some before the path,
// "prog [-all] pot del", where the first form shows that the page is the path's own.
func withoutLeadingFlags(forms, path []string) []string {
	first, _ := cutPath(forms[0])
	if len(path) == 0 || len(first) == 0 || first[0] != path[0] {
		return forms
	}
	forms = slices.Clone(forms)
	for i, form := range forms {
		flags := wordAt(form, wordAt(form, 0).next)
		if startsWithAny(flags.text, "[-", "[ -") && firstWord(form[flags.next:]) == path[0] {
			forms[i] = form[:flags.start] + form[flags.next:]
		}
	}
	return forms
}

// readStackedCommands takes rows such as "fire [POT]:" at their heading's margin, above an indented summary.
// Rows that share a summary are names of one subcommand.
func (r *reader) readStackedCommands(l line) bool {
	if r.section.kind != commandSection || l.indent != r.section.indent || r.rowIndent > l.indent {
		return false
	}
	var names []string
	row := l
	for len(names) < maxSpellings && row.indent == l.indent && isColonRow(row.text) {
		names = append(names, firstWord(strings.TrimSuffix(row.text, ":")))
		row = r.peek(len(names) - 1)
	}
	isSummary := row.indent > l.indent && strings.Contains(row.text, " ") && !strings.Contains(row.text, "  ")
	if names == nil || !isSummary || startsFlag(row.text) || classify(names[0]) != groupSection {
		return false
	}
	r.next += len(names) - 1
	e := entry{indent: l.indent}
	r.readBody(l, &e)
	summary := firstSentence(readNotes(&e, false).description)
	r.addCommand(spec.Command{Name: names[0], Aliases: commandNames(names[1:]), Summary: summary})
	return true
}

// isColonRow reports whether text is a name, perhaps its placeholders, and a colon.
func isColonRow(text string) bool {
	cell, closed := strings.CutSuffix(text, ":")
	name, arguments, _ := strings.Cut(cell, " ")
	return closed && isCommandName(name) && (arguments == "" || isPlaceholder(firstWord(arguments)))
}
