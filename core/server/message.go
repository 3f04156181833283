package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// largeArguments are kept from mcp-go, which would scan them five times.
const largeArguments = 4 << 10

type argumentsKey struct{}

// envelope is the little that the loop itself reads of a message.
type envelope struct {
	ID     json.RawMessage
	Method mcp.MCPMethod
	Params struct {
		RequestID, Arguments json.RawMessage
		Name, TaskID         string
		AsTask               bool
	}
	parts parts
}

// parts is a message, split one level below its parameters.
type parts struct {
	JSONRPC jsontext.Value            `json:"jsonrpc,omitzero"`
	ID      jsontext.Value            `json:"id,omitzero"`
	Method  mcp.MCPMethod             `json:"method"`
	Params  map[string]jsontext.Value `json:"params,omitzero"`
}

// lenient leaves it to later steps to say what is wrong with a call's arguments.
var lenient = jsonv2.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))

// methodAliases are spellings that servers of bundles have always accepted.
var methodAliases = map[mcp.MCPMethod]mcp.MCPMethod{"tools/listTools": mcp.MethodToolsList, "tools/callTool": mcp.MethodToolsCall}

// open reads a message's envelope, and returns the message in its standard spelling. Of one that
// it cannot read it gives only the id, and mcp-go says what is wrong.
func open(message []byte) (head envelope, standard []byte) {
	p := &head.parts
	if err := jsonv2.Unmarshal(message, p, lenient); err != nil {
		p.Params = nil
	} else if alias, ok := methodAliases[p.Method]; ok || p.Params["toolName"] != nil {
		if p.Method = cmp.Or(alias, p.Method); p.Params["name"] == nil && p.Params["toolName"] != nil {
			p.Params["name"] = p.Params["toolName"]
		}
		message = p.join()
	}
	text := func(key string) string {
		unquoted, _ := jsontext.AppendUnquote(nil, p.Params[key])
		return string(unquoted)
	}
	head.ID, head.Method = json.RawMessage(p.ID), p.Method
	head.Params.RequestID, head.Params.Arguments = json.RawMessage(p.Params["requestId"]), json.RawMessage(p.Params["arguments"])
	head.Params.Name, head.Params.TaskID, head.Params.AsTask = text("name"), text("taskId"), p.Params["task"].Kind() == '{'
	return head, message
}

func (p parts) join() []byte {
	message, _ := jsonv2.Marshal(p, lenient) // it was valid JSON a moment ago
	return message
}

// handle answers one request.
func (s *Server) handle(ctx context.Context, head envelope, message []byte) any {
	if response := s.handleTaskRequest(ctx, head); response != nil {
		return response
	}
	return s.mcp.HandleMessage(setArgumentsAside(ctx, head, message))
}

func setArgumentsAside(ctx context.Context, head envelope, message []byte) (context.Context, []byte) {
	if len(head.Params.Arguments) <= largeArguments || head.Method != mcp.MethodToolsCall {
		return ctx, message
	}
	delete(head.parts.Params, "arguments")
	return context.WithValue(ctx, argumentsKey{}, head.Params.Arguments), head.parts.join()
}

func tooLarge(id json.RawMessage) any {
	return failure(id, mcp.INVALID_REQUEST, fmt.Sprintf("The request is larger than the limit of %d MiB. Put large input in a granted file.", MaxRequest>>20))
}

func isResponse(message []byte) bool {
	var response struct{ Result, Error json.RawMessage }
	return json.Unmarshal(message, &response) == nil && (response.Result != nil || response.Error != nil)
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
