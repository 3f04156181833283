// Package proxy is an HTTP and CONNECT proxy for connections that are handed to it. It dials only
// what a policy allows, and looks a name up only once that is allowed.
package proxy

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"time"
)

// nextAddressTime is how long to try one of a host's addresses when there is another.
const nextAddressTime = 3 * time.Second

// ErrDenied marks a refusal by policy, as against a host that cannot be reached.
var ErrDenied = errors.New("the sandbox denies this host")

// Serve answers the requests of one connection. It returns when that is closed, or ctx ends.
func Serve(ctx context.Context, client net.Conn, exit Exit) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	context.AfterFunc(ctx, func() { client.Close() })
	transport := newForwarder(ctx, exit)
	defer transport.close()
	quiet := log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorHandler: refuse, ErrorLog: quiet,
		Rewrite: func(request *httputil.ProxyRequest) { request.Out.URL.RawQuery = request.In.URL.RawQuery },
	}
	server := &http.Server{ErrorLog: quiet, BaseContext: func(net.Listener) context.Context { return ctx }}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodConnect {
			forward.ServeHTTP(w, request)
		} else if upstream, err := exit.tunnel(ctx, request.Host); err != nil {
			refuse(w, request, err)
		} else {
			tunnel(ctx, w, upstream)
		}
	})
	_ = server.Serve(&oneConnection{ctx: ctx, conn: closing{client, end}, addr: client.LocalAddr()})
}

func refuse(w http.ResponseWriter, request *http.Request, cause error) {
	if request.Method != http.MethodConnect {
		panic(http.ErrAbortHandler) // a client would take any page for the host's, and report success
	}
	status := http.StatusBadGateway
	if errors.Is(cause, ErrDenied) {
		status = http.StatusForbidden
	}
	http.Error(w, cause.Error(), status)
}

func tunnel(ctx context.Context, w http.ResponseWriter, upstream net.Conn) {
	context.AfterFunc(ctx, func() { upstream.Close() })
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connected\r\n\r\n")
	go func() {
		_, _ = io.Copy(upstream, buffered)
		if tcp, ok := upstream.(*net.TCPConn); ok {
			_ = tcp.CloseWrite()
		}
	}()
	_, _ = io.Copy(client, upstream)
}

// closing is a connection that says when the HTTP server is done with it.
type closing struct {
	net.Conn
	closed func()
}

func (c closing) Close() error {
	defer c.closed()
	return c.Conn.Close()
}

type oneConnection struct {
	ctx  context.Context
	conn net.Conn
	addr net.Addr
}

func (l *oneConnection) Accept() (net.Conn, error) {
	if conn := l.conn; conn != nil {
		l.conn = nil
		return conn, nil
	}
	<-l.ctx.Done()
	return nil, net.ErrClosed
}

func (l *oneConnection) Close() error   { return nil }
func (l *oneConnection) Addr() net.Addr { return l.addr }
