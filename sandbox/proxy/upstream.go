package proxy

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"
)

// serversProxy returns the proxy that the server's own variables name for a URL, or nil.
var serversProxy = sync.OnceValue(func() func(*url.URL) (*url.URL, error) {
	return httpproxy.FromEnvironment().ProxyFunc()
})

const (
	// upstreamTime is how long the server's proxy may take to open a tunnel.
	upstreamTime = time.Minute
	// maxInspected bounds what is read of its answer to that, and of an error page.
	maxInspected = 1 << 20
)

// tunnelThrough has the server's proxy connect to an address. Its errors are shown to the call, so they
// hold nothing of the proxy's URL or of its answer but the status.
func tunnelThrough(ctx context.Context, upstream *url.URL, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, upstreamTime)
	defer cancel()
	conn, err := dialUpstream(ctx, upstream, address)
	if err != nil {
		return nil, errors.New("the server's own proxy cannot be reached, or cannot reach the host")
	}
	if isSOCKS(upstream) {
		return conn, nil
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer stop()
	if err := askForTunnel(conn, upstream, address); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func isSOCKS(upstream *url.URL) bool { return strings.HasPrefix(upstream.Scheme, "socks5") }

func dialUpstream(ctx context.Context, upstream *url.URL, address string) (net.Conn, error) {
	switch {
	case isSOCKS(upstream):
		dialer, err := socks.FromURL(upstream, socks.Direct)
		if err != nil {
			return nil, err
		}
		return dialer.(socks.ContextDialer).DialContext(ctx, "tcp", address)
	case upstream.Scheme == "https":
		return new(tls.Dialer).DialContext(ctx, "tcp", addressOf(upstream))
	}
	return new(net.Dialer).DialContext(ctx, "tcp", addressOf(upstream))
}

func askForTunnel(conn net.Conn, upstream *url.URL, address string) error {
	request := &http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Opaque: address},
		Host:   address,
		Header: http.Header{},
	}
	if upstream.User != nil {
		request.Header.Set("Proxy-Authorization", "Basic "+loginOf(upstream))
	}
	if err := request.Write(conn); err != nil {
		return errors.New("the server's own proxy closed the connection")
	}
	// What follows the answer is the host's, and must stay unread.
	answer := bufio.NewReader(byteAtATime{io.LimitReader(conn, maxInspected)})
	response, err := http.ReadResponse(answer, request) //nolint:bodyclose // closing would read from the tunnel
	if err != nil {
		return errors.New("the server's own proxy gave no answer")
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the server's own proxy answered with status %d", response.StatusCode)
	}
	return nil
}

type byteAtATime struct{ io.Reader }

func (r byteAtATime) Read(into []byte) (int, error) { return r.Reader.Read(into[:min(len(into), 1)]) }

func loginOf(upstream *url.URL) string {
	password, _ := upstream.User.Password()
	return base64.StdEncoding.EncodeToString([]byte(upstream.User.Username() + ":" + password))
}

// withholdLogin refuses an answer in which a proxy repeats the request, with its login: the reply to TRACE,
// and some error pages.
func withholdLogin(response *http.Response, upstream *url.URL) error {
	if response.Request.Method == http.MethodTrace || response.StatusCode == http.StatusProxyAuthRequired {
		return errors.New("an answer that is meant for the server")
	}
	if response.StatusCode < http.StatusBadRequest {
		return nil
	}
	page, err := io.ReadAll(io.LimitReader(response.Body, maxInspected))
	if err != nil {
		return err
	}
	login := strings.TrimRight(loginOf(upstream), "=")
	if bytes.Contains(page, []byte(login)) || bytes.Contains(page, []byte(url.QueryEscape(login))) {
		return errors.New("a page that holds the server's login")
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(page), response.Body), response.Body}
	return nil
}
