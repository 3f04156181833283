//go:build linux

package testscripts

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

// provider publishes one key, and signs tokens with it.
type provider struct {
	*httptest.Server
	key atomic.Pointer[jose.JSONWebKey]
}

func startProvider(t *testing.T) *provider {
	p := &provider{}
	p.rotate()
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		// One document serves as either.
		const both = `{"issuer":%q,"jwks_uri":"%[1]s/keys","scopes_supported":["email","groups"],"keys":[%s]}`
		fmt.Fprintf(w, both, p.URL, must(json.Marshal(p.key.Load().Public())))
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *provider) rotate() {
	p.key.Store(&jose.JSONWebKey{Key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), KeyID: rand.Text()})
}

func (p *provider) claims(user string, groups ...string) string {
	const claims = `{"iss":%q,"aud":"tools","exp":%d,"sub":%q,"groups":%s}`
	return fmt.Sprintf(claims, p.URL, time.Now().Add(time.Hour).Unix(), user, must(json.Marshal(groups)))
}

func (p *provider) sign(claims string) string {
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: p.key.Load()}, nil))
	return must(must(signer.Sign([]byte(claims))).CompactSerialize())
}

func (p *provider) login(user string, groups ...string) (header string) {
	return "Authorization: Bearer " + p.sign(p.claims(user, groups...))
}

func (p *provider) serve(t *testing.T, args ...string) *httpServer {
	return startHTTP(t, append([]string{"--oidc-issuer", p.URL, "--oidc-audience", "tools"}, args...)...)
}

