package toolset

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/tool"
)

// The list is in every prompt, so it has a budget. Each program starts with the least that makes it usable,
// and wishes for more: a tool, a flag, a description. Wishes are granted one at a time, each program's in the
// order of their use, and always to the program that has had least. Nothing is rendered until its turn.

// wish is one thing that a program would add to the list.
type wish struct {
	// due is lower for what is used more.
	due int
	// quote returns the cost in bytes, and what grants the wish, or nil if it cannot be. That may make further wishes.
	quote func() (cost int, grant func())
}

// rarelyDue is where the wishes start that wait for every other program's common ones.
const rarelyDue = 120

// account is a program's standing in the budget.
type account struct {
	// wishes are in the order that they are due.
	wishes []wish
	spent  int
	// weight is the size of its fair share, in relation to the others.
	weight int
}

func (a *account) wish(due int, quote func() (cost int, grant func())) {
	place, _ := slices.BinarySearchFunc(a.wishes, due+1, func(w wish, due int) int { return cmp.Compare(w.due, due) })
	a.wishes = slices.Insert(a.wishes, place, wish{due, quote})
}

func compareClaims(a, b *account) int {
	aIsRare := min(a.wishes[0].due/rarelyDue, 1)
	bIsRare := min(b.wishes[0].due/rarelyDue, 1)
	return cmp.Or(cmp.Compare(aIsRare, bIsRare), cmp.Compare(a.spent*b.weight, b.spent*a.weight))
}

// spend grants wishes for as long as any fits in room.
func spend(room int, accounts []*account) {
	for {
		accounts = slices.DeleteFunc(accounts, func(a *account) bool { return len(a.wishes) == 0 })
		if len(accounts) == 0 {
			return
		}
		next := slices.MinFunc(accounts, compareClaims)
		quote := next.wishes[0].quote
		next.wishes = next.wishes[1:]
		cost, grant := quote()
		if grant != nil && cost <= room {
			room -= cost
			next.spent += cost
			grant()
		}
	}
}

// These are the sizes of what the server writes around a list and its tools.
const (
	envelopeSize = 250
	toolSize     = len(`{"annotations":{"readOnlyHint":false,"openWorldHint":false},` +
		`"description":"","inputSchema":,"name":""},`)
	outputSchemaSize = len(`"outputSchema":,`)
	executionSize    = len(`"execution":{"taskSupport":"optional"},`)
	provisionalSize  = len(`"_meta":{"cli2mcp/provisional":true},`)
)

// listedSize is what the tools take of tools/list.
func listedSize(tools ...tool.Tool) (size int) {
	for _, t := range tools {
		if t.Unlisted {
			continue
		}
		size += toolSize + len(t.Name) + encodedSize(t.Description) + len(t.InputSchema)
		if t.OutputSchema != nil {
			size += outputSchemaSize + len(t.OutputSchema)
		}
		if t.CanBeTask() {
			size += executionSize
		}
		if t.Provisional {
			size += provisionalSize
		}
	}
	return size
}

// encodedSize is the size of text inside a JSON string.
func encodedSize(text string) int {
	quoted, _ := json.Marshal(text) // a string always encodes
	return len(quoted) - len(`""`)
}
