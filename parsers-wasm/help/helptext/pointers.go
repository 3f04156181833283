package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// sentenceReach is how far the words around a pointer are read.
const sentenceReach = 160

// pointers finds the other pages that a page names for more of its flags or subcommands.
func pointers(p *page, f *format, path []string, text string) []spec.Pointer {
	var found []spec.Pointer
	add := func(lists spec.Listing, args ...string) {
		pointer := spec.Pointer{Args: args, Lists: lists}
		if pointer.AsksForHelp() && len(found) < spec.MaxPointers && !slices.ContainsFunc(found, pointer.Equal) {
			found = append(found, pointer)
		}
	}
	for from := 0; p.program != ""; {
		i := strings.Index(text[from:], p.program+" ")
		if i < 0 {
			break
		}
		start := from + i
		from = start + len(p.program) + 1
		if sibling, flag := p.siblingAfterColon(text, start, path); sibling != "" {
			add(spec.FlagListing, sibling, flag)
		}
		if !isQuote(at(text, start-1)) {
			continue
		}
		length := strings.IndexAny(text[from:min(len(text), from+sentenceReach)], "'\"`")
		if length <= 0 {
			continue
		}
		args := strings.Fields(text[from : from+length])
		if (spec.Pointer{Args: args, Lists: spec.FlagListing}).AsksForHelp() {
			add(p.listingOf(args, path, sentenceAround(text, start, from+length)), args...)
		}
	}
	if len(path) == 0 && len(p.commands) > 0 {
		if flag := p.listingFlag(); flag != "" {
			add(spec.CommandListing, flag)
		}
	}
	if f.name == "cobra" && len(p.commands) == 0 && slices.ContainsFunc(p.usage, endsInCommand) {
		add(spec.CommandListing, slices.Concat([]string{"__complete"}, path, []string{""})...)
	}
	return found
}

// siblingAfterColon reads the line at start, below "It also accepts the options of fire. Run:" or
// "This is an alias for:". It returns the subcommand whose flags this one takes, and its help flag.
func (p *page) siblingAfterColon(text string, start int, path []string) (sibling, flag string) {
	before := strings.TrimRight(text[max(0, start-2*sentenceReach):start], " \t")
	if len(path) != 1 || !strings.HasSuffix(before, ":\n") {
		return "", ""
	}
	if i := strings.LastIndex(before, "\n\n"); i >= 0 {
		before = before[i:]
	}
	before = strings.Join(strings.Fields(before), " ")
	row, _, _ := strings.Cut(text[start:min(len(text), start+sentenceReach)], "\n")
	words := strings.Fields(row)
	if len(words) != 3 || words[1] == path[0] {
		return "", ""
	}
	switch {
	case strings.Contains(before, "also accept") && containsAny(before, "options", "flags"):
		return words[1], words[2]
	case strings.HasSuffix(before, "alias for:") && startsFlag(words[2]):
		return words[1], "--help"
	}
	return "", ""
}

func endsInCommand(form string) bool {
	return strings.HasSuffix(form, " [command]") && !strings.Contains(form, " help ")
}

// sentenceAround returns, in lower case, the sentence that holds text[start:end], without that part.
func sentenceAround(text string, start, end int) string {
	before := text[max(0, start-sentenceReach):start]
	after := text[end:min(len(text), end+sentenceReach)]
	for _, stop := range []string{". ", ".\n", "\n\n"} {
		if i := strings.LastIndex(before, stop); i >= 0 {
			before = before[i+len(stop):]
		}
		after, _, _ = strings.Cut(after, stop)
	}
	return strings.ToLower(strings.Join(strings.Fields(before+" "+after), " "))
}

// listingOf says what a quoted command lists of the command at path, by the sentence that quotes it.
func (p *page) listingOf(args, path []string, sentence string) spec.Listing {
	if len(args) == 0 {
		return ""
	}
	topic := args[len(args)-1]
	_, isSubcommand := p.position[topic]
	switch {
	case topic == "commands" || topic == "-a" || topic == "--all" || len(args) == 1 && startsFlag(topic):
		if len(path) == 0 && strings.Contains(sentence, "commands") && containsAny(sentence, "list", "all ") {
			return spec.CommandListing
		}
	case isSubcommand && topic != "options", slices.Contains(path, topic):
		// That page is read as a command's own.
	case containsAny(topic, "flag", "options"):
		if len(path) > 0 || containsAny(sentence, "global", "all commands", "any command", "common") {
			return spec.FlagListing
		}
	case len(path) > 0 && containsAny(sentence, "about "+topic+" flags", "about "+topic+" options"):
		// Unless its usage has a place for them, the command takes only a few.
		if slices.ContainsFunc(p.usage, func(form string) bool { return strings.Contains(form, "["+topic) }) {
			return spec.FlagListing
		}
	}
	return ""
}

// listingFlag returns the switch whose description says that it lists the subcommands.
func (p *page) listingFlag() string {
	for i := range p.entries {
		e := &p.entries[i]
		for _, f := range e.flags {
			if f.value != "" || !containsAny(f.name, "--list", "commands") {
				continue
			}
			text, _ := paragraph(e.inline, e.body)
			if containsAny(text, "installed commands", "available commands", "all commands", "subcommands") {
				return f.name
			}
		}
	}
	return ""
}
