package server

import (
	"bytes"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"
)

// reservedReply is set aside for each message of a batch. It holds an error under the longest id.
const reservedReply = 2 * maxID

// batch gathers the replies to the messages of a JSON-RPC batch.
type batch struct {
	deliver func(reply)

	mutex     sync.Mutex
	held      share
	pending   int
	replies   [][]byte
	size      int
	cancelled bool
}

func (s *Server) receiveBatch(from *peer, text []byte, deliver func(reply)) {
	messages, problem := splitBatch(text)
	if problem == nil {
		problem = checkBatch(from.header)
	}
	if problem != nil {
		deliver(new(request).reject(*problem))
		return
	}
	b := &batch{deliver: deliver, held: share{budget: s.batchBytes}, pending: len(messages)}
	if !b.held.growTo(len(messages) * reservedReply) {
		deliver(new(request).busy("too many batches are unanswered"))
		return
	}
	for _, message := range messages {
		r, problem := parse(message, s.config.Dialect)
		if message.Kind() != '{' {
			problem = invalidRequest("Invalid request: a message is an object")
		}
		s.route(from, r, problem, func(result reply) { b.add(r, result) })
	}
}

func splitBatch(text []byte) ([]jsontext.Value, *fault) {
	var messages []jsontext.Value
	err := readValues(text, '[', func(message jsontext.Value) {
		if len(messages) <= maxBatch {
			messages = append(messages, message)
		}
	})
	if err != nil {
		return nil, &fault{Code: mcp.PARSE_ERROR, Message: "Failed to parse message"}
	}
	if len(messages) == 0 || len(messages) > maxBatch {
		return nil, invalidRequest("A batch holds 1 to %d messages.", maxBatch)
	}
	return messages, nil
}

func (b *batch) add(r *request, result reply) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.pending--
	b.cancelled = b.cancelled || result.cancelled
	if !b.makeRoom(len(result.data)) {
		result = r.fail(mcp.INTERNAL_ERROR, "The request was served, but its result does not fit in the batch's reply.")
	}
	if result.data != nil {
		b.replies = append(b.replies, result.data)
		b.size += len(result.data)
	}
	if b.pending > 0 {
		return
	}
	defer b.held.release()
	if len(b.replies) == 0 {
		b.deliver(reply{cancelled: b.cancelled})
		return
	}
	b.deliver(reply{data: slices.Concat([]byte("["), bytes.Join(b.replies, []byte(",")), []byte("]"))})
}

// makeRoom reports whether a reply of that size fits beside the errors that the others may need.
func (b *batch) makeRoom(size int) bool {
	needed := b.size + size + b.pending*reservedReply
	return needed <= maxBatchReply && b.held.growTo(needed)
}
