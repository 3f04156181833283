//go:build linux

package testscripts

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cli2mcp/cli2mcp/testscripts/certificate"
)

func init() { commands["listen-canned"] = listenCanned }

var operationName = regexp.MustCompile(`(query|mutation) (\w+)`)

// listen-canned VARIABLE: as `listen-host https`, but it answers from the files in replies/. PATH has the file
// PATH.json, and a GraphQL operation PATH/query-NAME.json. LOGIN there stands for the request's login.
func listenCanned(ts *testscript.TestScript, _ bool, args []string) {
	host := &secretHost{ts: ts}
	replies := ts.MkAbs("replies")
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := r.URL.Path
		body, _ := io.ReadAll(r.Body)
		if operation := operationName.FindSubmatch(body); operation != nil {
			name += fmt.Sprintf("/%s-%s", operation[1], operation[2])
		}
		login := r.Header.Get("Authorization")
		host.mutex.Lock()
		fmt.Fprintln(&host.log, r.Method, name, login)
		host.mutex.Unlock()
		reply, err := os.ReadFile(replies + strings.TrimSuffix(name, "/") + ".json")
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(bytes.ReplaceAll(reply, []byte("LOGIN"), []byte(login)))
	}))
	pair, root, err := certificate.ForLoopback("api.onion")
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".pem"), root, 0o644))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	server.StartTLS()
	ts.Defer(server.Close)
	address := server.Listener.Addr().String()
	secretHosts.Store(address, host)
	ts.Setenv(args[0], address)
}
