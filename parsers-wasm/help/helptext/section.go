package helptext

import (
	"slices"
	"strings"
)

type sectionKind int

const (
	noSection sectionKind = iota
	// groupSection has a title that says nothing about its rows.
	groupSection
	aboutSection
	aliasSection
	commandSection
	exampleSection
	operandSection
	operatorSection
	optionSection
	// asideSection lists things that look like subcommands and are not.
	asideSection
)

// section is the part of the page under one heading.
type section struct {
	kind sectionKind
	// title is the heading in lower case.
	title     string
	indent    int
	inherited bool
	// takesValues is set where the heading says that every option below takes a value.
	takesValues bool
}

const maxHeading = 100

// readHeading starts a new section if l is a heading.
func (r *reader) readHeading(l line) bool {
	text := l.text
	if len(text) > maxHeading || !isLetter(text[0]) {
		return false
	}
	if text == "DEFAULT" && l.indent > 0 {
		r.defaultColumn = l.indent
		return true
	}
	labelled := isRule(r.peek(0).text) && len(r.usage)+len(r.intro) > 0 || lastByte(text) == ':' || isListTitle(text) || isCaps(text) && !strings.ContainsAny(text, "[<=.")
	below := r.peek(0)
	if below.text == "" {
		below = r.peek(1)
	}
	// A heading with no colon is a short line on its own, above an indented list.
	if !labelled && (r.peek(-2).text != "" || below.indent <= l.indent || lastByte(text) == '.' ||
		len(r.entries)+len(r.commands) == 0 && !startsWithAny(text, "commands", "options", "subcommands")) {
		return false
	}
	title := strings.ToLower(strings.TrimSuffix(text, ":"))
	kind := classify(title)
	if kind == commandSection && isLower(text[0]) && !strings.Contains(title, "command") && lastByte(below.text) == ':' {
		kind = exampleSection // A key such as "tasks:" in a sample file.
	}
	if kind == groupSection {
		if r.section.kind == exampleSection && l.indent > r.section.indent {
			return true
		}
		if r.section.kind == noSection && strings.Count(title, " ") > 3 {
			return false // An introduction may end in a colon.
		}
	}
	r.section = section{kind: kind, title: title, indent: l.indent}
	r.rowIndent = 0
	r.summaryColumn = 0
	r.defaultColumn = 0
	r.hasArgparseHeading = r.hasArgparseHeading || text == "positional arguments:" || text == "optional arguments:"
	if kind == optionSection {
		r.hasOptionsHeading = true
		r.section.takesValues = containsAny(title, "that take ", "that require ", "taking ", "requiring ", "with arg", "with value") &&
			!strings.Contains(title, " no ")
		r.hasFlagsHeading = r.hasFlagsHeading || strings.HasSuffix(text, "Flags:")
		r.section.inherited = startsWithAny(title, "inherited ", "options inherited") ||
			title == "global flags" || title == "global options" && r.isSubcommandPage()
	}
	return true
}

// isListTitle reports whether text is a title such as "Firing Commands", which needs no colon.
func isListTitle(text string) bool {
	space := strings.LastIndexByte(text, ' ')
	return space > 0 && isUpper(text[0]) && slices.Contains([]string{"commands", "Commands", "Flags"}, text[space+1:]) && strings.Count(text, " ") < 3
}

func classify(title string) sectionKind {
	switch title {
	case "name", "description", "overview", "summary", "about":
		return aboutSection
	case "aliases", "alias":
		return aliasSection
	case "arguments", "args", "positionals", "positional arguments", "parameters", "operands":
		return operandSection
	case "actions", "verbs", "tasks", "operations":
		return commandSection
	}
	title, _, _ = strings.Cut(title, "(")
	switch {
	case strings.TrimSpace(title) == "operators":
		return operatorSection
	case strings.Contains(title, "example"):
		return exampleSection
	case containsAny(title, "topic", "environment", "variable", "exit ", "see also", "learn more", "guides"):
		return asideSection
	case containsAny(title, "option", "flag", "switches", "arguments"):
		return optionSection
	case containsAny(title, "commands", "subcommand"), strings.HasSuffix(title, "command") && len(title) < 20,
		containsAny(title, "command is one of", "command> is one of"):
		return commandSection
	}
	return groupSection
}

// isSubcommandPage reports whether the usage names a subcommand right after the program.
func (p *page) isSubcommandPage() bool {
	if len(p.usage) == 0 {
		return false
	}
	_, rest, _ := strings.Cut(p.usage[0], " ")
	word := firstWord(rest)
	return isCommandName(word) && word != "command"
}
