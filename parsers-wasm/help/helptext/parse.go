// Package helptext reads a command model out of a program's help page.
//
// One layout reader cuts the page into usage forms, option entries, operands and subcommands.
// The framework that printed the page is then recognised, and settles what the layout leaves open.
//
// Any text is accepted: what is not understood is left out, and lowers the confidence at most.
//
// The package runs in a WASM interpreter while a user waits, so it avoids regexp and fmt, and
// takes time linear in the size of the page.
package helptext

import (
	"slices"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// Parse answers a plugin request. Text that is not help gets the zero Reply.
func Parse(request sdk.Request) sdk.Reply {
	if isBinary(request.Input) {
		return sdk.Reply{}
	}
	switch request.Kind {
	case sdk.Help:
		return parseHelp(request)
	case sdk.Flags:
		return parseFlagListing(request)
	case sdk.Commands:
		return parseCommandListing(request)
	}
	return sdk.Reply{}
}

func parseHelp(request sdk.Request) sdk.Reply {
	page := readPage(request.Name, request.Input)
	format := recognise(page)
	page.addUsageCommands(request.Path)
	synopsis := readSynopsis(page)
	table := buildTable(page, format)
	table.addSynopsis(synopsis)
	table.addParagraphFlags(page)
	if len(table.options)+len(page.commands) > 0 {
		table.addMentions(request.Input)
	}

	command := spec.Command{
		Name:        request.Name,
		Aliases:     page.aliases,
		Summary:     summarise(page),
		Usage:       page.usageText(),
		Options:     table.finish(),
		Positionals: positionals(page, synopsis, format),
		Subcommands: page.commands,
		FullHelp:    fullHelp(page),
		MoreHelp:    pointers(page, format, request.Path, request.Input),
	}
	if len(request.Path) > 0 {
		command.Name = request.Path[len(request.Path)-1]
	}
	command.OperandsFirst = table.operandsFirst(synopsis)
	if command.OperandsFirst {
		command.Positionals = slices.DeleteFunc(command.Positionals, func(p spec.Positional) bool {
			return isExpression(p.Placeholder)
		})
	}
	table.markPlaces(page, synopsis, &command)
	confidence := rate(page, format, &command)
	if confidence == 0 {
		return sdk.Reply{}
	}
	return sdk.Reply{Confidence: confidence, Format: format.name, Command: command}
}

// rate says how sure it is that the page is help, and was understood.
func rate(p *page, f *format, command *spec.Command) float64 {
	items := len(command.Options) + len(command.Subcommands)
	hasUsage := len(p.usage) > 0 && !isDigit(at(p.usage[0], 0))
	switch {
	case items > 0 && f.framework:
		return 0.9
	case items > 0 && hasUsage:
		return 0.7
	case len(command.Subcommands) >= 2, items >= 2 && (p.hasOptionsHeading || p.plainEntries() >= 2):
		return 0.5
	case hasUsage:
		return 0.3
	}
	return 0
}

// isBinary reports whether the text starts with more control characters than any page has.
func isBinary(text string) bool {
	sample := text[:min(len(text), 512)]
	noise := 0
	for _, r := range sample {
		if r < '\t' || r == '\uFFFD' {
			noise++
		}
	}
	return noise*20 > len(sample)
}
