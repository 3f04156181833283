package tool

import (
	"cmp"
	"context"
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
		builtIn(names.Status, "Returns a task's status and its text so far.", own.status),
		builtIn(names.Wait, aboutWait, own.wait),
		builtIn(names.Cancel, "Ends a task that is queued or running.", own.cancel),
		builtIn(names.List, "Lists the tasks, oldest first.", own.list),
		builtIn(names.Forget, "Drops a task that has ended.", own.forget),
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

func (t taskTools) find(id string) *task.Task { return t.group.Registry.Find(t.group.Names.Run, id) }

// later finds the task only when the result is made, so that a reply that waits keeps no forgotten task alive.
func (t taskTools) later(id string, read func(*task.Task) any) *call.Later {
	return &call.Later{Make: func() call.Result {
		if found := t.find(id); found != nil {
			return task.Reply(read(found))
		}
		return call.Result{Text: fmt.Sprintf("unknown task_id: %.80s", id), IsError: true}
	}}
}

func (t taskTools) status(_ context.Context, request byID) call.Result {
	return call.Result{Later: t.later(request.ID, func(found *task.Task) any { return found.Snapshot().View() })}
}

func (t taskTools) wait(_ context.Context, request waitRequest) call.Result {
	progress := t.later(request.ID, func(found *task.Task) any { return found.Progress(request.From).View() })
	progress.Wait = func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, request.timeout())
		defer cancel()
		if found := t.find(request.ID); found != nil {
			found.Wait(ctx, request.From)
		}
	}
	return call.Result{Later: progress}
}

func (t taskTools) cancel(_ context.Context, request byID) call.Result {
	reply := struct {
		byID
		Cancelled bool `json:"cancelled"`
	}{byID: request}
	if found := t.find(request.ID); found != nil {
		reply.Cancelled = found.Cancel()
	}
	return task.Reply(reply)
}

func (t taskTools) forget(_ context.Context, request byID) call.Result {
	reply := struct {
		byID
		Forgotten bool `json:"forgotten"`
	}{byID: request}
	if found := t.find(request.ID); found != nil {
		reply.Forgotten = found.Forget()
	}
	return task.Reply(reply)
}

func (t taskTools) list(context.Context, struct{}) call.Result {
	list := func() call.Result {
		views := []any{}
		for _, snapshot := range t.group.Registry.List(t.group.Names.Run) {
			views = append(views, snapshot.View())
		}
		return task.Reply(struct {
			Tasks []any `json:"tasks"`
		}{views})
	}
	return call.Result{Later: &call.Later{Make: list}}
}
