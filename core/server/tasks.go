package server

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// The protocol's own tasks (2025-11-25) are served from the one store. mcp-go has a store of
// its own, which would keep them from the task tools and never let them go.

const pollMs = 500

// taskFields are those that every version of the protocol has.
type taskFields struct {
	TaskID        string `json:"taskId"`
	Status        string `json:"status"`
	StatusMessage string `json:"statusMessage,omitempty"`
	CreatedAt     string `json:"createdAt"`
	LastUpdatedAt string `json:"lastUpdatedAt"`
}

type protocolTask struct {
	taskFields
	TTL          *int64 `json:"ttl"`
	PollInterval int    `json:"pollInterval"`
}

var protocolStatuses = map[task.Status]string{
	task.Queued: "working", task.Running: "working",
	task.Done: "completed", task.Failed: "failed", task.Cancelled: "cancelled",
}

func fieldsOf(s task.Snapshot) taskFields {
	stamp := func(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano) }
	return taskFields{
		TaskID: s.ID, Status: protocolStatuses[s.Status], StatusMessage: s.ExitError,
		CreatedAt: stamp(s.StartedAt), LastUpdatedAt: stamp(max(s.StartedAt, s.EndedAt)),
	}
}

func (s *Server) protocolTaskOf(snapshot task.Snapshot) protocolTask {
	return protocolTask{fieldsOf(snapshot), s.lifeOf(snapshot), pollMs}
}

// lifeOf returns the milliseconds from a task's start until it is dropped, or nil if that is not known.
func (s *Server) lifeOf(snapshot task.Snapshot) *int64 {
	retention := s.tasks().Retention()
	if retention == 0 || !snapshot.Status.Ended() {
		return nil
	}
	return new(snapshot.EndedAt - snapshot.StartedAt + retention.Milliseconds())
}

func (s *Server) tasks() task.Store { return s.config.Tasks.Store() }

func (x *exchange) taskKey() task.Key {
	return task.Key{Scope: task.Scope{User: x.from.caller.User}, ID: textOf(x.params.taskID)}
}

// followTask answers the requests about tasks that have been started.
func (s *Server) followTask(ctx context.Context, x *exchange) answer {
	switch {
	case x.isModern():
		return s.followExtensionTask(ctx, x)
	case x.method == methodTasksUpdate:
		return answer{small: x.fail(mcp.METHOD_NOT_FOUND, "This protocol version has no tasks/update")}
	case x.method == mcp.MethodTasksList:
		return s.listTasks(ctx, x)
	case x.method == mcp.MethodTasksResult:
		query := task.Query{Key: x.taskKey(), Extra: task.WithResult, Patience: math.MaxInt64}
		return s.withTask(ctx, x, query, func(found *task.Task) reply {
			result := resultOf(found.Result())
			result.Meta = mcp.WithRelatedTask(query.ID)
			return x.succeed(result)
		})
	case x.method == mcp.MethodTasksCancel:
		cancelled, err := s.tasks().Cancel(x.taskKey())
		if err != nil {
			return answer{small: x.taskFault(err)}
		}
		if !cancelled {
			return answer{small: x.fail(mcp.INVALID_PARAMS, "The task has already ended")}
		}
	}
	found, err := s.tasks().Read(ctx, task.Query{Key: x.taskKey()})()
	if err != nil {
		return answer{small: x.taskFault(err)}
	}
	return answer{small: x.succeed(s.protocolTaskOf(found.Summary()))}
}

// withTask answers with a large reply about a task.
func (s *Server) withTask(ctx context.Context, x *exchange, query task.Query, about func(*task.Task) reply) answer {
	var reading task.Reading
	return x.after(ctx, func(ctx context.Context) { reading = s.tasks().Read(ctx, query) }, func() reply {
		found, err := reading()
		if err != nil {
			return x.taskFault(err)
		}
		return about(found)
	})
}

func (r *request) taskFault(err error) reply {
	switch {
	case errors.Is(err, task.ErrUnknown):
		return r.fail(mcp.INVALID_PARAMS, "Task not found")
	case errors.Is(err, task.ErrCursor):
		return r.fail(mcp.INVALID_PARAMS, "Invalid cursor")
	}
	return r.fail(mcp.INTERNAL_ERROR, err.Error())
}

func (s *Server) listTasks(ctx context.Context, x *exchange) answer {
	var listing task.Listing
	fetch := func(context.Context) { listing = s.tasks().List(x.taskKey().Scope, textOf(x.params.cursor)) }
	return x.after(ctx, fetch, func() reply {
		page, err := listing()
		if err != nil {
			return x.taskFault(err)
		}
		tasks := []protocolTask{}
		for _, snapshot := range page.Tasks {
			tasks = append(tasks, s.protocolTaskOf(snapshot))
		}
		return x.succeed(struct {
			Tasks []protocolTask `json:"tasks"`
			Next  string         `json:"nextCursor,omitempty"`
		}{tasks, page.Next})
	})
}

func (s *Server) startTask(r *request, called *tool.Tool, asked tool.Request) answer {
	if !called.CanBeTask() {
		return answer{small: r.fail(mcp.METHOD_NOT_FOUND, "This tool cannot be called as a task")}
	}
	started, instead := called.Start(asked)
	if started == nil {
		return answer{small: r.fail(mcp.INVALID_PARAMS, instead.Text), question: instead.Question}
	}
	return answer{small: r.succeed(struct {
		Task protocolTask `json:"task"`
	}{s.protocolTaskOf(started.Summary())})}
}

// Take is the task.Taker of this server, under the config that it has at the time.
func (s *Server) Take(group string, order task.Order) func(task.Order) task.Spec {
	if !s.hasTools() {
		return nil
	}
	found := s.find(order.Caller, order.Tool, func() {})
	if found == nil || found.Planner == nil || found.Tasks == nil || found.Tasks.Names.Run != group {
		return nil
	}
	return found.Resume
}
