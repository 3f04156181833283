package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/task"
)

// TaskStarter returns the tool that takes the arguments of t, and starts its call as a task of the group.
func TaskStarter(t Tool, group *task.Group) Tool {
	const about = "Starts %s in the background, for up to %s, and returns a task_id at once. Follow it with %s."
	return Tool{
		Name:        group.Names.Run,
		Description: fmt.Sprintf(about, t.Name, group.Timeout, group.Names.Wait),
		InputSchema: t.InputSchema,
		ReadOnly:    t.ReadOnly,
		OpenWorld:   t.OpenWorld,
		Immediate:   true,
		Planner:     t.Planner,
		Tasks:       group,
	}
}

// TaskTools returns the five tools that follow a group's tasks.
func TaskTools(group *task.Group) []Tool {
	const aboutWait = "Returns a task's events after from_seq, as soon as there is one or the task has ended."
	names := group.Names
	own := taskTools{group}
	tools := []Tool{
		BuiltIn(names.Status, "Returns a task's status and its text so far.", own.status),
		BuiltIn(names.Wait, aboutWait, own.wait),
		BuiltIn(names.Cancel, "Ends a task that is queued or running.", own.cancel),
		own.lister(),
		BuiltIn(names.Forget, "Drops a task that has ended.", own.forget),
	}
	for i := range tools {
		tools[i].Immediate = true
		tools[i].ReadOnly = tools[i].Name != names.Cancel && tools[i].Name != names.Forget
	}
	return tools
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

type taskTools struct{ group *task.Group }

func (t taskTools) store() task.Store { return t.group.Registry.Store() }

func (t taskTools) key(caller call.Caller, id string) task.Key {
	return task.Key{Scope: task.Scope{User: caller.User, Group: t.group.Names.Run}, ID: id}
}

func failed(err error) call.Result { return call.Result{Text: err.Error(), IsError: true} }

func (t taskTools) read(query task.Query, view func(*task.Task) any) call.Result {
	var reading task.Reading
	return call.Result{Later: &call.Later{
		Wait: func(ctx context.Context) { reading = t.store().Read(ctx, query) },
		Make: func() call.Result {
			found, err := reading()
			if errors.Is(err, task.ErrUnknown) {
				err = fmt.Errorf("unknown task_id: %.80s", query.ID)
			}
			if err != nil {
				return failed(err)
			}
			return task.Reply(view(found))
		},
	}}
}

func (t taskTools) status(_ context.Context, from Request, request byID) call.Result {
	query := task.Query{Key: t.key(from.Caller, request.ID)}
	return t.read(query, func(found *task.Task) any { return found.Snapshot().View() })
}

func (t taskTools) wait(_ context.Context, from Request, request waitRequest) call.Result {
	query := task.Query{
		Key: t.key(from.Caller, request.ID), Extra: task.WithEvents, From: request.From, Patience: request.timeout(),
	}
	return t.read(query, func(found *task.Task) any { return found.Progress(request.From).View() })
}

func (t taskTools) cancel(_ context.Context, from Request, request byID) call.Result {
	cancelled, err := t.store().Cancel(t.key(from.Caller, request.ID))
	if err != nil && !errors.Is(err, task.ErrUnknown) {
		return failed(err)
	}
	return task.Reply(struct {
		byID
		Cancelled bool `json:"cancelled"`
	}{request, cancelled})
}

func (t taskTools) forget(_ context.Context, from Request, request byID) call.Result {
	forgotten, err := t.store().Forget(t.key(from.Caller, request.ID))
	if err != nil && !errors.Is(err, task.ErrUnknown) {
		return failed(err)
	}
	return task.Reply(struct {
		byID
		Forgotten bool `json:"forgotten"`
	}{request, forgotten})
}

type listRequest struct {
	Cursor string `json:"cursor" about:"The next of the page before."`
}

// lister takes a cursor only where the store has more than one page.
func (t taskTools) lister() Tool {
	const about = "Lists the tasks, oldest first."
	if t.group.Registry.Shared != nil {
		return BuiltIn(t.group.Names.List, about, t.list)
	}
	return BuiltIn(t.group.Names.List, about, func(ctx context.Context, from Request, _ struct{}) call.Result {
		return t.list(ctx, from, listRequest{})
	})
}

func (t taskTools) list(_ context.Context, from Request, request listRequest) call.Result {
	var listing task.Listing
	return call.Result{Later: &call.Later{
		Wait: func(context.Context) { listing = t.store().List(t.key(from.Caller, "").Scope, request.Cursor) },
		Make: func() call.Result {
			page, err := listing()
			if err != nil {
				return failed(err)
			}
			views := []any{}
			for _, snapshot := range page.Tasks {
				views = append(views, snapshot.View())
			}
			return task.Reply(struct {
				Tasks []any  `json:"tasks"`
				Next  string `json:"next,omitempty"`
			}{views, page.Next})
		},
	}}
}
