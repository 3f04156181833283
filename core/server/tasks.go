package server

import (
	"context"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// The protocol's own tasks (2025-11-25) are served from the one registry. mcp-go has a store of
// its own, which would keep them from the task tools and never let them go.

type protocolTask struct {
	TaskID        string `json:"taskId"`
	Status        string `json:"status"`
	StatusMessage string `json:"statusMessage,omitempty"`
	CreatedAt     string `json:"createdAt"`
	LastUpdatedAt string `json:"lastUpdatedAt"`
	// TTL is null: a task is kept until the registry needs the room.
	TTL          *int `json:"ttl"`
	PollInterval int  `json:"pollInterval"`
}

var protocolStatuses = map[task.Status]string{
	task.Queued: "working", task.Running: "working",
	task.Done: "completed", task.Failed: "failed", task.Cancelled: "cancelled",
}

func protocolTaskOf(s task.Snapshot) protocolTask {
	stamp := func(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano) }
	return protocolTask{
		TaskID: s.ID, Status: protocolStatuses[s.Status], StatusMessage: s.ExitError,
		CreatedAt: stamp(s.StartedAt), LastUpdatedAt: stamp(max(s.StartedAt, s.EndedAt)), PollInterval: 500,
	}
}

// followTask answers the requests about tasks that have been started.
func (s *Server) followTask(ctx context.Context, x *exchange) answer {
	if x.method == mcp.MethodTasksList {
		return x.after(ctx, nil, func() reply { return s.listTasks(x.request) })
	}
	found := s.findTask(x.request)
	switch {
	case found == nil:
		return answer{small: x.taskNotFound()}
	case x.method == mcp.MethodTasksResult:
		gone := found.Gone()
		wait := func(ctx context.Context) {
			select {
			case <-gone:
			case <-ctx.Done():
			}
		}
		return x.after(ctx, wait, func() reply { return s.taskResult(x.request) })
	case x.method == mcp.MethodTasksCancel:
		cancelled := found.Cancel()
		if !cancelled {
			return answer{small: x.fail(mcp.INVALID_PARAMS, "The task has already ended")}
		}
	}
	return answer{small: x.succeed(protocolTaskOf(found.Summary()))}
}

func (s *Server) findTask(r *request) *task.Task {
	return s.config.Tasks.Find("", textOf(r.params.taskID))
}

func (r *request) taskNotFound() reply { return r.fail(mcp.INVALID_PARAMS, "Task not found") }

func (s *Server) listTasks(r *request) reply {
	tasks := []protocolTask{}
	for _, snapshot := range s.config.Tasks.List("") {
		tasks = append(tasks, protocolTaskOf(snapshot))
	}
	return r.succeed(struct {
		Tasks []protocolTask `json:"tasks"`
	}{tasks})
}

// taskResult finds the task anew, so that a request that waits for its turn keeps no forgotten task alive.
func (s *Server) taskResult(r *request) reply {
	found := s.findTask(r)
	if found == nil {
		return r.taskNotFound()
	}
	result := resultOf(found.Result())
	result.Meta = mcp.WithRelatedTask(textOf(r.params.taskID))
	return r.succeed(result)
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
	}{protocolTaskOf(started.Summary())})}
}
