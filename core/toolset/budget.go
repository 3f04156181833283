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

// sentenceLimits are the lengths that flags' descriptions are cut to, one step after another.
var sentenceLimits = []int{100, 48, 0}

func listedSize(t tool.Tool) int {
	return len(t.Name) + len(t.Description) + len(t.InputSchema) + len(t.OutputSchema) + toolOverhead
}

func (e *entry) copies() int {
	if e.twin != nil {
		return 2
	}
	return 1
}

// fitList decides which entries are listed, and in how much detail. The first always is.
// Descriptions go before tools do, starting with the largest tool's.
func fitList(entries []*entry, extras []tool.Tool, maxTools int, describe func(e *entry, unlisted []string) string) {
	ranked := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.Unlisted })
	slices.SortStableFunc(ranked[1:], func(a, b *entry) int { return slices.Compare(a.rank[:], b.rank[:]) })
	room := maxListBytes - rootReserve
	for i := range extras {
		extras[i].Unlisted = i+1 >= maxTools
		room -= listedSize(extras[i])
	}
	listed := ranked[:min(len(ranked), max(maxTools-len(extras), 1))]
	renderAs := func(e *entry, detail argv.Detail) {
		detail.Permits = e.checker.PermitsFlag
		schema := e.table().Schema(detail)
		room, e.InputSchema = room+e.copies()*(len(e.InputSchema)-len(schema)), schema
		if e.twin != nil {
			e.twin.InputSchema = schema
		}
	}
	render := func(e *entry) { renderAs(e, argv.Detail{Sentence: sentenceLimits[e.detail]}) }
	for i, e := range listed {
		if i > 0 {
			e.Description = describe(e, nil)
		}
		room -= listedSize(e.Tool)
		render(e)
	}
	if room < 0 {
		for _, e := range listed[1:] { // they repeat the first tool's
			room, e.OutputSchema = room+len(e.OutputSchema), nil
		}
	}
	for room < 0 {
		var largest *entry
		for _, e := range listed {
			if e.detail+1 < len(sentenceLimits) && (largest == nil || len(e.InputSchema) > len(largest.InputSchema)) {
				largest = e
			}
		}
		switch last := listed[len(listed)-1]; {
		case largest != nil:
			largest.detail++
			render(largest)
		case len(listed) > 1:
			room, listed = room+listedSize(last.Tool), listed[:len(listed)-1]
		default:
			renderAs(last, argv.Detail{MaxBytes: max(len(last.InputSchema)+room/last.copies()-600, 1)})
			room = 0
		}
	}
	var unlisted []string
	for _, e := range ranked[len(listed):] {
		if e.Unlisted = true; len(e.chain) == 2 {
			unlisted = append(unlisted, strings.Join(e.path(), " "))
		}
	}
	entries[0].Description = describe(entries[0], unlisted)
}
