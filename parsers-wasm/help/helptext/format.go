package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// format holds what a family of help pages means by notation that others use differently.
type format struct {
	name string
	// framework is set where a known library printed the page and parses the arguments.
	framework bool
	join      spec.Join
	// exactChoices: the library refuses any value that it does not list.
	exactChoices bool
	// oneValue: a flag takes one value, whatever its placeholder looks like.
	oneValue bool
	// typeNames: a placeholder such as "int" names the type that the library converts to.
	typeNames bool
	// bracketsRequire: square brackets hold a required value's choices.
	bracketsRequire bool
	// dotsRepeat: "..." after a value means that the flag repeats, not that it takes many words.
	dotsRepeat bool
	// tagged: only a tag such as "[string]" tells whether there is a value.
	tagged bool
	// defaultValues: the text after "=" is the default, and "true" or "false" marks a switch.
	defaultValues bool
	// equalsFalse: a switch is turned off by "=false".
	equalsFalse bool
	// listsOnce: each flag has one entry, so a second is only prose about it.
	listsOnce bool
	// exactEquals: a value is shown after "=" only where no other form works.
	exactEquals bool
	// exactUsage: the usage is generated, so it shows each value, and brackets every flag that may be left out.
	exactUsage bool
	// literalDefaults: a number or a quoted text after "=" is the default, not a placeholder.
	literalDefaults bool
	// untyped: nothing tells a switch from a flag with a value.
	untyped bool
}

const either = spec.JoinEither

var (
	argp     = format{name: "argp", framework: true, join: either, oneValue: true}
	argparse = format{
		name: "argparse", framework: true, join: either,
		exactChoices: true, listsOnce: true, exactUsage: true,
	}
	clap = format{
		name: "clap", framework: true, join: either,
		exactChoices: true, dotsRepeat: true, listsOnce: true, exactEquals: true,
	}
	click = format{
		name: "click", framework: true, join: either,
		exactChoices: true, typeNames: true, bracketsRequire: true, oneValue: true, listsOnce: true,
	}
	cobra = format{
		name: "cobra", framework: true, join: either,
		oneValue: true, typeNames: true, bracketsRequire: true, equalsFalse: true, listsOnce: true,
		literalDefaults: true,
	}
	commander   = format{name: "commander", framework: true, join: either, exactChoices: true, oneValue: true}
	commandLine = format{name: "System.CommandLine", framework: true, join: either, exactChoices: true, oneValue: true}
	getopt      = format{name: "getopt", framework: true, join: either, dotsRepeat: true}
	git         = format{name: "git", framework: true, join: either, oneValue: true}
	goFlag      = format{
		name: "goflag", framework: true, join: spec.JoinSeparate,
		oneValue: true, typeNames: true, bracketsRequire: true, equalsFalse: true,
	}
	// This layout hides which values are optional, and only "=" joins those.
	kubectl = format{
		name: "cobra", framework: true, join: spec.JoinEquals,
		oneValue: true, defaultValues: true, equalsFalse: true,
	}
	kong = format{
		name: "kong", framework: true, join: either,
		oneValue: true, dotsRepeat: true, literalDefaults: true, exactUsage: true,
	}
	picocli = format{name: "picocli", framework: true, join: either, dotsRepeat: true, exactUsage: true}
	urfave  = format{
		name: "urfave/cli", framework: true, join: spec.JoinSeparate,
		oneValue: true, typeNames: true, equalsFalse: true,
	}
	// Under cobra any flag takes "=value", so that is safe where the layout hides which ones need it.
	fang     = format{name: "cobra", framework: true, join: spec.JoinEquals, equalsFalse: true, untyped: true}
	optparse = format{name: "optparse", framework: true, join: either, oneValue: true, bracketsRequire: true}
	spectre  = format{name: "Spectre.Console", framework: true, join: either, oneValue: true}
	yargs    = format{name: "yargs", framework: true, join: either, exactChoices: true, tagged: true}

	perl     = format{name: "perl", dotsRepeat: true}
	bsd      = format{name: "bsd", dotsRepeat: true}
	handMade = format{name: "custom"}
)

// recognise names the family of a page from its layout, and from the words that a library uses for its own help flag.
func recognise(p *page) *format {
	c := gatherClues(p)
	half := len(p.entries) / 2
	switch {
	case len(p.entries) == 0 && len(p.commands) == 0:
		return &bsd
	case c.typeTags > 0 && c.values <= half:
		return &yargs
	case c.values == 0 && p.hasFangWording(c.help):
		return &fang
	case c.colonDefaults > half:
		return &kubectl
	case c.goFlagRows > half || startsWith(p.usageLabel, "usage of ") && c.equals == 0 && c.longs == 0:
		return &goFlag
	}
	if f := formatByHelpFlag(p, c.help); f != nil && c.words <= c.longs {
		return f
	}
	switch {
	case p.hasArgparseHeading:
		return &argparse
	case c.clapTags > 0 && c.equals <= c.values/2:
		return &clap
	case c.goTypes > 0 && c.longs > half && (p.hasFlagsHeading || c.goTypes*2 > c.values):
		return &cobra
	case startsWith(p.usageLabel, "usage:") && isLower(p.usageLabel[0]) && c.gitRows > half:
		return &git
	case c.podRows > half && p.usageLabel == "Usage:":
		return &perl
	case c.equals > 0 && c.words*4 <= c.longs:
		return &getopt
	}
	return &handMade
}

