package server

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// writeTime is how long a client has to take one message.
	writeTime = 30 * time.Second
	// stallTime is how long it has for each piece of one, while other replies are waiting for room.
	stallTime = 2 * time.Second
	pieceSize = 64 << 10
)

// responder writes the response to one POST: JSON, or a stream of events if a notification comes first.
// It ignores errors: a failed write ends the request's context.
type responder struct {
	endpoint  *endpoint
	writer    http.ResponseWriter
	control   *http.ResponseController
	streaming bool
}

func (r *responder) event(data []byte) {
	r.startStream()
	r.write([]byte("event: message\ndata: "), data, []byte("\n\n"))
}

func (r *responder) finish(result reply) {
	switch {
	case result.cancelled: // a request must get JSON or a stream, and only a stream can end without a response
		r.startStream()
		r.write([]byte(": cancelled\n\n"))
	case result.data == nil:
		r.start(http.StatusAccepted)
		r.write()
	case r.streaming:
		r.event(result.data)
	default:
		r.writer.Header().Set("Content-Type", "application/json")
		r.writer.Header().Set("Content-Length", strconv.Itoa(len(result.data)+1))
		if result.status == http.StatusServiceUnavailable {
			r.writer.Header().Set("Retry-After", "1")
		}
		r.start(cmp.Or(result.status, http.StatusOK))
		r.write(result.data, []byte("\n"))
	}
}

func (r *responder) startStream() {
	if r.streaming {
		return
	}
	r.streaming = true
	r.writer.Header().Set("Content-Type", "text/event-stream")
	r.writer.Header().Set("Cache-Control", "no-cache")
	r.writer.Header().Set("X-Accel-Buffering", "no")
	r.start(http.StatusOK)
}

func (r *responder) start(status int) {
	if r.endpoint.draining.Load() {
		r.writer.Header().Set("Connection", "close")
	}
	r.writer.WriteHeader(status)
}

func (r *responder) write(parts ...[]byte) {
	_ = r.control.SetWriteDeadline(time.Now().Add(writeTime))
	var progressed atomic.Bool
	if slices.ContainsFunc(parts, func(part []byte) bool { return len(part) > freeBytes }) {
		stop := r.dropIfStalled(&progressed)
		defer stop()
	}
	for _, part := range parts {
		for piece := range slices.Chunk(part, pieceSize) {
			_, _ = r.writer.Write(piece)
			progressed.Store(true)
		}
	}
	_ = r.control.Flush()
}

// dropIfStalled fails the writes to a client that takes nothing while its reply keeps others waiting.
func (r *responder) dropIfStalled(progressed *atomic.Bool) (stop func()) {
	written := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		ticker := time.NewTicker(stallTime)
		defer ticker.Stop()
		for {
			select {
			case <-written:
				return
			case <-ticker.C:
			}
			stalled := !progressed.Swap(false)
			if stalled && r.endpoint.unsent.isFull() {
				_ = r.control.SetWriteDeadline(time.Now())
			}
		}
	})
	return func() {
		close(written)
		watching.Wait()
	}
}
