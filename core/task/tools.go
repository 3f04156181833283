package task

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/cli2mcp/cli2mcp/core/plainjson"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// MaxText is the most of a task's text that a snapshot holds.
const MaxText = 512 << 10

// Names are the names of one program's task tools.
type Names struct {
	Run, Status, Wait, Cancel, List, Forget string
}

// NamesFrom asks for the name of each tool by its verb.
func NamesFrom(name func(verb string) string) Names {
	return Names{name("run"), name("status"), name("wait"), name("cancel"), name("list"), name("forget")}
}

type byID struct {
	ID string `json:"task_id" required:"yes"`
}

type waitRequest struct {
	ID        string `json:"task_id" required:"yes"`
	From      int64  `json:"from_seq" about:"The highest seq seen so far (default 0)."`
	TimeoutMs int64  `json:"timeout_ms" about:"100 to 120000 (default 30000)."`
}

// Reply is a value as the indented JSON text that task tools answer with.
func Reply(value any) tool.Result {
	text, err := plainjson.Text(value, "  ")
	if err != nil {
		return tool.Result{Text: err.Error(), IsError: true}
	}
	return tool.Result{Text: text}
}

// Tools returns the five tools that follow the tasks which names.Run started.
func (r *Registry) Tools(names Names) []tool.Tool {
	with := func(id string, action func(*Task) any) tool.Result {
		if t := r.Find(names.Run, id); t != nil {
			return Reply(action(t))
		}
		return tool.Result{Text: fmt.Sprintf("unknown task_id: %.80s", id), IsError: true}
	}
	did := func(id string, action func(*Task) bool) bool {
		t := r.Find(names.Run, id)
		return t != nil && action(t)
	}
	tools := []tool.Tool{
		tool.Typed(names.Status, "Returns a task's status and its text so far.", func(_ context.Context, request byID) tool.Result {
			return with(request.ID, func(t *Task) any { return t.Snapshot() })
		}),
		tool.Typed(names.Wait, "Returns a task's events after from_seq, as soon as there is one or the task has ended.", func(ctx context.Context, request waitRequest) tool.Result {
			ctx, cancel := context.WithTimeout(ctx, time.Duration(min(max(cmp.Or(request.TimeoutMs, 30_000), 100), 120_000))*time.Millisecond)
			defer cancel()
			return with(request.ID, func(t *Task) any { return t.Wait(ctx, request.From) })
		}),
		tool.Typed(names.Cancel, "Ends a task that is queued or running.", func(_ context.Context, request byID) tool.Result {
			return Reply(struct {
				byID
				Cancelled bool `json:"cancelled"`
			}{request, did(request.ID, (*Task).Cancel)})
		}),
		tool.Typed(names.List, "Lists the tasks, oldest first.", func(context.Context, struct{}) tool.Result {
			return Reply(struct {
				Tasks []Snapshot `json:"tasks"`
			}{r.List(names.Run)})
		}),
		tool.Typed(names.Forget, "Drops a task that has ended.", func(_ context.Context, request byID) tool.Result {
			return Reply(struct {
				byID
				Forgotten bool `json:"forgotten"`
			}{request, did(request.ID, (*Task).Forget)})
		}),
	}
	for i := range tools {
		tools[i].Immediate, tools[i].ReadOnly = true, tools[i].Name != names.Cancel && tools[i].Name != names.Forget
	}
	return tools
}
