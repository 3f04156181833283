// Package manpage reads a command model out of a manual: its man(7) or mdoc(7) source, or the
// page as a formatter printed it.
//
// Either is cut into headings, terms and paragraphs. The synopsis and the entries that define flags
// are then written out as a short help page, which package helptext reads.
//
// Like helptext, it runs in a WASM interpreter: it avoids regexp and fmt, and takes linear time.
package manpage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/parsers-wasm/help/helptext"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// confidence leaves room above it for a plugin that knows a program's manuals better.
const confidence = 0.8

// Parse answers a plugin request. Text that is not the manual of the command gets the zero Reply.
func Parse(request sdk.Request) sdk.Reply {
	if request.Kind != sdk.Manual {
		return sdk.Reply{}
	}
	isSource := isRoff(request.Input)
	read := readPrinted
	if isSource {
		read = readRoff
	}
	d := read(request.Input)
	sections := d.sections()
	name, named := find(sections, "name")
	synopsis, _ := find(sections, "synopsis", "usage")
	forms := d.synopsis(synopsis, request.Name, request.Path)
	own := slices.DeleteFunc(slices.Clone(forms), func(form string) bool {
		return !invokes(form, request.Name, request.Path)
	})
	// A printed page is the command's own answer. A file has only its name to vouch for it, and
	// apt-get(8) is not about a subcommand of apt.
	if !named || isSource && len(request.Path) > 0 && len(own) == 0 {
		return sdk.Reply{}
	}

	manual := request.Input
	request.Kind = sdk.Help
	request.Input = d.helpPage(own, sections, len(request.Path) > 0)
	command := helptext.Parse(request).Command
	command.Name = request.Name
	if len(request.Path) > 0 {
		command.Name = request.Path[len(request.Path)-1]
	}
	command.Summary = d.summary(name, sections)
	command.FullHelp = nil
	command.MoreHelp = nil
	if !isSource && slices.ContainsFunc(forms, func(form string) bool { return showsTrailingHelp(form, request.Name) }) {
		command.FullHelp = []string{"help"}
	}
	prefix := strings.Join(append([]string{request.Name}, request.Path...), "-") + "-"
	// A subcommand may print its group's manual, where a sibling's form has the place.
	isSiblings := len(own) > 0 && len(request.Path) > 0 && !slices.ContainsFunc(own, takesCommand)
	hasPlace := slices.ContainsFunc(forms, takesCommand) && !isSiblings
	var listed []spec.Command
	for _, s := range sections {
		switch {
		case listsCommands(s.title, hasPlace):
			listed = append(listed, d.commands(s, prefix)...)
		case s.title == "commands":
			listed = append(listed, shownIn(own, d.commands(s, prefix))...)
		case s.title == "description" && isSource:
			listed = append(listed, chosenIn(own, d.commands(s, prefix))...)
		}
	}
	respell(command.Subcommands, manual)
	command.Subcommands = distinct(append(listed, command.Subcommands...))
	command.Options = slices.DeleteFunc(command.Options, isForOtherSystems)
	loosen(command.Options, request.Input)
	keepSwitches(command.Options, own, request.Input)
	d.addSynonyms(command.Options, sections)
	switch {
	case isSource:
		d.handDown(&command, sections, own, len(request.Path) == 0)
	case d.isGroupsManual(name, request.Name, request.Path):
		command.Options = shownAfter(command.Name, own, command.Options)
	case len(request.Path) > 0:
		// In a command's help, a subcommand with flags would count as read, so they go to a copy.
		group := command
		group.Subcommands = slices.Clone(command.Subcommands)
		d.handDown(&group, sections, own, false)
		command.Options = group.Options
	}
	return sdk.Reply{Confidence: confidence, Format: "manual", Command: command}
}

func find(sections []section, titles ...string) (section, bool) {
	for _, s := range sections {
		if slices.Contains(titles, s.title) {
			return s, true
		}
	}
	return section{}, false
}

// helpPage writes what a manual says of the command's arguments as a help page.
func (d *document) helpPage(forms []string, sections []section, isSubcommand bool) string {
	var page strings.Builder
	label := "Usage: "
	for _, form := range forms {
		page.WriteString(label + form + "\n")
		label = "   or: "
	}
	for _, s := range sections {
		d.writeOptions(&page, s, isSubcommand)
	}
	return page.String()
}

// summary returns what follows the dash under NAME, or else the description's first sentence.
func (d *document) summary(name section, sections []section) string {
	first := func(s section) string {
		if len(s.blocks) == 0 {
			return ""
		}
		return d.description(item{body: s.blocks[0]})
	}
	line := first(name)
	_, summary, _ := strings.Cut(line, " - ")
	_, afterLongDash, _ := strings.Cut(line, "— ")
	_, afterTwo, _ := strings.Cut(line, " -- ")
	summary = cmp.Or(summary, afterLongDash, afterTwo)
	if summary != "" {
		return summary
	}
	description, _ := find(sections, "description")
	return firstSentence(first(description))
}

// keepSwitches takes back a value that was guessed from a description, where the flag's entry shows none,
// and the synopsis or a leading "no-" bears that out.
func keepSwitches(options []spec.Option, forms []string, page string) {
	closed := map[string]bool{}
	for _, form := range forms {
		for word := range strings.FieldsSeq(strings.ReplaceAll(form, " |", "|")) {
			if end := strings.IndexAny(word, "]|"); end > 0 {
				closed[strings.TrimLeft(word[:end], "[(")] = true
			}
		}
	}
	entries := map[string]bool{}
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "  -") {
			entries[strings.TrimSpace(line)] = true
		}
	}
	for i, o := range options {
		name := o.Names[len(o.Names)-1]
		isSwitch := closed[name] || strings.HasPrefix(name, "--no-")
		if o.Value == spec.RequiredValue && isSwitch && entries[strings.Join(o.Names, ", ")] {
			options[i] = spec.Option{Names: o.Names, Value: spec.NoValue, Negation: o.Negation, Inherited: o.Inherited}
			options[i].Description = o.Description
		}
	}
}

// loosen takes back what a manual cannot vouch for. It is written by hand and describes several
// uses at once, so it shows neither that a flag is required, nor that a list of choices is complete,
// nor that a value shown after "=" may also be the next word.
func loosen(options []spec.Option, page string) {
	withEquals := map[string]bool{}
	for line := range strings.Lines(page) {
		if !strings.HasPrefix(line, "  -") {
			continue
		}
		for word := range strings.FieldsSeq(line) {
			if name, _, found := strings.Cut(word, "="); found {
				withEquals[name] = true
			}
		}
	}
	for i := range options {
		o := &options[i]
		o.Required = false
		o.Exhaustive = false
		if o.Join == spec.JoinEither && len(o.Names) == 1 && withEquals[o.Names[0]] {
			o.Join = spec.JoinEquals
		}
	}
}
