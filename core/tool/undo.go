package tool

import (
	"context"

	"github.com/cli2mcp/cli2mcp/core/call"
)

type undoRequest struct {
	ID string `json:"id" about:"The undoId of a result." required:"yes"`
}

// UndoTool undoes the calls of an entry that keeps a journal.
func UndoTool(entry *call.Entry) Tool {
	const about = "Puts back the files that a call changed. It never overwrites a later change, " +
		"so undo several calls newest first."
	return BuiltIn(entry.UndoTool, about, func(_ context.Context, from Request, request undoRequest) call.Result {
		return call.Undo(entry, request.ID, from.Caller, from.Asking)
	})
}
