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

const aboutWait = "Returns a task's events after from_seq, as soon as there is one or the task has ended."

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

func (w waitRequest) timeout() time.Duration {
	return time.Duration(min(max(cmp.Or(w.TimeoutMs, 30_000), 100), 120_000)) * time.Millisecond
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
	// The task is found only when its result is made, so that a reply that waits keeps no forgotten task alive.
	later := func(id string, read func(*Task) any) *tool.Later {
		return &tool.Later{Make: func() tool.Result {
			if t := r.Find(names.Run, id); t != nil {
				return Reply(read(t))
			}
			return tool.Result{Text: fmt.Sprintf("unknown task_id: %.80s", id), IsError: true}
		}}
	}
	did := func(id string, action func(*Task) bool) bool {
		t := r.Find(names.Run, id)
		return t != nil && action(t)
	}
	tools := []tool.Tool{
		tool.Typed(names.Status, "Returns a task's status and its text so far.", func(_ context.Context, request byID) tool.Result {
			return tool.Result{Later: later(request.ID, func(t *Task) any { return t.Snapshot() })}
		}),
		tool.Typed(names.Wait, aboutWait, func(_ context.Context, request waitRequest) tool.Result {
			progress := later(request.ID, func(t *Task) any { return t.Progress(request.From) })
			progress.Wait = func(ctx context.Context) {
				ctx, cancel := context.WithTimeout(ctx, request.timeout())
				defer cancel()
				if t := r.Find(names.Run, request.ID); t != nil {
					t.Wait(ctx, request.From)
				}
			}
			return tool.Result{Later: progress}
		}),
		tool.Typed(names.Cancel, "Ends a task that is queued or running.", func(_ context.Context, request byID) tool.Result {
			return Reply(struct {
				byID
				Cancelled bool `json:"cancelled"`
			}{request, did(request.ID, (*Task).Cancel)})
		}),
		tool.Typed(names.List, "Lists the tasks, oldest first.", func(context.Context, struct{}) tool.Result {
			list := func() tool.Result {
				return Reply(struct {
					Tasks []Snapshot `json:"tasks"`
				}{r.List(names.Run)})
			}
			return tool.Result{Later: &tool.Later{Make: list}}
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