// get returns the status, the challenge and the body as one text.
func (s *httpServer) get(path, authorization string) string {
	request := must(http.NewRequest(http.MethodGet, strings.TrimSuffix(s.url, "/mcp")+path, nil))
	request.Header.Set("Authorization", strings.TrimPrefix(authorization, "Authorization: "))
	response, err := s.RoundTrip(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body := must(io.ReadAll(response.Body))
	return fmt.Sprint(response.StatusCode, " ", response.Header.Get("WWW-Authenticate"), " ", string(body))
}

func (s *httpServer) callAs(login, tool, arguments string) string {
	return s.post(message(1, "tools/call", wire.CallParams(tool, arguments)), login)
}

func TestOnlyTheProvidersTokensForThisAudienceCount(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := p.serve(t, "sh")
	metadata := strings.TrimSuffix(s.url, "/mcp") + "/.well-known/oauth-protected-resource/mcp"
	if got := s.get("/mcp", ""); !strings.HasPrefix(got, `401 Bearer resource_metadata="`+metadata+`"`) {
		t.Error(got)
	}
	document := fmt.Sprintf(`200  {"resource":%q,"authorization_servers":[%q],`, s.url, p.URL) +
		`"bearer_methods_supported":["header"],"scopes_supported":["openid","groups"]}`
	if got := s.get("/.well-known/oauth-protected-resource/mcp", ""); !strings.HasPrefix(got, document) {
		t.Error(got)
	}

	claims := p.claims("first")
	good := strings.Split(p.sign(claims), ".")
	encoded := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	for name, token := range map[string]string{
		"another audience": p.sign(strings.Replace(claims, `"tools"`, `"other"`, 1)),
		"another issuer":   p.sign(strings.Replace(claims, `"http://`, `"https://`, 1)),
		"expired":          p.sign(regexp.MustCompile(`"exp":\d+`).ReplaceAllString(claims, `"exp":1000000000`)),
		"no expiry":        p.sign(strings.Replace(claims, `"exp"`, `"none"`, 1)),
		"no subject":       p.sign(p.claims("")),
		"unsigned":         encoded(`{"alg":"none"}`) + "." + good[1] + ".",
		"altered":          good[0] + "." + encoded(p.claims("second")) + "." + good[2],
		"another's key":    startProvider(t).sign(claims),
	} {
		if got := s.post(shellRequest("true"), "Authorization: Bearer "+token); !strings.HasPrefix(got, "401") {
			t.Errorf("%s: %s", name, got)
		}
	}

	before := p.login("first")
	statuses := s.post(shellRequest("true"), before)[:4]
	p.rotate()
	statuses += s.post(shellRequest("true"), p.login("first"))[:4] + s.post(shellRequest("true"), before)[:4]
	if statuses != "200 200 401 " {
		t.Error("before the rotation, after it, and with the withdrawn key:", statuses)
	}
}

func TestAUserSeesOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	dir := t.TempDir()
	const config = `{audit_log: audit, servers: [
		{command: sh, cwd: work, undo: true, tasks: true, no_discovery: true},
		{command: grep, sandbox: "ro:/", no_discovery: true},
		{command: factor, users: [first, "group:counters"]},
		{command: uname, users: ["group:admins"]}]}`
	must(0, os.Mkdir(filepath.Join(dir, "work"), 0o700))
	must(0, os.WriteFile(filepath.Join(dir, "tools.yaml"), []byte(strings.ReplaceAll(config, "\t", " ")), 0o600))
	s := p.serve(t, "--config", filepath.Join(dir, "tools.yaml"))
	first := p.login("first")
	second := p.login("group:admins", "others")

	for login, maySee := range map[string]bool{first: true, p.login("third", "counters"): true, second: false} {
		for _, got := range []string{
			s.post(message(1, "initialize", `{"protocolVersion":"2025-11-25"}`), login),
			s.post(message(1, "tools/list", "{}"), login),
			s.callAs(login, "run", `{"command":"absent"}`),
		} {
			if strings.Contains(got, "factor") != maySee || strings.Contains(got, "uname") {
				t.Errorf("may see factor: %v, and got %.600s", maySee, got)
			}
		}
		for tool, arguments := range map[string]string{
			"factor": `{"args":["777"]}`, "run": `{"command":"factor 777"}`, "factor_help": "{}",
		} {
			got := s.callAs(login, tool, arguments)
			if regexp.MustCompile(`"777|Usage`).MatchString(got) != maySee {
				t.Errorf("may use %s: %v, and got %.600s", tool, maySee, got)
			}
		}
	}

	made := s.post(shellRequest(`echo private > "$XDG_CACHE_HOME/note"; touch made; echo "$XDG_CACHE_HOME/note"`), first)
	note := regexp.MustCompile(`"stdout":"(.*?)\\n"`).FindStringSubmatch(made)[1]
	reading := shellRequest(`cat "$XDG_CACHE_HOME/note" ` + note)
	if strings.Contains(s.post(reading, second), "private") || !strings.Contains(s.post(reading, first), "private") {
		t.Error("the cache is not the first user's alone")
	}
	search := func(path string) string { return s.callAs(second, "grep", `{"args":["-h","^[pr]","`+path+`"]}`) }
	if strings.Contains(search(note), "private") || !strings.Contains(search("/etc/passwd"), "root:") {
		t.Error("another entry's wide grant opens the cache:", search(note))
	}
	undo := `{"id":` + regexp.MustCompile(`"undoId":("\w+")`).FindStringSubmatch(made)[1] + "}"
	undoes := func(login string) bool { return strings.Contains(s.callAs(login, "sh_undo", undo), "Undid") }
	if undoes(second) || !undoes(first) {
		t.Error("the undo is not the first user's alone")
	}

	const trace = "0af7651916cd43dd8448eb211c80319c"
	traced := with(shell("true"), `"_meta":{"traceparent":"00-`+trace+`-b7ad6b7169203331-01"}`)
	s.post(message(1, "tools/call", traced), first, "X-Forwarded-For: 192.0.2.1")
	log := must(os.ReadFile(filepath.Join(dir, "audit")))
	if !regexp.MustCompile(`"address":"127.0.0.1".*"traceId":"` + trace + `".*"user":"first"`).Match(log) {
		t.Errorf("%s", log)
	}
	metrics := s.get("/metrics", second)
	if !strings.Contains(metrics, `cli2mcp_calls_total{program="*",outcome="ok"}`) || strings.Contains(metrics, "factor") {
		t.Error(metrics)
	}
}

