package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// flushTime is how long a shutdown waits for a client that has stopped reading.
const flushTime = 6 * time.Second

// connection is the client on stdio. It replaces mcp-go's loop, which cancels running calls at
// the end of input, stops reading when its workers are busy, and answers cancelled requests.
type connection struct {
	peer
	server *Server
	outbox *outbox

	// mutex keeps unanswered from growing once the context has ended.
	mutex      sync.Mutex
	unanswered sync.WaitGroup
}

// ServeStdio returns when the input has ended and every request is answered, or when ctx ends
// or the client is gone, and every call has been stopped.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out *os.File) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	var shookHands, hasForms atomic.Bool
	c := &connection{server: s, outbox: newOutbox()}
	c.peer = peer{
		ctx: ctx, listening: listening, session: "stdio", unsent: c.outbox.unsent, notify: c.outbox.put,
		showsForms: hasForms.Load,
		shookHands: func(showsForms bool) {
			shookHands.Store(true)
			hasForms.Store(showsForms)
		},
	}
	stopWatching := s.watchTools(func() {
		if shookHands.Load() { // other clients subscribe
			c.notify(encodeNotification(mcp.MethodNotificationToolsListChanged, struct{}{}))
		}
	})
	defer stopWatching()

	var writing sync.WaitGroup
	writing.Go(func() {
		if err := c.outbox.writeTo(out); err != nil && ctx.Err() == nil {
			s.config.Log.Warn("stopping, because the client cannot be written to", "error", err)
			stop()
		}
	})
	inputEnded := make(chan error, 1)
	go func() {
		inputEnded <- c.read(bufio.NewReaderSize(in, 64<<10))
		stopListening()
		watchForHangUp(ctx, out, stop)
	}()
	var readErr error
	select {
	case readErr = <-inputEnded:
	case <-ctx.Done():
	}
	c.finish(&writing)
	return readErr
}

// finish waits until every reply is written, but only for flushTime once the context has ended.
func (c *connection) finish(writing *sync.WaitGroup) {
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.unanswered.Wait()
		c.outbox.close()
		writing.Wait()
	}()
	select {
	case <-finished:
		return
	case <-c.ctx.Done():
	}
	select {
	case <-finished:
	case <-time.After(flushTime):
	}
}

func (c *connection) read(in *bufio.Reader) error {
	for c.ctx.Err() == nil {
		c.outbox.awaitRoom()
		line, tooLong, err := readMessage(in)
		if tooLong {
			r, _ := parse(line, Dialect{}) // without an id, the refusal carries null
			c.outbox.put(r.tooLarge().data)
		} else if len(line) > 0 {
			c.receive(line)
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("reading requests: %w", err)
		}
	}
	return nil
}

func (c *connection) receive(message []byte) {
	c.mutex.Lock()
	if c.ctx.Err() != nil {
		c.mutex.Unlock()
		return
	}
	c.unanswered.Add(1)
	c.mutex.Unlock()
	c.server.receive(&c.peer, message, &share{budget: c.server.requestBytes}, func(result reply) {
		defer c.unanswered.Done()
		if result.data != nil && c.ctx.Err() == nil {
			c.outbox.put(result.data)
		}
	})
	runtime.Gosched() // this thread is awake, so it takes the request, and another goes on reading
}
