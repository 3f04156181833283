package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
)

// largeArguments are kept from mcp-go, which would scan them five times.
const largeArguments = 4 << 10

type argumentsKey struct{}

// envelope is the little that the loop itself reads of a message.
type envelope struct {
	ID     json.RawMessage `json:"id"`
	Method mcp.MCPMethod   `json:"method"`
	Params struct {
		RequestID json.RawMessage `json:"requestId"`
		TaskID    string          `json:"taskId"`
		Task      *struct{}       `json:"task"`
		ToolName  json.RawMessage `json:"toolName"`
	} `json:"params"`
}

// open reads a message's envelope, and returns the message in its standard spelling.
func open(message []byte) (envelope, []byte) {
	var head envelope
	_ = json.Unmarshal(message, &head) // mcp-go says what is wrong with it
	if standard, ok := methodAliases[head.Method]; ok || head.Params.ToolName != nil {
		head.Method = cmp.Or(standard, head.Method)
		message = rewrite(message, func(r *rewritable) {
			if r.Method = head.Method; r.Params["name"] == nil && head.Params.ToolName != nil {
				r.Params["name"] = head.Params.ToolName
			}
		})
	}
	return head, message
}

// handle answers one request.
func (s *Server) handle(ctx context.Context, head envelope, message []byte) any {
	if response := s.handleTaskRequest(ctx, head, message); response != nil {
		return response
	}
	return s.mcp.HandleMessage(setArgumentsAside(ctx, head, message))
}

func setArgumentsAside(ctx context.Context, head envelope, message []byte) (context.Context, []byte) {
	if head.Method == mcp.MethodToolsCall && len(message) > largeArguments {
		message = rewrite(message, func(r *rewritable) {
			ctx = context.WithValue(ctx, argumentsKey{}, r.Params["arguments"])
			delete(r.Params, "arguments")
		})
	}
	return ctx, message
}

func tooLarge(id json.RawMessage) any {
	return failure(id, mcp.INVALID_REQUEST, fmt.Sprintf("The request is larger than the limit of %d MiB. Put large input in a granted file.", MaxRequest>>20))
}

func isResponse(message []byte) bool {
	var response struct{ Result, Error json.RawMessage }
	return json.Unmarshal(message, &response) == nil && (response.Result != nil || response.Error != nil)
}

// methodAliases are spellings that servers of bundles have always accepted.
var methodAliases = map[mcp.MCPMethod]mcp.MCPMethod{"tools/listTools": mcp.MethodToolsList, "tools/callTool": mcp.MethodToolsCall}

type rewritable struct {
	JSONRPC json.RawMessage            `json:"jsonrpc,omitempty"`
	ID      json.RawMessage            `json:"id,omitempty"`
	Method  mcp.MCPMethod              `json:"method"`
	Params  map[string]json.RawMessage `json:"params,omitempty"`
}

func rewrite(message []byte, edit func(*rewritable)) []byte {
	var request rewritable
	if json.Unmarshal(message, &request) != nil {
		return message
	}
	edit(&request)
	message, _ = json.Marshal(request) // it was valid JSON a moment ago
	return message
}

func failure(id json.RawMessage, code int, message string) any {
	return struct {
		JSONRPC string                  `json:"jsonrpc"`
		ID      json.RawMessage         `json:"id"`
		Error   mcp.JSONRPCErrorDetails `json:"error"`
	}{mcp.JSONRPC_VERSION, id, mcp.JSONRPCErrorDetails{Code: code, Message: message}}
}

func success(id json.RawMessage, result any) any {
	return struct {
		JSONRPC string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Result  any             `json:"result"`
	}{mcp.JSONRPC_VERSION, id, result}
}
