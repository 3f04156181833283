package helptext

import (
	"slices"
	"strings"
)

// readAliasLine takes "Aliases: ls, list", or the first line under such a heading.
func (r *reader) readAliasLine(l line) bool {
	if r.aliases != nil {
		return false
	}
	list, labelled := cutAny(l.text, "aliases: ", "alias: ")
	if labelled && l.indent > 0 || !labelled && r.section.kind != aliasSection {
		return false
	}
	r.aliases = siblingNames(splitList(list), r.invocationWords())
	return true
}

// siblingNames keeps the aliases that can stand for the last word of the invocation.
// An alias is a name, or a whole command line, which counts only if it has the same parent.
func siblingNames(aliases, invocation []string) []string {
	own := ""
	parent := ""
	if last := len(invocation) - 1; last > 0 {
		own = invocation[last]
		parent = strings.Join(invocation[:last], " ") + " "
	} else if len(aliases) > 0 {
		own = aliases[0]
	}
	for i, alias := range aliases {
		aliases[i] = strings.TrimPrefix(alias, parent)
	}
	return commandNames(slices.DeleteFunc(aliases, func(name string) bool { return name == own }))
}
