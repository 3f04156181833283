//go:build linux

package testscripts

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

const (
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{}}`
	modernHeader = "Mcp-Protocol-Version: 2026-07-28"
)

func message(id int, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params)
}

// with adds members to a JSON object.
func with(object string, members ...string) string {
	return "{" + strings.Join(members, ",") + "," + object[1:]
}

func (s *httpServer) connect(t *testing.T, options *mcp.ClientOptions) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: s.url, HTTPClient: &http.Client{Transport: s}}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), transport, nil))
	t.Cleanup(func() { session.Close() })
	return session
}

func TestHTTPHeadersMustMatchTheRequest(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "--tasks", "sh")
	const method, name = "Mcp-Method: tools/call", "Mcp-Name: sh"
	plain := message(1, "tools/call", with(shell("true"), modernMeta))
	asTask := message(1, "tools/call", with(shell("true"), modernMeta, `"task":{}`))
	for _, headers := range [][]string{
		{modernHeader, "Mcp-Method: tools/list", name},
		{modernHeader, method, "Mcp-Name: sh_list"},
		{modernHeader, method},
		{modernHeader, name},
		{"Mcp-Protocol-Version: 2025-11-25", method, name},
		{method, name},
	} {
		for _, call := range []string{plain, asTask} {
			if got := s.post(call, headers...); !strings.HasPrefix(got, "400") || !strings.Contains(got, "-32020") {
				t.Errorf("%q: %s", headers, got)
			}
		}
	}
	twoNames := message(1, "tools/call", with(shell("true"), modernMeta, `"task":{}`, `"name":"sh_list"`))
	list := message(1, "tasks/list", "{}")
	for _, c := range []struct {
		body, status, want string
		headers            []string
	}{
		{twoNames, "", "duplicate member", []string{modernHeader, method, name}},
		{list, "400", "-32022", []string{"Mcp-Protocol-Version: 2025-01-01"}},
		{list, "400", "-32602", []string{modernHeader, "Mcp-Method: tasks/list"}},
		{list, "400", "Content-Type", []string{"Content-Type: text/plain"}},
		{list, "200", `"tasks":[]`, nil},
		{message(1, "nosuch", "{"+modernMeta+"}"), "404", "-32601", []string{modernHeader, "Mcp-Method: nosuch"}},
		{plain, "200", `"resultType":"complete"`, []string{modernHeader, method, name}},
		{asTask, "200", `"exitCode":0`, []string{modernHeader, method, "Mcp-Name: =?base64?c2g=?="}},
	} {
		if got := s.post(c.body, c.headers...); !strings.HasPrefix(got, c.status) || !strings.Contains(got, c.want) {
			t.Errorf("%s under %q: %s", c.body, c.headers, got)
		}
	}
}

func TestHTTPCancelledCallEndsItsStreamWithNoResponse(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "sh")
	mark := newMark()
	call := must(http.NewRequest(http.MethodPost, s.url, strings.NewReader(shellRequest("sleep "+mark))))
	call.Header.Set("Content-Type", "application/json")
	call.Header.Set("Mcp-Session-Id", "one")
	answered := make(chan string, 1)
	go func() {
		response, err := s.RoundTrip(call)
		if err != nil {
			answered <- err.Error()
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		answered <- fmt.Sprint(response.StatusCode, " ", response.Header.Get("Content-Type"), " ", string(body))
	}()
	eventually(t, "the call starts", func() bool { return isRunning(mark) })
	s.post(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`, "Mcp-Session-Id: one")
	if got := <-answered; !strings.HasPrefix(got, "200 text/event-stream") || strings.Contains(got, "data:") {
		t.Error(got)
	}
}

func TestHTTPServesBatchesInTheVersionThatHasThem(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "sh")
	const notice = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	batch := "[" + message(1, "tools/call", shell("echo hi")) + "," + notice + "," + message(2, "ping", "{}") + "]"
	for _, headers := range [][]string{nil, {"Mcp-Protocol-Version: 2025-03-26"}} {
		got := s.post(batch, headers...)
		var replies []wire.Message
		err := json.Unmarshal([]byte(strings.TrimPrefix(got, "200")), &replies)
		if err != nil || len(replies) != 2 || replies[0].Result.Text()+replies[1].Result.Text() != "hi\n" {
			t.Errorf("%q: %s", headers, got)
		}
	}
	if got := s.post("[" + notice + "]"); got != "202  " {
		t.Error(got)
	}
	for _, version := range []string{"2025-06-18", "2025-11-25", "2026-07-28"} {
		got := s.post(batch, "Mcp-Protocol-Version: "+version)
		if !strings.HasPrefix(got, "400") || !strings.Contains(got, version+" has no batches") {
			t.Error(got)
		}
	}
}

func TestHTTPProgressComesBeforeTheResult(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "sh")
	got := s.post(message(1, "tools/call", with(shell("echo one; sleep 2"), `"_meta":{"progressToken":7}`)))
	events := strings.Split(strings.TrimSpace(got), "\n\n")
	if !strings.Contains(events[0], `"progressToken":7`) || !strings.Contains(events[len(events)-1], `"stdout":"one\n"`) {
		t.Error(got)
	}
}

func TestHTTPSubscriberHearsOfANewList(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "prog")
	install := func(flag string) {
		script := "#!/bin/sh\necho 'Usage: prog [OPTION]...\n\nOptions:\n  -v, --verbose  say more\n  " + flag + "  a flag'\n"
		must(0, os.WriteFile(program+".new", []byte(script), 0o755))
		must(0, os.Rename(program+".new", program))
	}
	install("--old")
	changed := make(chan struct{}, 100)
	session := startHTTP(t, program).connect(t, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
	})
	must(session.ListTools(t.Context(), nil))
	install("--newer")
	eventually(t, "the client is told", func() bool { return len(changed) > 0 })
}

func TestPipelinedTasksRunInOrder(t *testing.T) {
	dir := t.TempDir()
	client := startShell(t, machine{}, "--tasks", "--max-tasks", "1", "--sandbox", "rw:"+dir)
	const tasks = 200
	var requests, want strings.Builder
	for i := range tasks {
		// Every other one takes longer to check.
		arguments := fmt.Sprintf(`{"args":["-c","echo %d >>%s/log"],"stdin":%q}`, i, dir, strings.Repeat("x", i%2*50_000))
		fmt.Fprintln(&requests, message(100+i, "tools/call", wire.CallParams("sh_run", arguments)))
		fmt.Fprintln(&want, i)
	}
	go func() { _, _ = io.WriteString(client.In, requests.String()) }()
	for range tasks {
		must(client.Receive())
	}
	var got []byte
	eventually(t, "all have run", func() bool {
		got, _ = os.ReadFile(dir + "/log")
		return len(got) == want.Len()
	})
	if string(got) != want.String() {
		t.Error(strings.Fields(string(got)))
	}
}
