package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

const (
	bodyTime = 30 * time.Second
	// maxUnsentOnHTTP is shared by all clients.
	maxUnsentOnHTTP = 64 << 20
	// maxNotifications is how many may wait for one client. More are dropped.
	maxNotifications = 16
)

// formsMark ends the session id of a client that can be asked. To forge it only brings a question.
const formsMark = "-forms"

func newSessionID(showsForms bool) string {
	if showsForms {
		return rand.Text() + formsMark
	}
	return rand.Text()
}

// endpoint serves /mcp. It keeps no sessions, so any replica can serve any call. Its session
// ids only say whose request a cancellation or an answer means.
type endpoint struct {
	server   *Server
	unsent   *unsent
	portions portions
	// listening ends when a drain begins: a subscription would otherwise never let it finish.
	listening context.Context
	draining  atomic.Bool
}

func (s *Server) newEndpoint(listening context.Context) *endpoint {
	return &endpoint{server: s, listening: listening, unsent: newUnsent(maxUnsentOnHTTP)}
}

func (e *endpoint) health(w http.ResponseWriter, _ *http.Request) {
	switch {
	case e.draining.Load():
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case !e.server.hasTools():
		http.Error(w, "starting", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
}

func (e *endpoint) serve(access Access) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		caller, ok := access.identify(w, r)
		switch {
		case !ok:
		case r.Method != http.MethodPost:
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "Only POST is served: there are no sessions to stream or end.", http.StatusMethodNotAllowed)
		default:
			e.post(w, r, caller)
		}
	}
}

func (e *endpoint) post(w http.ResponseWriter, r *http.Request, caller call.Caller) {
	out := &responder{endpoint: e, writer: w, control: http.NewResponseController(w)}
	_ = out.control.SetReadDeadline(time.Now().Add(bodyTime))
	held := &share{budget: e.server.requestBytes}
	own, done := e.portions.open(caller.User)
	defer done()
	body, refusal := readBody(r, held, own)
	if refusal.data != nil {
		held.release()
		_, _ = io.CopyN(io.Discard, r.Body, 4*MaxRequest) // a client that is still writing would see only a reset
		out.finish(refusal)
		return
	}
	_ = out.control.SetReadDeadline(time.Time{})

	notifications := make(chan []byte, maxNotifications)
	replies := make(chan reply, 1)
	from := &peer{
		ctx: r.Context(), listening: e.listening, unsent: e.unsent,
		header: r.Header, caller: caller, session: r.Header.Get(mcp.HeaderSessionID),
		shookHands: func(showsForms bool) { w.Header().Set(mcp.HeaderSessionID, newSessionID(showsForms)) },
		showsForms: func() bool { return strings.HasSuffix(r.Header.Get(mcp.HeaderSessionID), formsMark) },
		notify: func(data []byte) {
			select {
			case notifications <- data:
			default:
			}
		},
	}
	e.server.receive(from, trimMessage(body), held, func(result reply) {
		e.unsent.add(result.data)
		replies <- result
	})
	for {
		select {
		case data := <-notifications:
			out.event(data)
		case result := <-replies:
			for len(notifications) > 0 {
				out.event(<-notifications)
			}
			out.finish(result)
			e.unsent.remove(result.data)
			return
		}
	}
}

// readBody returns a request's body, or else the reply that refuses it. own is the share of its
// user's budget, or nil.
func readBody(r *http.Request, held, own *share) (body []byte, refusal reply) {
	var unread request
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if mediaType != "application/json" {
		return nil, unread.reject(*invalidRequest("The Content-Type must be application/json."))
	}
	if r.ContentLength > MaxRequest {
		return nil, unread.tooLarge()
	}
	body, err := io.ReadAll(&countedReader{from: io.LimitReader(r.Body, MaxRequest+1), held: held, own: own})
	if err == nil && own != nil && !own.growTo(tool.Weight(body)-freeBytes) {
		err = errNoPortion
	}
	switch {
	case len(body) > MaxRequest:
		return nil, unread.tooLarge()
	case errors.Is(err, errNoRoom):
		return nil, unread.noRoom()
	case errors.Is(err, errNoPortion):
		return nil, unread.busy("one user's requests in hand would pass %d MiB", maxUserBytes>>20)
	case err != nil:
		problem := &fault{Code: mcp.PARSE_ERROR, Message: "The request did not arrive whole."}
		return nil, unread.failWith(http.StatusRequestTimeout, problem)
	}
	return body, reply{}
}

var (
	errNoRoom    = errors.New("too many requests are in hand")
	errNoPortion = errors.New("too many of one user's requests are in hand")
)

// countedReader takes its share as bytes arrive, so that a slow client holds no more than it has sent.
type countedReader struct {
	from      io.Reader
	held, own *share
	size      int
}

func (c *countedReader) Read(buffer []byte) (int, error) {
	n, err := c.from.Read(buffer)
	c.size += n
	if c.own != nil && !c.own.growTo(c.size-freeBytes) {
		return 0, errNoPortion
	}
	if !c.held.growTo(c.size - freeBytes) {
		return 0, errNoRoom
	}
	return n, err
}
