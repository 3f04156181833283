//go:build linux

package testscripts

import (
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cli2mcp/cli2mcp/testscripts/certificate"
)

func init() {
	commands["listen-host"] = listenHost
	commands["received"] = received
}

// secretHost is a loopback server that notes each request, and repeats its login in many ways.
type secretHost struct {
	ts    *testscript.TestScript
	mutex sync.Mutex
	log   strings.Builder
	// next lets /stream go on.
	next chan struct{}
}

var secretHosts sync.Map // of address to *secretHost

// listen-host http|https VARIABLE: starts one, and puts its address in VARIABLE and its port in VARIABLE_PORT.
// Its certificate is in VARIABLE.pem.
func listenHost(ts *testscript.TestScript, _ bool, args []string) {
	host := &secretHost{ts: ts, next: make(chan struct{}, 1)}
	server := httptest.NewUnstartedServer(host)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if args[0] == "https" {
		pair, root, err := certificate.ForLoopback("api.onion")
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(args[1]+".pem"), root, 0o644))
		server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, NextProtos: []string{"h2", "http/1.1"}}
		server.EnableHTTP2 = true
		server.StartTLS()
	} else {
		server.Start()
	}
	ts.Defer(server.Close)
	address := server.Listener.Addr().String()
	secretHosts.Store(address, host)
	_, port, _ := net.SplitHostPort(address)
	ts.Setenv(args[1], address)
	ts.Setenv(args[1]+"_PORT", port)
}

// received ADDRESS: prints a line for each request since the last time, with its headers and its Basic login.
func received(ts *testscript.TestScript, _ bool, args []string) {
	found, _ := secretHosts.Load(args[0])
	host := found.(*secretHost)
	host.mutex.Lock()
	defer host.mutex.Unlock()
	fmt.Fprint(ts.Stdout(), host.log.String())
	host.log.Reset()
}

func (h *secretHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	user, password, _ := r.BasicAuth()
	h.mutex.Lock()
	fmt.Fprintf(&h.log, "%s %s %s basic=%s:%s %v\n", r.Proto, r.Method, r.RequestURI, user, password, r.Header)
	h.mutex.Unlock()
	login := r.Header.Get("Authorization")
	switch first, rest, _ := strings.Cut(r.URL.Path[1:], "/"); first {
	case "echo":
		repeatLogin(w, r, rest, login)
	case "redirect":
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
	case "upload":
		size, _ := io.Copy(io.Discard, r.Body)
		fmt.Fprintln(w, "took", size)
	case "stream":
		fmt.Fprintln(w, "first")
		_ = http.NewResponseController(w).Flush()
		select {
		case <-h.next:
			fmt.Fprintln(w, "second")
		case <-r.Context().Done():
		}
	case "next":
		h.next <- struct{}{}
	case "git":
		h.serveGit(w, r)
	default:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintln(w, `{"username":"someone"}`)
	}
}

func (h *secretHost) serveGit(w http.ResponseWriter, r *http.Request) {
	if _, _, ok := r.BasicAuth(); !ok {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	backend := cgi.Handler{Path: "/usr/bin/git", Args: []string{"http-backend"}, Root: "/git", Env: []string{
		"GIT_PROJECT_ROOT=" + h.ts.MkAbs("served"), "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_GLOBAL=" + h.ts.MkAbs("gitconfig"),
	}}
	backend.ServeHTTP(w, r)
}

func repeatLogin(w http.ResponseWriter, r *http.Request, how, login string) {
	flush := http.NewResponseController(w).Flush
	compress := func(encoding string, to io.WriteCloser) {
		w.Header().Set("Content-Encoding", encoding)
		fmt.Fprintln(to, login)
		to.Close()
	}
	switch how {
	case "split":
		for i := range len(login) {
			fmt.Fprint(w, login[i:i+1])
			_ = flush()
			time.Sleep(time.Millisecond)
		}
	case "gzip":
		compress("gzip", gzip.NewWriter(w))
	case "zlib":
		compress("deflate", zlib.NewWriter(w))
	case "deflate":
		compress("deflate", must(flate.NewWriter(w, flate.BestSpeed)))
	case "unknown":
		compress("br", gzip.NewWriter(w))
	case "headers":
		w.Header().Set("Link", login)
		w.WriteHeader(http.StatusEarlyHints)
		w.Header().Set("Location", "/?"+url.QueryEscape(login))
		w.Header().Set("X-"+strings.Fields(login)[1], "in the name")
		w.Header().Set("Trailer", "X-Last")
		fmt.Fprintln(w, "body")
		w.Header().Set("X-Last", login)
	case "encoded":
		quoted, _ := json.Marshal(login)
		fmt.Fprintf(w, "%s %x\n", quoted, login)
		for _, padding := range []string{"", "a", "ab"} {
			fmt.Fprintln(w, base64.StdEncoding.EncodeToString([]byte(padding+login)))
		}
	case "range":
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(login))
	case "partial":
		w.WriteHeader(http.StatusPartialContent)
		fmt.Fprint(w, login[:len(login)-1])
	case "broken": // the last read has both data and an error
		w.Header().Set("Content-Length", "100000")
		fmt.Fprint(w, login, " ", login[:len(login)-1])
	case "surplus": // after the end of the reply
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n", login)
		_, _ = io.Copy(io.Discard, conn)
	case "empty":
		w.Header().Set("Content-Encoding", "gzip")
		_ = flush()
	case "large":
		padding := strings.Repeat("x", 8<<20)
		w.Header().Set("Content-Length", strconv.Itoa(2*len(padding)+len(login)))
		fmt.Fprint(w, padding, login, padding)
	default:
		_, password, _ := r.BasicAuth()
		fmt.Fprintln(w, login, password)
	}
}
