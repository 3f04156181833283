package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"
)

// Limits on slow and greedy clients.
const (
	bodyTime     = 30 * time.Second
	writeTime    = 30 * time.Second
	maxBodyBytes = 256 << 20 // of all the requests in hand
)

// endpoint serves /mcp. It keeps nothing between requests, so any replica can serve any call.
// Its session ids only say whose request a cancellation means.
type endpoint struct {
	server  *Server
	library http.Handler
	bodies  *semaphore.Weighted
	// listening ends when a drain begins: a subscription would otherwise never let it finish.
	listening context.Context
	cancels   sync.Map // of requestKey to *context.CancelFunc
	draining  atomic.Bool
}

type requestKey struct {
	session, id string
}

func (s *Server) newEndpoint(listening context.Context) *endpoint {
	return &endpoint{server: s, listening: listening, bodies: semaphore.NewWeighted(maxBodyBytes), library: mcpserver.NewStreamableHTTPServer(s.mcp,
		mcpserver.WithStateLess(true), mcpserver.WithMaxRequestBodyBytes(MaxRequest),
		mcpserver.WithDisableLocalhostProtection(true), // Access does that, and knows of proxies
		mcpserver.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler)),
	)}
}

func (e *endpoint) health(w http.ResponseWriter, _ *http.Request) {
	switch {
	case e.draining.Load():
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case e.server.tools.Load() == nil:
		http.Error(w, "starting", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
}

func (e *endpoint) post(plain http.ResponseWriter, r *http.Request) {
	w, control := patientWriter{plain, e}, http.NewResponseController(plain)
	defer w.extend() // for the end of a stream that has long been silent
	_ = control.SetReadDeadline(time.Now().Add(bodyTime))
	body := &heldBody{budget: e.bodies}
	defer body.release()
	var err error
	if r.ContentLength <= MaxRequest {
		_, err = io.Copy(body, io.LimitReader(r.Body, MaxRequest+1))
	}
	refuse := func(status int, message any) {
		body.release()
		_, _ = io.CopyN(io.Discard, r.Body, 4*MaxRequest) // a client that is still writing would see only a reset
		reply(w, status, message)
	}
	switch {
	case max(r.ContentLength, int64(len(body.data))) > MaxRequest:
		refuse(http.StatusRequestEntityTooLarge, tooLarge(nil))
	case errors.Is(err, errBusy):
		w.Header().Set("Retry-After", "1")
		refuse(http.StatusServiceUnavailable, failure(nil, mcp.INTERNAL_ERROR, "The server is busy."))
	case err != nil:
		reply(w, http.StatusRequestTimeout, failure(nil, mcp.PARSE_ERROR, "The request did not arrive whole."))
	default:
		_ = control.SetReadDeadline(time.Time{})
		e.serve(w, r, body.data)
	}
}

var errBusy = errors.New("too many bodies are in hand")

// heldBody counts bytes as they arrive, so that a slow client holds no more than it has sent.
type heldBody struct {
	budget *semaphore.Weighted
	data   []byte
}

func (b *heldBody) Write(data []byte) (int, error) {
	if !b.budget.TryAcquire(int64(len(data))) {
		return 0, errBusy
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

func (b *heldBody) release() {
	b.budget.Release(int64(len(b.data)))
	b.data = nil
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request, message []byte) {
	head, message := open(message)
	key := requestKey{r.Header.Get(mcpserver.HeaderKeySessionID), string(head.ID)}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	switch head.Method {
	case mcp.MethodInitialize:
		w.Header().Set(mcpserver.HeaderKeySessionID, rand.Text())
	case mcp.MethodSubscriptionsListen:
		defer context.AfterFunc(e.listening, cancel)()
	case mcp.MethodNotificationCancelled: // mcp-go would cancel any stateless client's request with that id
		if cancel, found := e.cancels.Load(requestKey{key.session, string(head.Params.RequestID)}); found {
			(*cancel.(*context.CancelFunc))()
		}
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if key.session != "" && head.ID != nil {
		e.cancels.Store(key, &cancel)
		defer e.cancels.CompareAndDelete(key, &cancel)
	}
	if response := e.server.handleTaskRequest(ctx, head); response != nil {
		reply(w, http.StatusOK, response)
		return
	}
	ctx, message = setArgumentsAside(ctx, head, message)
	r = r.WithContext(ctx)
	r.Header.Del(mcpserver.HeaderKeySessionID)
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(message)), int64(len(message))
	e.library.ServeHTTP(w, r)
}

func reply(w http.ResponseWriter, status int, message any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(message) // the client may be gone
}

// patientWriter gives each write a deadline: a call may take long, but a client may not.
type patientWriter struct {
	http.ResponseWriter
	endpoint *endpoint
}

func (w patientWriter) WriteHeader(status int) {
	if w.endpoint.draining.Load() {
		w.Header().Set("Connection", "close")
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w patientWriter) extend() *http.ResponseController {
	control := http.NewResponseController(w.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(writeTime))
	return control
}

func (w patientWriter) Write(data []byte) (int, error) {
	w.extend()
	return w.ResponseWriter.Write(data)
}

func (w patientWriter) Flush() { _ = w.extend().Flush() }
