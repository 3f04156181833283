package server

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/net/netutil"
)

const (
	maxConnections = 1024
	// maxHeaderBytes is 12 KiB with what net/http adds. Parsed, short headers take twenty times their size.
	maxHeaderBytes = 8 << 10
	headerTime     = 10 * time.Second
	idleTime       = 2 * time.Minute
	// quietTime lets a kept-alive one send the request that is on its way.
	quietTime = time.Second
)

// Listen serves /mcp, /metrics and /healthz on a listener from Bind until ctx ends. It then takes no new
// connections, and gives the calls in hand up to drainTime to finish.
func (s *Server) Listen(ctx context.Context, listener *net.TCPListener, access Access, drainTime time.Duration) error {
	e := s.newEndpoint(ctx)
	mux := http.NewServeMux()
	mux.Handle("/mcp", access.guard(e.serve(access)))
	mux.Handle("GET /metrics", access.guard(s.serveMetrics(access)))
	if access.Users != nil {
		mux.Handle(metadataPath, access.guard(access.serveMetadata))
		mux.Handle(metadataPath+"/", access.guard(access.serveMetadata))
	}
	mux.HandleFunc("GET /healthz", e.health)
	calls, endCalls := context.WithCancel(context.WithoutCancel(ctx))
	defer endCalls()
	var connections sync.WaitGroup
	server := &http.Server{
		// Only a client with the token has these extended.
		ReadTimeout: headerTime, WriteTimeout: writeTime,
		Handler: mux, IdleTimeout: idleTime, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:    s.config.Log.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Debug}),
		BaseContext: func(net.Listener) context.Context { return calls },
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				connections.Add(1)
			case http.StateClosed, http.StateHijacked:
				connections.Done()
			}
		},
	}
	entrance := &door{TCPListener: listener}
	accepting := netutil.LimitListener(entrance, maxConnections)
	if access.Certificate != nil {
		secure := &tls.Config{Certificates: []tls.Certificate{*access.Certificate}, MinVersion: tls.VersionTLS12}
		accepting = tls.NewListener(accepting, secure)
	}
	var err error
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		err = server.Serve(accepting)
	}()
	select {
	case <-stopped:
		return err
	case <-ctx.Done():
	}

	// Shutdown alone would reset what is in the backlog, and close idle connections under a
	// request that is just being sent. A proxy cannot safely retry either.
	s.config.Log.Info("draining", "timeout", drainTime)
	e.draining.Store(true)
	entrance.empty()
	accepting.Close()
	<-stopped
	closed := make(chan struct{})
	go func() {
		connections.Wait()
		close(closed)
	}()
	within := func(limit time.Duration) {
		select {
		case <-closed:
		case <-time.After(limit):
		}
	}
	within(min(quietTime, drainTime))
	server.SetKeepAlivesEnabled(false)
	within(drainTime - quietTime)
	endCalls()
	within(flushTime)
	_ = server.Close()
	return nil
}
