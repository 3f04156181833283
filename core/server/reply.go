package server

import (
	"encoding/json"
	"fmt"
	"net/http"

	fastjson "github.com/go-json-experiment/json/v1"
	"github.com/mark3labs/mcp-go/mcp"
)

// fault is a JSON-RPC error.
type fault = mcp.JSONRPCErrorDetails

// reply is what goes back for a message.
type reply struct {
	// data is nil where there is nothing to send.
	data []byte
	// status is the HTTP status, where that is not the usual one.
	status int
	// cancelled is set for a request that gets no response, because its client cancelled it.
	cancelled bool
}

type response struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  any             `json:"result,omitempty"`
	Error   *fault          `json:"error,omitempty"`
}

// notification is, with an ID, a request of the server's.
type notification struct {
	JSONRPC string `json:"jsonrpc"`
	ID      string `json:"id,omitempty"`
	Method  string `json:"method"`
	Params  any    `json:"params,omitempty"`
}

// encode panics on a value that is not JSON, which only a mistake in the server can make.
func encode(message any) []byte {
	data, err := fastjson.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}

func encodeNotification(method string, params any) []byte {
	return encode(notification{JSONRPC: mcp.JSONRPC_VERSION, Method: method, Params: params})
}

func (r *request) succeed(result any) reply {
	return reply{data: encode(response{JSONRPC: mcp.JSONRPC_VERSION, ID: json.RawMessage(r.id), Result: result})}
}

// fail answers a well-formed request that could not be served.
func (r *request) fail(code int, message string) reply {
	return r.failWith(0, &fault{Code: code, Message: message})
}

func (r *request) failWith(status int, problem *fault) reply {
	failure := response{JSONRPC: mcp.JSONRPC_VERSION, ID: json.RawMessage(r.id), Error: problem}
	return reply{data: encode(failure), status: status}
}

// reject answers a message that is wrong in itself. Clients before 2026-07-28 look for the error only under 200.
func (r *request) reject(problem fault) reply {
	switch {
	case r.id != nil && !r.isModern():
		return r.failWith(0, &problem)
	case problem.Code == mcp.METHOD_NOT_FOUND:
		return r.failWith(http.StatusNotFound, &problem)
	}
	return r.failWith(http.StatusBadRequest, &problem)
}

// busy answers a request that would pass a limit now, and may be sent again.
func (r *request) busy(format string, args ...any) reply {
	message := "The server is busy: " + fmt.Sprintf(format, args...) + ". Try again when some are answered."
	return r.failWith(http.StatusServiceUnavailable, &fault{Code: mcp.INTERNAL_ERROR, Message: message})
}

func (r *request) noRoom() reply {
	return r.busy("the requests in hand would pass %d MiB", maxRequestBytes>>20)
}

func (r *request) tooLarge() reply {
	const message = "The request is larger than the limit of %d MiB. Put large input in a granted file."
	return r.failWith(http.StatusRequestEntityTooLarge, invalidRequest(message, MaxRequest>>20))
}

func invalidRequest(format string, args ...any) *fault {
	return &fault{Code: mcp.INVALID_REQUEST, Message: fmt.Sprintf(format, args...)}
}
