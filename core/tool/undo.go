package tool

import (
	"context"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
)

type undoRequest struct {
	ID string `json:"id" about:"The undoId of a result." required:"yes"`
}

// UndoTool undoes the calls of an entry that keeps a journal.
func UndoTool(entry *call.Entry) Tool {
	const about = "Puts back the files that a call changed. It never overwrites a later change, " +
		"so undo several calls newest first."
	schema := argv.Record[undoRequest]{}.Schema()
	return Tool{Name: entry.UndoTool, Description: about, InputSchema: schema, builtIn: undoer{entry}}
}

type undoer struct{ entry *call.Entry }

func (u undoer) answer(_ context.Context, request Request) call.Result {
	bound, err := argv.Record[undoRequest]{}.Bind(request.Arguments)
	if err != nil {
		return call.Refusal(err)
	}
	return call.Undo(u.entry, bound.ID, request.Caller, request.Asking)
}
