package helptext

import (
	"slices"
	"strings"
)

// completePagePhrases are how an abridged page speaks of the complete one.
var completePagePhrases = []string{
	"all options", "more options", "full help", "all the options", "long help", "all available", "advanced options",
	"complete list of options", "full list of options", "all possible", "all flags",
	"extra help", "additional help",
}

// fullHelp returns the arguments that an abridged page names for a complete list of options.
func fullHelp(p *page) []string {
	var best []string
	consider := func(args []string, context string) {
		if args == nil || !containsAny(strings.ToLower(context), completePagePhrases...) {
			return
		}
		// Of two pointers the first is the smaller page.
		if best == nil {
			best = args
		}
	}
	for _, i := range p.prose {
		if text := p.lines[i].text; len(text) < maxDescription {
			args := findHelpArgs(text)
			if len(args) > 0 && args[len(args)-1] == "all" && strings.Contains(text, "|all") {
				return args // It is one of the sections that the page offers.
			}
			consider(args, text)
		}
	}
	for i := range p.entries {
		e := &p.entries[i]
		for _, f := range e.flags {
			if args := helpArgs(f.name, f.value); args != nil {
				text, _ := paragraph(e.inline, e.body)
				consider(args, text)
			}
		}
	}
	return best
}

// findHelpArgs finds a request for fuller help inside a sentence.
func findHelpArgs(text string) []string {
	if !strings.Contains(text, "-h") && !strings.Contains(text, "-long-help") {
		return nil
	}
	words := strings.Fields(text)
	for i := range words {
		words[i] = strings.Trim(words[i], "\"'`.,()")
	}
	for i, word := range words {
		following := ""
		if i+1 < len(words) {
			following = words[i+1]
		}
		if args := helpArgs(word, following); args != nil {
			return args
		}
	}
	return nil
}

func helpArgs(name, value string) []string {
	switch name {
	case "--help-all", "--long-help", "--longhelp", "--full-help", "--fullhelp", "--help-full",
		"--help=all", "--help=verbose", "--help=full", "--all-help", "-hh", "--help-extra":
		return []string{name}
	case "-h", "--help", "-help":
		if isWrapped(value, '<') && slices.Contains(strings.Split(value[1:len(value)-1], "|"), "all") {
			value = "all"
		}
		switch value {
		case "all", "long", "full", "--all", "--verbose":
			return []string{name, value}
		}
	}
	return nil
}