func formatByHelpFlag(p *page, help string) *format {
	lowerLabel := isLower(at(p.usageLabel, 0))
	switch {
	case help == "Show this help message and exit." && !lowerLabel && p.hasPicocliNotation():
		return &picocli
	case startsWith(help, "show context-sensitive help"):
		return &kong
	case startsWith(help, "show help") && isLower(help[0]) && p.usageLabel == "USAGE:":
		return &urfave
	case startsWith(help, "show this help message and exit") && !lowerLabel:
		return &optparse
	case startsWith(help, "show this help message and exit"), lowerLabel && p.hasArgparseUsage():
		return &argparse
	case help == "Show this message and exit.":
		return &click
	case startsWith(help, "give this help list"):
		return &argp
	case startsWithAny(help, "help for ", "show help for command"):
		return &cobra
	case startsWithAny(help, "display help for command", "output usage information"):
		return &commander
	case startsWithAny(help, "show help and usage information", "show command line help"):
		return &commandLine
	case help == "Prints help information" && p.usageLabel == "USAGE:" && !p.hasClapSections():
		return &spectre
	case help == "Print help", startsWithAny(help, "print help (see", "print help information", "prints help information"):
		return &clap
	case startsWith(help, "display this help"):
		return &getopt
	}
	return nil
}

// hasFangWording takes the description of the page's own help flag.
func (p *page) hasFangWording(help string) bool {
	return p.usageLabel == "USAGE" && strings.HasPrefix(help, "Help for ") &&
		strings.Contains(p.usageText(), "[--flags]")
}

// hasArgparseUsage recognises argparse where the program has reworded the help flag.
func (p *page) hasArgparseUsage() bool {
	return p.hasOptionsHeading && len(p.usage) > 0 && strings.Contains(p.usage[0], " [-h] ")
}

// hasPicocliNotation tells picocli from the Python libraries that have its wording:
// it writes "=<value>", or bundles "-hV".
func (p *page) hasPicocliNotation() bool {
	if len(p.usage) > 0 && containsAny(p.usage[0], "=<", "hV]", "hvV]") {
		return true
	}
	return slices.ContainsFunc(p.entries, func(e entry) bool {
		return e.flags[0].join == spec.JoinEquals && isShort(e.flags[0].name)
	})
}

// hasClapSections tells early clap from Spectre.Console, which copied its wording.
func (p *page) hasClapSections() bool {
	for _, l := range p.lines {
		if l.text == "FLAGS:" || l.text == "ARGS:" || l.text == "SUBCOMMANDS:" {
			return true
		}
	}
	return false
}

// clues counts the entries that show each trait.
type clues struct {
	longs, words, values, equals int
	typeTags, clapTags           int
	goTypes, colonDefaults       int
	goFlagRows, gitRows, podRows int
	// help is the description of the help flag.
	help string
}

func gatherClues(p *page) clues {
	var c clues
	count := func(counter *int, trait bool) {
		if trait {
			*counter++
		}
	}
	for i := range p.entries {
		e := &p.entries[i]
		f := e.flags[len(e.flags)-1]
		ending := e.inline
		if len(e.body) > 0 {
			ending = e.body[len(e.body)-1].text
		}
		tabbedBelow := len(e.body) > 0 && e.body[0].tabbed
		count(&c.longs, isLong(f.name))
		count(&c.words, isWord(f.name))
		count(&c.values, f.value != "")
		count(&c.equals, isLong(f.name) && f.join == spec.JoinEquals)
		count(&c.typeTags, lastByte(ending) == ']' && containsAny(ending, "[boolean]", "[string]", "[number]", "[array]"))
		count(&c.clapTags, lastByte(ending) == ']' && containsAny(ending, "[possible values: ", "[env: "))
		count(&c.goTypes, f.join == spec.JoinSeparate && isGoType(f.value))
		count(&c.colonDefaults, f.join == spec.JoinEquals && f.colon && e.inline == "")
		goFlagColumns := e.indent == 2 && e.column == 8
		count(&c.goFlagRows, goFlagColumns && len(e.flags) == 1 && !isLong(f.name) && (tabbedBelow || isShort(f.name)))
		count(&c.gitRows, e.indent == 4 && e.column == 26)
		count(&c.podRows, e.indent == 4 && e.inline == "" && e.described())
		if c.help == "" && (f.name == "--help" || e.flags[0].name == "--help" || f.name == "-h") {
			c.help, _ = paragraph(e.inline, e.body)
		}
	}
	return c
}
