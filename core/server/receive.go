package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// peer is where a message came from: the client on stdio, or one HTTP request.
type peer struct {
	// ctx ends when the peer is gone or the server stops. listening ends when subscriptions should.
	ctx, listening context.Context
	// header is nil on stdio.
	header http.Header
	caller call.Caller
	// session says whose request a cancellation means. Without one, it means none.
	session string
	unsent  *unsent
	// notify sends a notification ahead of any later reply, and shookHands tells of an initialize request.
	// Neither may block.
	notify     func(data []byte)
	shookHands func(showsForms bool)
	// showsForms reports whether the handshake said that the client can be asked.
	showsForms func() bool
}

// answer is the end of a request's work. It holds a small reply, or else the means to make a large one.
type answer struct {
	small reply
	large func() reply
	// question, if set, must be answered first.
	question *call.Question
}

// exchange is a request that is being served.
type exchange struct {
	*request
	from *peer
	// arrival is a call's place in the order of starting, and slot its place among the running calls.
	arrival, slot *call.Ticket
	arrived       time.Time
	// waiting is its share of the requests that wait for something else.
	waiting share
}

// receive serves a message or a batch, and takes over held, its share of the requests in hand. It calls deliver
// once, now or later, which must count the reply as unsent and must not block. Calls start in the order in which
// they are received, and receive waits neither for their end nor for the peer.
func (s *Server) receive(from *peer, message []byte, held *share, deliver func(reply)) {
	finish := func(result reply) {
		held.release()
		deliver(result)
	}
	fits := held.growTo(tool.Weight(message) - freeBytes)
	if len(message) > 0 && message[0] == '[' {
		if !fits {
			finish(new(request).noRoom())
			return
		}
		s.receiveBatch(from, message, finish)
		return
	}
	r, problem := parse(message, s.config.Dialect)
	if !fits && problem == nil && r.id != nil {
		finish(s.refuseForSize(&exchange{request: r, from: from}))
		return
	}
	s.route(from, r, problem, finish)
}

// route answers at once what cannot wait, and starts the rest.
func (s *Server) route(from *peer, r *request, problem *fault, deliver func(reply)) {
	if problem != nil {
		deliver(r.reject(*problem))
		return
	}
	if r.id == nil || r.isResponse {
		if r.method == mcp.MethodNotificationCancelled {
			s.inFlight.cancel(from.key(string(r.params.requestID)))
		}
		if r.isResponse {
			s.takeResponse(from, r)
		}
		deliver(reply{})
		return
	}
	if problem := checkVersion(r, from.header); problem != nil {
		deliver(r.failWith(http.StatusBadRequest, problem))
		return
	}
	if handle := s.handlerOf(r); handle != nil {
		s.start(&exchange{request: r, from: from, waiting: share{budget: s.waits}}, handle, deliver)
		return
	}
	deliver(s.answerAtOnce(from, r))
}

type handler func(context.Context, *exchange) answer

// handlerOf returns nil for a request that is answered at once.
func (s *Server) handlerOf(r *request) handler {
	switch r.method {
	case mcp.MethodToolsCall:
		return s.callTool
	case mcp.MethodToolsList:
		return s.listTools
	case mcp.MethodSubscriptionsListen:
		if r.isModern() {
			return s.subscribe
		}
	case mcp.MethodTasksList, mcp.MethodTasksGet, mcp.MethodTasksCancel, mcp.MethodTasksResult, methodTasksUpdate:
		if s.config.Tasks != nil {
			return s.followTask
		}
	}
	return nil
}

func (s *Server) start(x *exchange, handle handler, deliver func(reply)) {
	ctx, end, err := s.inFlight.begin(x.from, x.request)
	if errors.Is(err, errIDInUse) {
		deliver(x.fail(mcp.INVALID_REQUEST, err.Error()))
		return
	}
	if err != nil {
		deliver(x.busy("too many requests are unanswered"))
		return
	}
	if x.method == mcp.MethodToolsCall {
		x.arrived = time.Now()
		x.arrival = s.arrivals.Join()
		if s.hasTools() { // then the wait is short, and keeps a reader from running ahead of the calls
			_ = x.arrival.Wait(ctx) // the handler asks again
		}
	}
	go s.serve(ctx, x, handle, func(result reply) {
		if errors.Is(context.Cause(ctx), errCancelledByClient) {
			result = reply{cancelled: true}
		}
		x.waiting.release()
		end()
		deliver(result)
	})
}

func (s *Server) serve(ctx context.Context, x *exchange, handle handler, deliver func(reply)) {
	var result answer
	s.guard(x, &result.small, func() { result = handle(ctx, x) })
	if x.slot != nil {
		defer x.slot.Leave() // only after the reply, so that a client that has stopped reading gets no more calls run
	}
	if result.large == nil {
		deliver(result.small)
		return
	}
	if err := x.from.unsent.takeTurn(ctx); err != nil {
		deliver(x.interrupted())
		return
	}
	defer x.from.unsent.endTurn()
	var made reply
	s.guard(x, &made, func() { made = result.large() })
	deliver(made)
}

// guard runs work, and if that panics, puts an error in result.
func (s *Server) guard(x *exchange, result *reply, work func()) {
	defer func() {
		if cause := recover(); cause != nil {
			s.config.Log.Error("a request panicked", "method", x.method, "cause", cause, "stack", string(debug.Stack()))
			*result = x.fail(mcp.INTERNAL_ERROR, fmt.Sprintf("Internal error: %v", cause))
		}
	}()
	work()
}

// interrupted answers a request whose context has ended. Only a shutdown leaves anyone to read that.
func (r *request) interrupted() reply {
	return r.fail(mcp.INTERNAL_ERROR, "The server is shutting down, and has ended this request.")
}

// after answers with a large reply once wait has returned. Only so many requests may be in that state.
func (x *exchange) after(ctx context.Context, wait func(context.Context), large func() reply) answer {
	if !x.waiting.growTo(1) {
		return answer{small: x.busy("%d requests are waiting", maxWaits)}
	}
	if wait != nil {
		wait(ctx)
	}
	return answer{large: large}
}
