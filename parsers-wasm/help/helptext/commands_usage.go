package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// addUsageCommands finds subcommands that have no list, only a usage form each.
// It leaves only the forms of the command at the end of path, so that no command gets another's flags.
func (p *page) addUsageCommands(path []string) {
	if len(p.commands) > 0 || len(p.usage) == 0 {
		return
	}
	forms := withoutLeadingFlags(p.usage, path)
	shared := sharedPath(forms)
	if name := soleSubcommand(p.usage, shared, path); name != "" {
		p.addCommand(spec.Command{Name: name})
		return
	}
	names := make([]string, len(p.usage))
	implied := make([]bool, len(p.usage))
	for i, form := range forms {
		names[i], implied[i] = formCommand(form, len(shared))
		if names[i] != "" {
			p.addCommand(spec.Command{Name: names[i]})
		}
		p.addCommands(formVerbs(form, len(shared)))
	}
	// Two forms may be those of sibling commands that share a page.
	if len(p.commands) < 3 {
		p.commandList = commandList{}
		return
	}
	own := ""
	if len(path) > len(shared) && slices.Contains(names, path[len(path)-1]) {
		// A subcommand has printed its parent's page.
		own = path[len(path)-1]
		p.commandList = commandList{}
	}
	for i, form := range p.usage {
		if names[i] == own || own == "" && implied[i] {
			p.ownForms = append(p.ownForms, withoutCommand(form, own))
		}
	}
	p.splitUsage = true
	if own != "" {
		p.usage = p.ownForms
	}
}

// soleSubcommand returns the word that a lone form puts between the path and a marked operand:
// "prog shelf count <name>" on the page of shelf.
func soleSubcommand(forms, shared, path []string) string {
	if len(forms) > 1 || len(path) == 0 || len(shared) != len(path)+1 || !slices.Equal(shared[:len(path)], path) {
		return ""
	}
	if _, rest := cutPath(forms[0]); at(rest, 0) != '<' {
		return ""
	}
	return shared[len(path)]
}

// formCommand returns the subcommand that a form names after depth others, perhaps behind flags.
// It is implied where it opens a group of flags, as in "prog [push [-q]]".
func formCommand(form string, depth int) (name string, implied bool) {
	path, rest := cutPath(form)
	if len(path) > depth {
		return path[depth], false
	}
	name = firstWord(strings.TrimPrefix(rest, "["))
	if isCommandName(name) && startsWith(rest, "["+name+" [-") {
		return name, true
	}
	// Where operands are bare words too, a word behind the flags is one of them.
	for marked := containsAny(form, " <", "[--", " --"); marked && startsWith(rest, "[-"); {
		path, _ = cutPath(rest)
		if len(path) > 0 {
			return path[0], false
		}
		rest = rest[wordAt(rest, 0).next:]
	}
	return "", false
}

// readInvocation takes a subcommand that is named in full above its summary: "prog fire:" or "prog-fire(1)".
func (r *reader) readInvocation(l line) bool {
	if len(r.usage) == 0 || r.peek(0).indent <= l.indent || r.section.kind == exampleSection {
		return false
	}
	name := strings.TrimSuffix(l.text, ":")
	separator := " "
	if r.section.kind == commandSection && name == l.text {
		name = strings.TrimSuffix(l.text, "(1)")
		separator = "-"
	}
	if name == l.text {
		return false
	}
	for _, word := range r.invocationWords() {
		var found bool
		name, found = strings.CutPrefix(name, word+separator)
		if !found {
			return false
		}
	}
	if !isCommandName(name) || startsFlag(r.peek(0).text) {
		return false
	}
	e := entry{indent: l.indent}
	r.readBody(l, &e)
	r.addCommand(spec.Command{Name: name, Summary: firstSentence(readNotes(&e, false).description)})
	return true
}

// invocationWords returns the program and the subcommands that start the first usage form.
func (r *reader) invocationWords() []string {
	if r.invocation == nil && len(r.usage) > 0 {
		const deepest = 16
		path, _ := cutPath(r.usage[0])
		r.invocation = append([]string{firstWord(r.usage[0])}, path[:min(len(path), deepest)]...)
	}
	return r.invocation
}

// sharedPath returns the subcommands with which all the forms start. There is at least one form.
func sharedPath(forms []string) []string {
	shared, _ := cutPath(forms[0])
	for _, form := range forms[1:] {
		words, _ := cutPath(form)
		same := 0
		for same < min(len(shared), len(words)) && shared[same] == words[same] {
			same++
		}
		shared = shared[:same]
	}
	return shared
}

// withoutCommand removes a subcommand that stands behind flags, where it would be read as an operand.
func withoutCommand(form, name string) string {
	if name == "" {
		return form
	}
	return strings.Replace(form, "] "+name+" ", "] ", 1)
}
