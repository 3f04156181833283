package server

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/task"
)

// From protocol 2026-07-28, tasks are an extension. The server makes one of a call that is slow.

const (
	tasksExtension                  = "io.modelcontextprotocol/tasks"
	methodTasksUpdate mcp.MCPMethod = "tasks/update"
)

// extensionTask answers the call that became the task, and tasks/get.
type extensionTask struct {
	ResultType mcp.ResultType `json:"resultType"`
	Meta       *mcp.Meta      `json:"_meta"`
	taskFields
	TTL          *int64              `json:"ttlMs"`
	PollInterval int                 `json:"pollIntervalMs"`
	Result       *mcp.CallToolResult `json:"result,omitempty"`
}

// takesTasks reports whether the request declares the extension.
func (r *request) takesTasks() bool {
	var extensions, tasks jsontext.Value
	return r.isModern() && readObject(r.capabilities, []member{{"extensions", &extensions}}) == nil &&
		readObject(extensions, []member{{tasksExtension, &tasks}}) == nil && tasks.Kind() == '{'
}

// offerTasks puts the extension in place of the older capability.
func (s *Server) offerTasks(capabilities *mcp.ServerCapabilities) {
	if s.config.Tasks != nil {
		capabilities.Tasks = nil
		capabilities.Extensions = map[string]any{tasksExtension: struct{}{}}
	}
}

func (s *Server) extensionTaskOf(r *request, snapshot task.Snapshot) extensionTask {
	var envelope mcp.Result
	s.complete(r, &envelope)
	described := extensionTask{
		ResultType: mcp.ResultTypeComplete, Meta: envelope.Meta,
		taskFields: fieldsOf(snapshot), TTL: s.lifeOf(snapshot), PollInterval: pollMs,
	}
	if snapshot.Status == task.Failed { // "failed" is only for faults of the protocol
		described.Status = protocolStatuses[task.Done]
	}
	return described
}

// replyOrTask gives a call that goes on as a task the extension's form, if the client takes that.
func (s *Server) replyOrTask(r *request, result call.Result) reply {
	snapshot, isDetached := result.Structured.(task.Snapshot)
	if !isDetached || !r.takesTasks() {
		return s.replyWith(r, result)
	}
	created := s.extensionTaskOf(r, snapshot)
	created.ResultType = "task"
	return r.succeed(created)
}

// followExtensionTask answers the extension's requests. No task ever asks for input, so an update changes nothing.
func (s *Server) followExtensionTask(ctx context.Context, x *exchange) answer {
	if problem := x.checkTaskRequest(); problem != nil {
		return answer{small: x.reject(*problem)}
	}
	if x.method == mcp.MethodTasksGet {
		query := task.Query{Key: x.taskKey(), Extra: task.WithResult}
		return s.withTask(ctx, x, query, func(found *task.Task) reply { return s.describeTask(x.request, found) })
	}
	var err error
	if x.method == mcp.MethodTasksCancel {
		_, err = s.tasks().Cancel(x.taskKey())
	} else {
		_, err = s.tasks().Read(ctx, task.Query{Key: x.taskKey()})()
	}
	if err != nil {
		return answer{small: x.taskFault(err)}
	}
	var acknowledgement mcp.Result
	s.complete(x.request, &acknowledgement)
	return answer{small: x.succeed(acknowledgement)}
}

func (s *Server) describeTask(r *request, found *task.Task) reply {
	described := s.extensionTaskOf(r, found.Summary())
	if described.Status == protocolStatuses[task.Done] {
		described.Result = resultOf(found.Result())
		described.Result.SetResultType(mcp.ResultTypeComplete)
	}
	return r.succeed(described)
}

func (x *exchange) checkTaskRequest() *fault {
	if x.method == mcp.MethodTasksList || x.method == mcp.MethodTasksResult {
		return &fault{Code: mcp.METHOD_NOT_FOUND, Message: "This protocol version has no " + string(x.method)}
	}
	if !x.takesTasks() {
		required := mcp.ClientCapabilities{Extensions: map[string]any{tasksExtension: struct{}{}}}
		return &fault{
			Code: mcp.MISSING_REQUIRED_CLIENT_CAPABILITY, Message: "The request must declare " + tasksExtension,
			Data: map[string]mcp.ClientCapabilities{"requiredCapabilities": required},
		}
	}
	return checkTaskHeader(x.from.header, textOf(x.params.taskID))
}

func checkTaskHeader(header http.Header, id string) *fault {
	stated, _ := mcp.DecodeHeaderValue(header.Get(mcp.HeaderName))
	if header.Get(mcp.HeaderName) != "" && stated != id {
		return headerMismatch("The %s header must be the request's taskId", mcp.HeaderName)
	}
	return nil
}
