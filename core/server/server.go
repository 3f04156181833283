// Package server speaks MCP. It is the only importer of mcp-go.
package server

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// Config describes a server.
type Config struct {
	Name, Version string
	MaxConcurrent int
	// FixedTools says that the list never changes. An unknown tool is then a protocol error.
	FixedTools bool
	Log        hclog.Logger
	Audit      *audit.Log
	// Tasks, if set, serves the protocol's own tasks.
	Tasks *task.Registry
}

// Server serves a list of tools that may arrive, and change, after it has started.
type Server struct {
	mcp   *mcpserver.MCPServer
	log   hclog.Logger
	audit *audit.Log
	tasks *task.Registry
	queue *queue

	tools     atomic.Pointer[[]tool.Tool]
	ready     chan struct{}
	markReady func()
}

// dispatcher is the one tool that mcp-go knows. Its own registry sorts the list, decodes every
// schema twice at start-up and cannot wait for discovery, so hooks route around it.
const dispatcher = "dispatcher"

// call is a request on its way through the dispatcher.
type call struct {
	name      string
	arguments json.RawMessage
}

// New returns a server with no tools yet. Requests that need them wait for SetTools.
func New(config Config) *Server {
	s := &Server{log: config.Log, audit: config.Audit, tasks: config.Tasks, queue: &queue{slots: config.MaxConcurrent}, ready: make(chan struct{})}
	s.markReady = sync.OnceFunc(func() { close(s.ready) })
	hooks := &mcpserver.Hooks{}
	hooks.AddAfterListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest, result *mcp.ListToolsResult) {
		result.Tools = s.listing(s.await(ctx))
	})
	hooks.AddBeforeCallTool(func(ctx context.Context, _ any, request *mcp.CallToolRequest) {
		if config.FixedTools && request.Params.Name != dispatcher && s.find(ctx, request.Params.Name) == nil {
			s.refuseUnknown(request.Params.Name)
			return // mcp-go does not know it either
		}
		request.Params.Arguments = call{request.Params.Name, request.Params.RawArguments}
		request.Params.Name = dispatcher
	})
	options := []mcpserver.ServerOption{mcpserver.WithToolCapabilities(!config.FixedTools), mcpserver.WithHooks(hooks)}
	if config.Tasks != nil {
		options = append(options, mcpserver.WithTaskCapabilities(true, true, true))
	}
	s.mcp = mcpserver.NewMCPServer(config.Name, config.Version, options...)
	s.mcp.AddTool(mcp.Tool{Name: dispatcher}, s.dispatch)
	return s
}

// SetTools replaces the list, and tells clients if they may have seen another.
func (s *Server) SetTools(tools []tool.Tool) {
	if s.tools.Swap(&tools) != nil {
		s.mcp.SendNotificationToAllClients(mcp.MethodNotificationToolsListChanged, nil)
	}
	s.markReady()
}

func (s *Server) await(ctx context.Context) []tool.Tool {
	select {
	case <-s.ready:
		return *s.tools.Load()
	case <-ctx.Done():
		return nil
	}
}

func (s *Server) listing(tools []tool.Tool) []mcp.Tool {
	listed := []mcp.Tool{}
	for _, t := range tools {
		if t.Unlisted {
			continue
		}
		entry := mcp.Tool{
			Name: t.Name, Title: t.Title, Description: t.Description, RawInputSchema: t.InputSchema, RawOutputSchema: t.OutputSchema,
			Annotations: mcp.ToolAnnotation{ReadOnlyHint: &t.ReadOnly, OpenWorldHint: &t.OpenWorld},
		}
		if t.StartTask != nil && s.tasks != nil {
			entry.Execution = &mcp.ToolExecution{TaskSupport: mcp.TaskSupportOptional}
		}
		listed = append(listed, entry)
	}
	return listed
}

func (s *Server) dispatch(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	c := request.Params.Arguments.(call)
	if arguments, ok := ctx.Value(argumentsKey{}).(json.RawMessage); ok {
		c.arguments = arguments
	}
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		var stop func()
		ctx, stop = s.reportProgress(ctx, meta.ProgressToken)
		defer stop()
	}
	return resultOf(s.call(tool.WithArrival(ctx), c)), nil
}

func resultOf(result tool.Result) *mcp.CallToolResult {
	content := []mcp.Content{mcp.NewTextContent(result.Text)}
	if attached := result.Attachment; attached != nil {
		data := base64.StdEncoding.EncodeToString(attached.Data)
		if attached.URI == "" {
			content = append(content, mcp.NewImageContent(data, attached.MIMEType))
		} else {
			content = append(content, mcp.NewEmbeddedResource(mcp.BlobResourceContents{URI: attached.URI, MIMEType: attached.MIMEType, Blob: data}))
		}
	}
	if result.Note != "" {
		content = append(content, mcp.NewTextContent(result.Note))
	}
	return &mcp.CallToolResult{Content: content, StructuredContent: result.Structured, IsError: result.IsError}
}

func (s *Server) call(ctx context.Context, c call) (result tool.Result) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("a call panicked", "tool", c.name, "cause", cause, "stack", string(debug.Stack()))
			result = tool.Result{Text: fmt.Sprintf("Internal error: %v", cause), IsError: true}
		}
	}()
	place, reserved := ctx.Value(ticketKey{}).(*ticket)
	if !reserved {
		place = s.queue.join(len(c.arguments))
		defer place.leave()
	}
	found := s.find(ctx, c.name)
	if found == nil {
		return s.refuseUnknown(c.name)
	}
	if found.Immediate {
		place.leave()
	} else if err := place.wait(ctx); err != nil {
		s.audit.Record(audit.Entry{Tool: c.name, Outcome: audit.Refused, Reason: err.Error()})
		return tool.Refusal(err)
	}
	return found.Call(ctx, c.arguments)
}

func (s *Server) find(ctx context.Context, name string) *tool.Tool {
	tools := s.await(ctx)
	if i := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == name || t.Alias == name && name != "" }); i >= 0 {
		return &tools[i]
	}
	return nil
}

func (s *Server) refuseUnknown(name string) tool.Result {
	name = fmt.Sprintf("%.200s", name)
	s.audit.Record(audit.Entry{Tool: name, Outcome: audit.Refused, Reason: "unknown tool"})
	return tool.Result{Text: "Unknown tool: " + name, IsError: true}
}

// Encode returns a result as a client receives it.
func Encode(result tool.Result) json.Marshaler { return resultOf(result) }
