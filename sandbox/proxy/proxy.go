// Package proxy is an HTTP and CONNECT proxy for connections that are handed to it. It dials only
// what a policy allows, and looks a name up only once that is allowed. For the hosts of `get:` rules and
// of secrets it ends TLS and reads each request; to any other it is a tunnel.
package proxy

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"sync"
	"time"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// nextAddressTime is how long to try one of a host's addresses when there is another.
const nextAddressTime = 3 * time.Second

// ErrDenied marks a refusal by policy, as against a host that cannot be reached.
var ErrDenied = errors.New("the sandbox denies this host")

var quiet = log.New(io.Discard, "", 0)

// session serves one connection of a call.
type session struct {
	ctx     context.Context
	exit    Exit
	forward http.Handler
}

// Serve answers a connection that a call made to Address, or to one that its policy diverts.
// It returns when that is closed, or ctx ends.
func Serve(ctx context.Context, client net.Conn, to netip.AddrPort, exit Exit) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	context.AfterFunc(ctx, func() { client.Close() })
	transport := newInspector(ctx, exit)
	defer transport.close()
	s := session{ctx: ctx, exit: exit}
	s.forward = &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorHandler: refuse, ErrorLog: quiet, BufferPool: buffers{},
		Rewrite: func(request *httputil.ProxyRequest) { request.Out.URL.RawQuery = request.In.URL.RawQuery },
	}
	if to == Address {
		s.serveHTTP(client, s.answer)
	} else {
		s.intercept(client, sandbox.AddressRule(to), true)
	}
}

// serveHTTP returns when the connection is closed.
func (s session) serveHTTP(conn net.Conn, handler http.HandlerFunc) {
	ctx, end := context.WithCancel(s.ctx)
	defer end()
	server := &http.Server{
		Handler:                      handler,
		ErrorLog:                     quiet,
		BaseContext:                  func(net.Listener) context.Context { return ctx },
		DisableGeneralOptionsHandler: true,
	}
	_ = server.Serve(&oneConnection{ctx: ctx, conn: closing{conn, end}, addr: conn.LocalAddr()})
}

// answer serves a request that was meant for a proxy.
func (s session) answer(w http.ResponseWriter, request *http.Request) {
	if request.Method != http.MethodConnect {
		s.forward.ServeHTTP(w, request)
		return
	}
	if target, ok := targetOf(request.Host); ok && s.exit.policy.Inspects(target) {
		connected(w, func(client net.Conn) { s.intercept(client, target, false) })
		return
	}
	upstream, err := s.exit.tunnel(s.ctx, request.Host)
	if err != nil {
		refuse(w, request, err)
		return
	}
	context.AfterFunc(s.ctx, func() { upstream.Close() })
	connected(w, func(client net.Conn) { join(client, upstream) })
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

// connected accepts a CONNECT request, and has serve deal with what follows.
func connected(w http.ResponseWriter, serve func(client net.Conn)) {
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connected\r\n\r\n")
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	serve(replaying(early, client))
}

// join copies both ways, until the host has no more to say.
func join(client, upstream net.Conn) {
	go func() {
		_, _ = io.Copy(upstream, client)
		if tcp, ok := upstream.(*net.TCPConn); ok {
			_ = tcp.CloseWrite()
		}
	}()
	_, _ = io.Copy(client, upstream)
}

const bufferSize = 32 << 10

var spareBuffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// buffers is an httputil.BufferPool.
type buffers struct{}

func (buffers) Get() []byte       { return spareBuffers.Get().(*[bufferSize]byte)[:] }
func (buffers) Put(buffer []byte) { spareBuffers.Put((*[bufferSize]byte)(buffer)) }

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
