package helptext

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Some pages list a flag without the value that it takes. Only its name and description can then tell.

// impliesValue reports whether a hand-made description shows a value that the flag's notation leaves out.
func (t *table) impliesValue(name string, n *notes) bool {
	if n.required && (t.rules == &getopt || !t.rules.framework) {
		return true // A switch that must be given would say nothing.
	}
	if t.rules.framework && t.rules != &getopt || n.typeTag == "boolean" {
		return false
	}
	// A switch may well print the number of something.
	if n.namesValue() || !t.rules.framework && startsWithAny(n.description, "number of ", "the number of ") {
		return true
	}
	if t.rules.framework || t.valued*8 > t.longs+t.words {
		return false
	}
	return n.typeTag != "" || n.suggestsValue() || isNamedForValue(name, n.description) ||
		containsAny(n.description, valuePhrases...)
}

// valuePhrases are how a description refers to a value that the flag's own line does not show.
var valuePhrases = []string{
	"this many", "this string", "this file", "this pattern", "the given ", "the specified ", "file(s)", "(<",
}

// suggestsValue reports whether the notes are those of a flag with a value, on a page that shows no placeholders.
func (n *notes) suggestsValue() bool {
	switch strings.ToLower(n.defaultValue) {
	case "true", "false", "on", "off":
		return false
	}
	return n.hasDefault || n.choices != nil || n.required ||
		startsWithAny(n.description, "<", "path ", "comma-", "comma ", "specify ", "list of ", "name of ",
			"number of ", "file ", "directory ", "location ")
}

// namesValue reports whether the notes leave little doubt of a value, even on a page that shows most placeholders.
func (n *notes) namesValue() bool {
	noun, _ := cutAny(n.description, "the ")
	return startsWithAny(noun, "path to ", "name of ", "comma-separated list", "comma separated list") ||
		containsAny(n.description, "akes an argument", "be comma-separated") || strings.Contains(n.defaultValue, "/")
}

// isNamedForValue reports whether a flag is named after what it is given,
// as "--glaze-file" is and "--show-file" is not.
func isNamedForValue(name, description string) bool {
	name = strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-")
	noun := name[strings.LastIndexByte(name, '-')+1:]
	object, hasVerb := cutAny(description, "output ", "write ", "use ")
	if hasVerb && !startsWith(object, noun) && !startsWithAny(object, "to ", "this ") {
		return false // "Output file" is a thing, and "Output JSON" an action.
	}
	switch noun {
	case "file", "dir", "directory", "path":
		if !strings.Contains(name, "-") {
			return false // Alone, these often say what kind of thing to act on.
		}
	case "pattern", "prefix", "suffix", "charset", "encoding", "config", "format", "size", "url", "port":
	default:
		return false
	}
	return description != "" && !startsWithVerb(name) && !startsWithVerb(description)
}

// switchVerbs are the words with which switches are named and described.
var switchVerbs = []string{
	"no-", "with", "show", "print", "list", "display", "dump", "report", "ignore", "skip", "keep", "strip", "preserve",
	"disable", "enable", "do ", "don", "check", "sort", "only", "force", "follow", "remove", "include", "export",
	"update", "use-", "auto", "if ", "whether",
}

func startsWithVerb(text string) bool {
	return startsWithAny(text, switchVerbs...)
}

// guessArity leaves the value optional unless the description decides, so that either use can be written.
func guessArity(n *notes) spec.Arity {
	switch {
	case startsWithAny(n.description, "whether ", "enable ", "disable ", "do not ", "don't ", "help for ", "version for "):
		return spec.NoValue
	case n.suggestsValue() || n.namesValue():
		return spec.RequiredValue
	}
	return spec.OptionalValue
}
