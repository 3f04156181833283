//go:build linux

package testscripts

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["listen-proxy"] = listenProxy }

// listen-proxy VARIABLE USER:PASSWORD: starts a loopback proxy that wants that login, and answers for every
// host itself. Its page /error repeats the request, as some proxies' error pages do.
func listenProxy(ts *testscript.TestScript, _ bool, args []string) {
	login := "Basic " + base64.StdEncoding.EncodeToString([]byte(args[1]))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != login:
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			greetThroughTunnel(w, r.Host)
		case r.Method == http.MethodTrace:
			_ = r.Header.Write(w)
		case r.URL.Path == "/error":
			w.WriteHeader(http.StatusBadGateway)
			_ = r.Header.Write(w)
		case r.URL.Path == "/absent":
			http.Error(w, "no such page", http.StatusNotFound)
		default:
			fmt.Fprintln(w, "proxied", r.Method, r.URL)
		}
	}))
	ts.Defer(proxy.Close)
	ts.Setenv(args[0], proxy.Listener.Addr().String())
}

// greetThroughTunnel speaks first, in the same packet as the proxy's answer.
func greetThroughTunnel(w http.ResponseWriter, host string) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\ntunnel %s", len(host)+7, host)
	_, _ = io.Copy(io.Discard, conn)
}
