package helptext

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

const listingConfidence = 0.5

// parseFlagListing reads a page that a command shares with others. Only its entries count: its usage
// and its prose may be about one of the others, as may the options that it sets apart as "other".
func parseFlagListing(request sdk.Request) sdk.Reply {
	page := readPage(request.Name, request.Input)
	page.entries = slices.DeleteFunc(page.entries, func(e entry) bool { return e.heading == "other options" })
	if page.plainEntries() == 0 {
		return sdk.Reply{}
	}
	format := recognise(page)
	command := spec.Command{Options: buildTable(page, format).finish()}
	return sdk.Reply{Confidence: listingConfidence, Format: format.name, Command: command}
}

// parseCommandListing reads a page of names, one a line and perhaps with a summary, in titled groups.
func parseCommandListing(request sdk.Request) sdk.Reply {
	var list commandList
	skipped := false
	for _, l := range splitLines(request.Input) {
		name, summary := cutGap(l.text)
		summary, _ = cutAny(summary, "- ", ": ", "# ")
		switch {
		case l.text == "":
		case !isCommandName(name):
			if l.indent == 0 {
				skipped = listsOtherThings(strings.ToLower(l.text))
			}
		case !skipped && !startsWithAny(summary, "alias:", "removed"):
			list.addCommand(spec.Command{Name: name, Summary: firstSentence(summary)})
		}
	}
	if len(list.commands) < 2 {
		return sdk.Reply{}
	}
	return sdk.Reply{Confidence: listingConfidence, Format: "listing", Command: spec.Command{Subcommands: list.commands}}
}

// listsOtherThings reports whether a group's title announces names that are not subcommands.
func listsOtherThings(title string) bool {
	return containsAny(title, "interfaces", "formats", "concept", "guides", "topics", "aliases", "variables", "options")
}
