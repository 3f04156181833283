package toolset

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

const (
	// maxListBytes bounds one program's share of tools/list, which is in every prompt.
	maxListBytes = 64_000
	// toolOverhead covers a tool's keys, annotations and escapes; rootReserve, the root's description.
	toolOverhead = 170
	rootReserve  = 2500
)

// details are the steps by which a schema shrinks. The last is only for subcommands: their later flags
// go before any tool does.
var details = []argv.Detail{{Sentence: 100}, {Sentence: 48}, {}, {MaxBytes: 1500}}

func (e *candidate) canShrink() bool {
	if len(e.chain) == 1 {
		return e.detail+2 < len(details)
	}
	return e.detail+1 < len(details)
}

func listedSize(t tool.Tool) int {
	return len(t.Name) + len(t.Description) + len(t.InputSchema) + len(t.OutputSchema) + toolOverhead
}

func (e *candidate) copies() int {
	if e.starter != nil {
		return 2
	}
	return 1
}

// describer writes a tool's description, which for the first also names the unlisted subcommands.
type describer func(e *candidate, unlisted []string) string

// fitList decides which candidates are listed, and in how much detail. The first always is.
// Descriptions go before tools do, starting with the largest tool's.
func fitList(candidates []*candidate, extras []tool.Tool, maxTools int, describe describer) {
	ranked := slices.DeleteFunc(slices.Clone(candidates), func(e *candidate) bool { return e.Unlisted })
	slices.SortStableFunc(ranked[1:], func(a, b *candidate) int { return slices.Compare(a.rank[:], b.rank[:]) })
	room := maxListBytes - rootReserve
	for i := range extras {
		extras[i].Unlisted = i+1 >= maxTools
		room -= listedSize(extras[i])
	}
	listed := ranked[:min(len(ranked), max(maxTools-len(extras), 1))]
	renderAs := func(e *candidate, detail argv.Detail) {
		detail.Permits = e.checker.PermitsFlag
		schema := e.table().Schema(detail)
		room += e.copies() * (len(e.InputSchema) - len(schema))
		e.InputSchema = schema
		if e.starter != nil {
			e.starter.InputSchema = schema
		}
	}
	render := func(e *candidate) { renderAs(e, details[e.detail]) }
	for i, e := range listed {
		if i > 0 {
			e.Description = describe(e, nil)
		}
		room -= listedSize(e.Tool)
		render(e)
	}
	if room < 0 {
		for _, e := range listed[1:] { // they repeat the first tool's
			room += len(e.OutputSchema)
			e.OutputSchema = nil
		}
	}
	for room < 0 {
		var largest *candidate
		for _, e := range listed {
			if e.canShrink() && (largest == nil || len(e.InputSchema) > len(largest.InputSchema)) {
				largest = e
			}
		}
		switch last := listed[len(listed)-1]; {
		case largest != nil:
			largest.detail++
			render(largest)
		case len(listed) > 1:
			room += listedSize(last.Tool)
			listed = listed[:len(listed)-1]
		default:
			renderAs(last, argv.Detail{MaxBytes: max(len(last.InputSchema)+room/last.copies()-600, 1)})
			room = 0
		}
	}
	var unlisted []string
	for _, e := range ranked[len(listed):] {
		e.Unlisted = true
		if len(e.chain) == 2 {
			unlisted = append(unlisted, strings.Join(e.path(), " "))
		}
	}
	candidates[0].Description = describe(candidates[0], unlisted)
}
