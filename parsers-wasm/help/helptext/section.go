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
	if l.indent == 0 && isWrapped(text, '<') && isCapitalised(text[1:]) {
		text = text[1:len(text)-1] + ":"
	}
	if len(text) > maxHeading || !isLetter(text[0]) {
		return false
	}
	if text == "DEFAULT" && l.indent > 0 {
		r.defaultColumn = l.indent
		return true
	}
	below := r.peek(0)
	if below.text == "" {
		below = r.peek(1)
	}
	if !r.isMarkedHeading(text) && !r.isPlainHeading(l, below) {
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
	r.startSection(section{kind: kind, title: title, indent: l.indent}, text)
	return true
}

// isMarkedHeading reports whether a colon, capitals, an underline or its wording make text a heading.
func (r *reader) isMarkedHeading(text string) bool {
	underlined := isRule(r.peek(0).text) && len(r.usage)+len(r.intro) > 0
	return underlined || lastByte(text) == ':' || isListTitle(text) ||
		isCaps(text) && !strings.ContainsAny(text, "[<=.")
}

// isPlainHeading reports whether l is a line on its own, above an indented list.
// Before the first list, only the usual titles count.
func (r *reader) isPlainHeading(l, below line) bool {
	if r.peek(-2).text != "" || below.indent <= l.indent || lastByte(l.text) == '.' {
		return false
	}
	return len(r.entries)+len(r.commands) > 0 || startsWithAny(l.text, "commands", "options", "subcommands")
}

// startSection forgets the columns of the last section, and notes what the heading, as written, says of the page.
func (r *reader) startSection(s section, heading string) {
	r.rowIndent = 0
	r.summaryColumn = 0
	r.defaultColumn = 0
	if heading == "positional arguments:" || heading == "optional arguments:" {
		r.hasArgparseHeading = true
	}
	if s.kind == optionSection {
		r.hasOptionsHeading = true
		r.hasFlagsHeading = r.hasFlagsHeading || strings.HasSuffix(heading, "Flags:")
		s.takesValues = announcesValues(s.title)
		s.inherited = startsWithAny(s.title, "inherited ", "options inherited") ||
			s.title == "global flags" || s.title == "global options" && r.isSubcommandPage()
	}
	r.section = s
}

// isListTitle reports whether text is a title such as "Firing Commands", which needs no colon.
func isListTitle(text string) bool {
	space := strings.LastIndexByte(text, ' ')
	if space <= 0 || !isUpper(text[0]) || strings.Count(text, " ") > 2 {
		return false
	}
	return slices.Contains([]string{"commands", "Commands", "Flags"}, text[space+1:])
}

// announcesValues reports whether a heading says that each option below it takes a value.
func announcesValues(title string) bool {
	return containsAny(title, "that take ", "that require ", "taking ", "requiring ", "with arg", "with value") &&
		!strings.Contains(title, " no ")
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
