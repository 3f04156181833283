package discover

import (
	"context"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// pointedPages reads the pages that the command's help names for more flags or subcommands.
// What a command above it points to as well belongs to that one.
func pointedPages(ctx context.Context, q *Query) (findings []Finding) {
	pointers := q.Found.MoreHelp
	for _, pointer := range pointers[:min(len(pointers), spec.MaxPointers)] {
		pointsThere := func(above spec.Command) bool { return slices.ContainsFunc(above.MoreHelp, pointer.Equal) }
		if slices.ContainsFunc(q.Above, pointsThere) || !q.mayAsk(pointer) {
			continue
		}
		page, _, ok := q.Probe(ctx, pointer.Args...)
		if !ok {
			continue
		}
		if pointer.Lists == spec.FlagListing {
			findings = append(findings, q.readPrinted(FromHelp, sdk.Flags, page, pointer.Args)...)
		} else {
			findings = append(findings, q.readPrinted(FromNames, sdk.Commands, page, pointer.Args)...)
		}
	}
	return findings
}

// mayAsk reports whether the program would take a pointer for a request. To one without subcommands,
// a word is an operand. Another subcommand's help is run only where it would be anyway.
func (q *Query) mayAsk(pointer spec.Pointer) bool {
	if sibling := pointer.Sibling(); sibling != "" {
		isKnown := len(q.Above) > 0 && q.Above[0].Subcommand(sibling) != nil
		return isKnown && q.mayProbe(&q.Above[0], sibling)
	}
	args := pointer.Args
	hasSubcommands := len(q.Path) > 0 || len(q.Found.Subcommands) > 0
	return hasSubcommands || strings.HasPrefix(args[0], "-") || args[0] == "__complete"
}

// profilePages reads the pages that the profile names as the program's own: help, or a list of subcommands.
func profilePages(ctx context.Context, q *Query) (findings []Finding) {
	if len(q.Path) > 0 || len(q.FixedArgs) > 0 {
		return nil
	}
	for _, line := range q.Profile.Help {
		args, _ := text.SplitWords(line) // the profile has been checked
		page, _, ok := q.Probe(ctx, args...)
		if !ok || slices.Contains(q.Pages, page) {
			continue
		}
		found := q.readPrinted(FromHelp, sdk.Help, page, args)
		if found == nil {
			found = q.readPrinted(FromNames, sdk.Commands, page, args)
		}
		findings = append(findings, found...)
	}
	return findings
}

// rarerRequests asks a command that has said nothing in the two ways that are left: `-help` of a
// program, and `SUB help` where the program's usage offers that.
func rarerRequests(ctx context.Context, q *Query) []Finding {
	if size(q.Found) > 0 || q.Found.Usage != "" || len(q.Pages) == 0 {
		return nil
	}
	var args []string
	switch {
	case len(q.Path) == 0 && strings.TrimSpace(q.Pages[0]) != "": // what hangs or floods is not asked again
		args = []string{"-help"}
	case len(q.Path) == 1 && strings.Contains(q.Above[0].Usage, "| help }"):
		args = []string{q.Path[0], "help"}
	default:
		return nil
	}
	page, _, ok := q.Probe(ctx, args...)
	if !ok {
		return nil
	}
	return q.readPrinted(FromHelp, sdk.Help, page, args)
}

// readPrinted returns the finding in the page that args printed, if that lists anything.
func (q *Query) readPrinted(kind Kind, request sdk.Kind, page string, args []string) []Finding {
	reading := q.Parse(sdk.Request{Kind: request, Input: page})
	if size(reading.Command) == 0 {
		return nil
	}
	return []Finding{{Kind: kind, Origin: strings.TrimSpace(q.asking(args...).String()), Reading: reading}}
}
