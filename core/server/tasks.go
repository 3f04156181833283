package server

import (
	"context"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/cli2mcp/cli2mcp/core/task"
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
	task.Queued: "working", task.Running: "working", task.Done: "completed", task.Failed: "failed", task.Cancelled: "cancelled",
}

func protocolTaskOf(s task.Snapshot) protocolTask {
	stamp := func(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano) }
	return protocolTask{
		TaskID: s.ID, Status: protocolStatuses[s.Status], StatusMessage: s.ExitError,
		CreatedAt: stamp(s.StartedAt), LastUpdatedAt: stamp(max(s.StartedAt, s.EndedAt)), PollInterval: 500,
	}
}

// handleTaskRequest answers a request about tasks, and returns nil for any other.
func (s *Server) handleTaskRequest(ctx context.Context, head envelope) any {
	if s.tasks == nil {
		return nil
	}
	switch head.Method {
	case mcp.MethodToolsCall:
		return s.startTask(ctx, head)
	case mcp.MethodTasksList:
		tasks := []protocolTask{}
		for _, snapshot := range s.tasks.List("") {
			tasks = append(tasks, protocolTaskOf(snapshot))
		}
		return success(head.ID, struct {
			Tasks []protocolTask `json:"tasks"`
		}{tasks})
	case mcp.MethodTasksGet, mcp.MethodTasksCancel, mcp.MethodTasksResult:
	default:
		return nil
	}
	found := s.tasks.Find("", head.Params.TaskID)
	switch {
	case found == nil:
		return failure(head.ID, mcp.INVALID_PARAMS, "Task not found")
	case head.Method == mcp.MethodTasksCancel && !found.Cancel():
		return failure(head.ID, mcp.INVALID_PARAMS, "The task has already ended")
	case head.Method == mcp.MethodTasksResult:
		result, err := found.Result(ctx)
		if err != nil {
			return failure(head.ID, mcp.INTERNAL_ERROR, err.Error())
		}
		reply := resultOf(result)
		reply.Meta = mcp.WithRelatedTask(head.Params.TaskID)
		return success(head.ID, reply)
	}
	return success(head.ID, protocolTaskOf(found.Snapshot()))
}

func (s *Server) startTask(ctx context.Context, head envelope) any {
	if !head.Params.AsTask {
		return nil
	}
	found := s.find(ctx, head.Params.Name)
	if found == nil || found.StartTask == nil {
		return failure(head.ID, mcp.METHOD_NOT_FOUND, "This tool cannot be called as a task")
	}
	id, refusal := found.StartTask(head.Params.Arguments)
	started := s.tasks.Find("", id)
	if started == nil {
		return failure(head.ID, mcp.INVALID_PARAMS, refusal.Text)
	}
	return success(head.ID, struct {
		Task protocolTask `json:"task"`
	}{protocolTaskOf(started.Snapshot())})
}
