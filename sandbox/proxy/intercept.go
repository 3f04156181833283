package proxy

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

const (
	// tlsHandshake is the first byte of a TLS connection.
	tlsHandshake = 0x16
	// silenceTime is how long a client may say nothing before it is taken to wait for the host's greeting.
	silenceTime = 2 * time.Second
)

// intercept serves a connection to a host that may be inspected. A diverted one was made to an address, so
// only what the client says tells which name it meant.
func (s session) intercept(client net.Conn, target sandbox.Rule, diverted bool) {
	policy := s.exit.policy
	mayPass := sandbox.Policy{Rules: policy.Rules}.AllowsHost(target)
	opening := readOpening(client, mayPass)
	client = replaying(opening, client)
	scheme := schemeOf(opening)
	meant := target
	if diverted && scheme == "https" {
		client, meant = readServerName(client, target)
	}
	switch {
	case scheme != "" && policy.Inspects(meant):
		s.inspect(client, scheme, meant)
	case mayPass && diverted:
		s.pass(client, target, s.exit.direct)
	case mayPass:
		s.pass(client, target, s.exit.tunnel)
	case meant != target:
		s.exit.lacks(meant)
	case len(opening) > 0:
		_ = s.exit.deny(target, target, "the proxy can check only HTTP there")
	}
}

// readOpening returns the client's first bytes. It gives up on a silent one only if that may pass unread.
func readOpening(client net.Conn, mayPass bool) []byte {
	if mayPass {
		_ = client.SetReadDeadline(time.Now().Add(silenceTime))
	}
	opening := make([]byte, 32)
	count, _ := client.Read(opening)
	_ = client.SetReadDeadline(time.Time{})
	return opening[:count]
}

// schemeOf returns "" for a protocol that is neither TLS nor HTTP.
func schemeOf(opening []byte) string {
	method, _, _ := strings.Cut(string(opening), " ")
	switch {
	case method == "":
		return ""
	case method[0] == tlsHandshake:
		return "https"
	case strings.Trim(strings.ToUpper(method), "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "":
		return "http"
	}
	return ""
}

// readServerName returns the host that a TLS client asks for, or else the address, and the connection as it was.
func readServerName(client net.Conn, address sandbox.Rule) (net.Conn, sandbox.Rule) {
	var hello bytes.Buffer
	meant := address
	config := &tls.Config{GetConfigForClient: func(info *tls.ClientHelloInfo) (*tls.Config, error) {
		if named, ok := exactHost(info.ServerName, address.Port); ok {
			meant = named
		}
		return nil, io.EOF
	}}
	_ = tls.Server(rerouted{client, io.TeeReader(client, &hello), io.Discard}, config).Handshake()
	return replaying(hello.Bytes(), client), meant
}

// inspect serves the requests of a connection to one host.
func (s session) inspect(client net.Conn, scheme string, target sandbox.Rule) {
	if scheme == "https" {
		client = tls.Server(client, &tls.Config{
			GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificateFor(target.Host) },
			NextProtos:     []string{"http/1.1"},
			// The connection never leaves this machine, so the cheapest exchange of keys will do.
			CurvePreferences:            []tls.CurveID{tls.X25519, tls.CurveP256},
			SessionTicketsDisabled:      true,
			DynamicRecordSizingDisabled: true,
		})
	}
	s.serveHTTP(client, func(w http.ResponseWriter, request *http.Request) {
		request.URL.Scheme = scheme
		request.URL.Host = request.Host
		asked, _ := targetOf(addressOf(&url.URL{Scheme: scheme, Host: request.Host}))
		isAlias := scheme == "http" && asked.Host == "localhost" && asked.Port == target.Port && isLoopback(target)
		if asked != target && !isAlias || request.Method == http.MethodConnect || request.URL.Opaque != "" {
			_ = s.exit.deny(target, sandbox.Rule{}, "a request's Host must be that of its connection")
			panic(http.ErrAbortHandler)
		}
		s.forward.ServeHTTP(w, request)
	})
}

func (s session) pass(client net.Conn, target sandbox.Rule, dial dialer) {
	upstream, err := dial(s.ctx, addressText(target))
	if err != nil {
		return
	}
	context.AfterFunc(s.ctx, func() { upstream.Close() })
	join(client, upstream)
}

func isLoopback(target sandbox.Rule) bool {
	address, err := netip.ParseAddr(target.Host)
	return target.Host == "localhost" || err == nil && address.IsLoopback()
}

// rerouted is a connection whose reads and writes go elsewhere.
type rerouted struct {
	net.Conn
	from io.Reader
	to   io.Writer
}

func (r rerouted) Read(into []byte) (int, error)  { return r.from.Read(into) }
func (r rerouted) Write(data []byte) (int, error) { return r.to.Write(data) }

// replaying returns conn with what was read of it put back.
func replaying(read []byte, conn net.Conn) net.Conn {
	if len(read) == 0 {
		return conn
	}
	return rerouted{conn, io.MultiReader(bytes.NewReader(read), conn), conn}
}
