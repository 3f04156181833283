package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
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

func (e *endpoint) post(w http.ResponseWriter, r *http.Request) {
	size := r.ContentLength
	if size < 0 {
		size = MaxRequest
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTime))
	refuseSize := func() {
		_, _ = io.CopyN(io.Discard, r.Body, 4*MaxRequest) // a client that is still writing would see only a reset
		reply(w, http.StatusRequestEntityTooLarge, tooLarge(nil))
	}
	if size > MaxRequest {
		refuseSize()
		return
	}
	if !e.bodies.TryAcquire(size) {
		w.Header().Set("Retry-After", "1")
		reply(w, http.StatusServiceUnavailable, failure(nil, mcp.INTERNAL_ERROR, "The server is busy."))
		return
	}
	message, err := io.ReadAll(io.LimitReader(r.Body, size+1))
	held := min(int64(len(message)), size)
	e.bodies.Release(size - held)
	defer e.bodies.Release(held)
	if len(message) > MaxRequest {
		refuseSize()
	} else if err != nil {
		reply(w, http.StatusRequestTimeout, failure(nil, mcp.PARSE_ERROR, "The request did not arrive whole."))
	} else {
		_ = control.SetReadDeadline(time.Time{})
		e.serve(patientWriter{w, e}, r, message)
	}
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