func TestOneUserCannotFillTheSlots(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := p.serve(t, "--max-concurrent", "2", "--no-discovery", "sh")
	var calls sync.WaitGroup
	for range 3 {
		calls.Go(func() { s.post(shellRequest("sleep "+newMark()), p.login("first")) })
	}
	eventually(t, "one call runs, and two wait", func() bool {
		metrics := s.get("/metrics", p.login("second"))
		return strings.Contains(metrics, `depth{queue="calls"} 2`) && strings.Contains(metrics, `running{queue="calls"} 1`)
	})
	if got := s.post(shellRequest("echo ran"), p.login("second")); !strings.Contains(got, `ran\n`) {
		t.Error(got)
	}
	must(0, s.cmd.Process.Kill())
	calls.Wait()
}

func TestOneUserCannotFillTheRoomForRequests(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := p.serve(t, "--max-concurrent", "2", "--no-discovery", "sh")
	large := func(script string) string {
		return `{"args":["-c","` + script + `"],"stdin":"` + strings.Repeat("x", 15<<20) + `"}`
	}
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() { s.callAs(p.login("first"), "sh", large("sleep "+newMark())) })
	}
	eventually(t, "one call runs, and three wait", func() bool {
		return strings.Contains(s.get("/metrics", p.login("second")), `depth{queue="calls"} 3`)
	})
	if got := s.callAs(p.login("first"), "sh", large("wc -c")); !strings.Contains(got, "one user's requests") {
		t.Error(got)
	}
	if got := s.callAs(p.login("second"), "sh", large("wc -c")); !strings.Contains(got, "15728640") {
		t.Error(got)
	}
	must(0, s.cmd.Process.Kill())
	calls.Wait()
}

func TestOnlyItsUserCancelsACall(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := p.serve(t, "--no-discovery", "sh")
	const session = "Mcp-Session-Id: same"
	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
	mark := newMark()
	var call sync.WaitGroup
	call.Go(func() { s.post(shellRequest("sleep "+mark), p.login("first"), session) })
	eventually(t, "the call starts", func() bool { return isRunning(mark) })
	s.post(cancel, p.login("second"), session)
	s.post(shellRequest("sleep 0.5"), p.login("second"), session)
	if !isRunning(mark) {
		t.Error("another user has ended the call")
	}
	s.post(cancel, p.login("first"), session)
	eventually(t, "the call ends", func() bool { return !isRunning(mark) })
	call.Wait()
}

func TestAReplicaWithUsersTakesNoTaskOfNobodys(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	p := startProvider(t)
	file := filepath.Join(t.TempDir(), "tools.yaml")
	const config = "servers: [{command: sh, tasks: true, no_discovery: true, users: [admin], env: {AT: team}}]"
	must(0, os.WriteFile(file, []byte(config), 0o600))
	team := p.serve(t, "--queue", nats.URL(), "--config", file)
	own := startReplica(t, nats, "--max-tasks", "1", "--env", "AT=home", "sh")
	blocker := startTask(own, "sleep 300")
	queued := startTask(own, "echo at $AT")

	// This task is behind that one in the queue, so the replica has seen both.
	started := team.callAs(p.login("admin"), "sh_run", `{"args":["-c","echo at $AT"]}`)
	ending := with(byID(expectText(t, started, taskIDPattern)[1]), `"from_seq":1000000000`)
	expectText(t, team.callAs(p.login("admin"), "sh_wait", ending), "at team")
	callTool(own, "sh_cancel", byID(blocker))
	expectText(t, awaitEnd(own, queued), "at home")
}
