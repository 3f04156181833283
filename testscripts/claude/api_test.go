//go:build linux && claude

package claude

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
)

const dummyKey = "dummy-key"

// api stands in for the Messages API. It plays a list of tool calls, and then says "Finished."
type api struct {
	mutex   sync.Mutex
	calls   []toolCall
	replies int
	// conversation is the messages of the latest request.
	conversation string
}

type toolCall struct {
	name  string
	input object
}

type object = map[string]any

func (a *api) play(calls []toolCall) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.calls = calls
}

func (a *api) heard() string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.conversation
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Messages json.RawMessage
		Tools    []json.RawMessage
	}
	if r.URL.Path != "/v1/messages" || json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	if r.Header.Get("X-Api-Key") != dummyKey {
		http.Error(w, "wrong key", http.StatusBadRequest)
		return
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.replies++
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": "Finished."}
	stop := "end_turn"
	// A request without tools is an aside, such as for a title.
	if len(request.Tools) > 0 {
		a.conversation = string(request.Messages)
		if len(a.calls) > 0 {
			input, _ := json.Marshal(a.calls[0].input)
			block = object{"type": "tool_use", "id": fmt.Sprint("toolu_", a.replies), "name": a.calls[0].name, "input": object{}}
			delta = object{"type": "input_json_delta", "partial_json": string(input)}
			stop = "tool_use"
			a.calls = a.calls[1:]
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send(w, "message_start", object{"message": object{
		"id": fmt.Sprint("msg_", a.replies), "type": "message", "role": "assistant", "model": request.Model,
		"content": []any{}, "usage": object{"input_tokens": 10, "output_tokens": 0},
	}})
	send(w, "content_block_start", object{"index": 0, "content_block": block})
	send(w, "content_block_delta", object{"index": 0, "delta": delta})
	send(w, "content_block_stop", object{"index": 0})
	send(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 5}})
	send(w, "message_stop", object{})
}

func send(w io.Writer, kind string, event object) {
	event["type"] = kind
	data, _ := json.Marshal(event)
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
}
