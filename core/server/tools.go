package server

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

func (s *Server) listTools(ctx context.Context, x *exchange) answer {
	if textOf(x.params.cursor) != "" {
		return answer{small: x.fail(mcp.INVALID_PARAMS, "Invalid cursor: the list has only one page")}
	}
	wait := func(ctx context.Context) { _ = s.awaitTools(ctx) } // no reply is made once ctx has ended
	return x.after(ctx, wait, func() reply {
		result := &mcp.ListToolsResult{Tools: s.listing(s.toolsOf(x.from.caller))}
		s.complete(x.request, &result.Result)
		if x.isModern() {
			result.SetCacheHints(0, mcp.CacheScopePrivate)
			for i := range result.Tools {
				result.Tools[i].Execution = nil // the server decides what becomes a task
			}
		}
		return x.succeed(result)
	})
}

func (s *Server) listing(tools []tool.Tool) []mcp.Tool {
	listed := []mcp.Tool{}
	for _, t := range tools {
		if t.Unlisted {
			continue
		}
		entry := mcp.Tool{
			Name: t.Name, Title: t.Title, Description: t.Description,
			RawInputSchema: t.InputSchema, RawOutputSchema: t.OutputSchema,
			Annotations: mcp.ToolAnnotation{ReadOnlyHint: &t.ReadOnly, OpenWorldHint: &t.OpenWorld},
		}
		if t.Provisional {
			entry.Meta = &mcp.Meta{AdditionalFields: map[string]any{"cli2mcp/provisional": true}}
		}
		if t.CanBeTask() && s.config.Tasks != nil {
			entry.Execution = &mcp.ToolExecution{TaskSupport: mcp.TaskSupportOptional}
		}
		listed = append(listed, entry)
	}
	return listed
}

// callTool holds the call's place among the arrivals until it has taken effect, or has its place in the queue.
func (s *Server) callTool(ctx context.Context, x *exchange) answer {
	defer x.arrival.Leave()
	err := x.arrival.Wait(ctx)
	if err == nil {
		err = s.awaitTools(ctx)
	}
	if err != nil {
		return answer{small: s.refuse(x, err)}
	}
	s.config.Debug("call arrived", fmt.Sprintf("%.200s", x.toolName()), "argumentBytes", len(x.params.arguments))
	found := s.find(x.from.caller, x.toolName(), x.arrival.Leave)
	if found == nil {
		s.config.TurnAway(x.caller(), x.toolName(), "unknown tool")
		return answer{small: x.fail(mcp.INVALID_PARAMS, fmt.Sprintf("Unknown tool: %.200s", x.toolName()))}
	}
	request := tool.Request{
		Arguments: json.RawMessage(x.params.arguments), Caller: x.caller(), Arrived: x.arrived,
		Asking: call.Asking{CanAsk: x.canAsk(), Answer: s.answerIn(x.request)},
	}
	first := s.dispatch(ctx, x, found, request)
	if first.question == nil {
		return first
	}
	if x.slot != nil {
		x.slot.Leave()
	}
	if x.isModern() {
		return answer{small: s.inputRequired(x.request, *first.question)}
	}
	request.Answer = s.ask(ctx, x, *first.question)
	found = s.find(x.from.caller, x.toolName(), func() {}) // the config may have been reloaded meanwhile
	if found == nil {
		return answer{small: s.refuse(x, errors.New("the tool is no longer served"))}
	}
	return s.dispatch(ctx, x, found, request)
}

func (s *Server) dispatch(ctx context.Context, x *exchange, called *tool.Tool, request tool.Request) answer {
	defer x.arrival.Leave()
	if x.params.task.Kind() == '{' && s.config.Tasks != nil && !x.isModern() {
		return s.startTask(x.request, called, request)
	}
	willNotRun := request.Answer != nil && request.Answer.Verdict != call.Accepted && called.Planner != nil
	if !called.Immediate && !willNotRun {
		x.slot = s.slots.JoinAs(x.from.caller.User)
		x.arrival.Leave()
		return s.runInSlot(ctx, x, called, request)
	}
	result := called.Call(ctx, request)
	x.arrival.Leave()
	if later := result.Later; later != nil {
		return x.after(ctx, later.Wait, func() reply { return s.replyWith(x.request, later.Make()) })
	}
	return answer{small: s.replyWith(x.request, result), question: result.Question}
}

func (s *Server) runInSlot(ctx context.Context, x *exchange, called *tool.Tool, request tool.Request) answer {
	if !x.slot.Admitted() {
		s.config.Debug("call waits for a slot", called.Name)
	}
	if err := x.slot.Wait(ctx); err != nil {
		return answer{small: s.refuse(x, err)}
	}
	if x.progressToken != nil {
		output := &lastLine{}
		stop := reportProgress(ctx, x, output)
		defer stop()
		request.Progress = output
	}
	result := called.Call(ctx, request)
	return answer{large: func() reply { return s.replyOrTask(x.request, result) }, question: result.Question}
}

// refuseForSize answers a request for which those in hand leave no room.
func (s *Server) refuseForSize(x *exchange) reply {
	if x.method != mcp.MethodToolsCall || x.params.task != nil {
		return x.noRoom()
	}
	const why = "the server is busy: the requests in hand would pass %d MiB; try again when some have ended"
	return s.refuse(x, fmt.Errorf(why, maxRequestBytes>>20))
}

// refuse records and answers a call that did not reach its tool.
func (s *Server) refuse(x *exchange, cause error) reply {
	s.config.TurnAway(x.caller(), x.toolName(), cause.Error())
	return s.replyWith(x.request, call.Refusal(cause))
}

func (s *Server) replyWith(r *request, result call.Result) reply {
	called := resultOf(result)
	s.complete(r, &called.Result)
	return r.succeed(called)
}

func resultOf(result call.Result) *mcp.CallToolResult {
	content := []mcp.Content{mcp.NewTextContent(result.Text)}
	if result.Attachment != nil {
		content = append(content, contentOf(result.Attachment))
	}
	if result.Note != "" {
		content = append(content, mcp.NewTextContent(result.Note))
	}
	if result.TextOnly {
		result.Structured = nil
	}
	return &mcp.CallToolResult{Content: content, StructuredContent: result.Structured, IsError: result.IsError}
}

func contentOf(attached *call.Attachment) mcp.Content {
	data := base64.StdEncoding.EncodeToString(attached.Data)
	if attached.URI == "" {
		return mcp.NewImageContent(data, attached.MIMEType)
	}
	return mcp.NewEmbeddedResource(mcp.BlobResourceContents{URI: attached.URI, MIMEType: attached.MIMEType, Blob: data})
}

// Encode returns a result as a client receives it.
func Encode(result call.Result) json.Marshaler { return resultOf(result) }
