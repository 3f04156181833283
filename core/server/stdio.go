package server

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	fastjson "github.com/go-json-experiment/json/v1"
	"github.com/mark3labs/mcp-go/mcp"
)

const (
	// maxInFlight bounds the requests that are read but not yet answered, of every kind.
	maxInFlight = 4 * maxWaiting
	// maxBatchReply leaves room under the 10 MiB at which clients drop the connection.
	maxBatchReply = 9 << 20
	// flushTime is how long a shutdown waits for a client that has stopped reading.
	flushTime = 6 * time.Second
)

// connection is one client on stdio. It replaces mcp-go's loop, which cancels running calls at
// the end of input, stops reading when its workers are busy, and answers cancelled requests.
type connection struct {
	server *Server
	// ctx ends when the server stops or the client is gone; listening ends with the input.
	ctx, listening context.Context
	stop           context.CancelFunc

	writing sync.Mutex
	out     *os.File

	mutex    sync.Mutex
	inFlight map[string]context.CancelCauseFunc
	handlers sync.WaitGroup

	session
}

var errCancelledByClient = errors.New("cancelled by the client")

// ServeStdio returns when the input has ended and every request is answered, or when ctx ends
// or the client is gone, and every call has been stopped.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out *os.File) error {
	c := &connection{server: s, out: out, inFlight: map[string]context.CancelCauseFunc{}}
	c.notifications = make(chan mcp.JSONRPCNotification, 64)
	if err := s.mcp.RegisterSession(ctx, c); err != nil {
		return err
	}
	defer s.mcp.UnregisterSession(ctx, c.SessionID())
	c.ctx, c.stop = context.WithCancel(context.WithValue(s.mcp.WithContext(ctx, c), notifierKey{}, c.send))
	defer c.stop()
	listening, inputEnded := context.WithCancel(c.ctx)
	c.listening = listening
	go c.forwardNotifications()

	readErr := make(chan error, 1)
	c.handlers.Add(1) // the reader counts, so that the group is never empty while it may add to it
	readerDone := sync.OnceFunc(c.handlers.Done)
	go func() {
		readErr <- c.read(bufio.NewReaderSize(in, 64<<10))
		inputEnded()
		readerDone()
		watchForHangUp(c.ctx, out, c.stop)
	}()
	answered := make(chan struct{})
	go func() {
		c.handlers.Wait()
		close(answered)
	}()
	select {
	case <-answered:
		return <-readErr
	case <-c.ctx.Done():
	}
	c.mutex.Lock() // begin sees the ended context from here on
	readerDone()
	c.mutex.Unlock()
	select {
	case <-answered:
	case <-time.After(flushTime):
	}
	return nil
}

func (c *connection) read(in *bufio.Reader) error {
	for c.ctx.Err() == nil {
		line, tooLong, err := readMessage(in)
		switch {
		case tooLong:
			head, _ := open(line) // without an id, the refusal carries null
			c.send(tooLarge(head.ID))
		case len(line) == 0:
		case line[0] == '[':
			c.receiveBatch(line)
		default:
			c.receive(line, c.send)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("reading requests: %w", err)
		}
	}
	return nil
}

// receive handles one message, and calls reply once: with nil if there is nothing to send.
func (c *connection) receive(message []byte, reply func(any)) {
	head, message := open(message)
	if head.Method == mcp.MethodInitialize {
		c.shookHands.Store(true)
	}
	ctx := c.ctx
	switch {
	case head.Method == mcp.MethodNotificationCancelled:
		c.cancel(head.Params.RequestID)
		reply(nil)
		return
	case head.Method == "":
		if head.ID != nil && isResponse(message) {
			reply(nil)
			return
		}
		fallthrough
	case head.ID == nil || head.Method == mcp.MethodInitialize || head.Method == mcp.MethodPing:
		reply(c.server.mcp.HandleMessage(ctx, message))
		return
	case head.Method == mcp.MethodSubscriptionsListen:
		ctx = c.listening
	}
	ctx, end, err := c.begin(ctx, head.ID)
	if err != nil {
		reply(failure(head.ID, mcp.INVALID_REQUEST, err.Error()))
		return
	}
	leave := func() {}
	if head.Method == mcp.MethodToolsCall {
		place := c.server.queue.join(len(message))
		ctx, leave = context.WithValue(ctx, ticketKey{}, place), place.leave
	}
	go func() {
		defer c.handlers.Done()
		response := c.server.handle(ctx, head, message)
		defer leave() // only after the reply, so that a client that has stopped reading gets no more calls run
		if errors.Is(context.Cause(ctx), errCancelledByClient) || c.ctx.Err() != nil {
			response = nil
		}
		end()
		reply(response)
	}()
	runtime.Gosched() // this thread is awake, so it takes the request, and another goes on reading
}

// begin registers a request, so that a cancellation read right after it finds it.
func (c *connection) begin(ctx context.Context, id json.RawMessage) (_ context.Context, end func(), err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case c.ctx.Err() != nil:
		return nil, nil, errors.New("the server is shutting down")
	case c.inFlight[string(id)] != nil:
		return nil, nil, errors.New("a request with this id is still running")
	case len(c.inFlight) >= maxInFlight:
		return nil, nil, fmt.Errorf("the server is busy: %d requests are unanswered", maxInFlight)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	c.inFlight[string(id)] = cancel
	c.handlers.Add(1)
	return ctx, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		delete(c.inFlight, string(id))
		cancel(nil)
	}, nil
}

func (c *connection) cancel(id json.RawMessage) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if cancel := c.inFlight[string(id)]; cancel != nil {
		cancel(errCancelledByClient)
	}
}

// receiveBatch serves protocol version 2025-03-26, the only one with batches.
func (c *connection) receiveBatch(line []byte) {
	var messages []json.RawMessage
	if err := json.Unmarshal(line, &messages); err != nil {
		c.send(failure(nil, mcp.PARSE_ERROR, "Failed to parse message"))
		return
	}
	if len(messages) == 0 || len(messages) > maxWaiting {
		c.send(failure(nil, mcp.INVALID_REQUEST, fmt.Sprintf("A batch holds 1 to %d messages.", maxWaiting)))
		return
	}
	var mutex sync.Mutex
	var responses []any
	pending, room := len(messages), maxBatchReply
	for _, message := range messages {
		c.receive(message, func(response any) {
			mutex.Lock()
			defer mutex.Unlock()
			if encoded, _ := fastjson.Marshal(response); response != nil && len(encoded) > room {
				head, _ := open(message)
				responses = append(responses, failure(head.ID, mcp.INTERNAL_ERROR, "The request was served, but its result does not fit in the batch's reply."))
			} else if response != nil {
				responses, room = append(responses, json.RawMessage(encoded)), room-len(encoded)
			}
			if pending--; pending == 0 && len(responses) > 0 {
				c.send(responses)
			}
		})
	}
}

func (c *connection) send(message any) {
	if message == nil {
		return
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if err := fastjson.NewEncoder(c.out).Encode(message); err != nil && c.ctx.Err() == nil {
		c.server.log.Warn("stopping, because the client cannot be written to", "error", err)
		c.stop()
	}
}
