//go:build linux

package testscripts

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cli2mcp/cli2mcp/testscripts/certificate"
)

// A read, a stage and a user each get a sandbox that is made from the entry's, and a reload makes them all anew.
func TestASecretHoldsInEverySandboxMadeFromItsEntry(t *testing.T) {
	t.Parallel()
	const value = "canary-0123456789"
	dir := t.TempDir()
	write := func(name, content string) { must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)) }
	host := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		login := r.Header.Get("Authorization")
		fmt.Fprintf(w, "genuine=%v %s;", login == value, login)
	}))
	pair, root, err := certificate.ForLoopback("api.onion")
	must(0, err)
	host.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	host.StartTLS()
	t.Cleanup(host.Close)
	write("root.pem", string(root))
	must(0, os.Mkdir(filepath.Join(dir, "work"), 0o700))
	write("work/token", value)
	script := `curl -sS -H "Authorization: $TOKEN" ` + host.URL + "; echo $AGE $MY_KEY; cat token; env; true"
	write("work/peek", script)
	const config = "run: on\nservers:\n  - {command: sh, no_discovery: true, cwd: work, reads: [peek], " +
		"secret: ['TOKEN@%s'], env: {AGE: %s, MY_KEY: canary-%[2]s-key}}\n"
	write("tools.yaml", fmt.Sprintf(config, host.Listener.Addr(), "old"))

	p := startProvider(t)
	cmd := command(t, machine{}, "--http", "127.0.0.1:0", "--oidc-issuer", p.URL, "--oidc-audience", "tools",
		"--config", filepath.Join(dir, "tools.yaml"))
	cmd.Env = append(cmd.Env, "TOKEN_FILE="+dir+"/work/token", "SSL_CERT_FILE="+dir+"/root.pem")
	s := listening(t, cmd)
	check := func(user, age string) {
		for _, call := range [][2]string{
			{"sh", `{"args":["./peek"]}`}, {"sh", `{"args":["peek"]}`},
			{"run", `{"command":"sh peek | sh -c cat"}`}, {"run", `{"command":"sh < peek"}`},
		} {
			got := s.callAs(p.login(user), call[0], call[1])
			want := "genuine=true cli2mcp-secret-TOKEN;" + age + " [masked:MY_KEY]"
			if !strings.Contains(got, want) || strings.Contains(got, "canary") {
				t.Errorf("%s, %s: %.1000s", user, call, got)
			}
		}
	}
	check("first", "old")
	write("tools.yaml", fmt.Sprintf(config, host.Listener.Addr(), "new"))
	must(0, cmd.Process.Signal(syscall.SIGHUP))
	eventually(t, "the edit is served", func() bool {
		return strings.Contains(s.post(shellRequest("echo is-$AGE"), p.login("first")), "is-new")
	})
	check("first", "new")
	check("second", "new")
}
