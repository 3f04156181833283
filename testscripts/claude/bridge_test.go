//go:build linux && claude

package claude

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	claudebridge "github.com/cli2mcp/cli2mcp/core/bridge"
	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type bridge struct {
	*testing.T
	api           api
	client        *wire.Client
	home, project string
}

func startBridge(t *testing.T, options ...string) *bridge {
	b := &bridge{T: t, home: t.TempDir()}
	b.project = filepath.Join(b.home, "Projects", "app")
	must(0, os.MkdirAll(b.project, 0o700))
	endpoint := httptest.NewServer(&b.api)
	t.Cleanup(endpoint.Close)
	cmd := exec.Command(server, append([]string{"bridge", "--claude", claude, "--cwd", b.project}, options...)...)
	cmd.Env = []string{systemPath, "HOME=" + b.home, "ANTHROPIC_API_KEY=" + dummyKey, "ANTHROPIC_BASE_URL=" + endpoint.URL}
	cmd.Dir = b.home
	cmd.Stderr = os.Stderr
	b.client = must(wire.Start(cmd))
	t.Cleanup(func() { must(0, b.client.Close()) })
	return b
}

func (b *bridge) call(name string, arguments object, reply any) string {
	b.Helper()
	text := must(b.client.Request("tools/call", wire.CallParams(name, string(must(json.Marshal(arguments)))))).Text()
	if json.Unmarshal([]byte(text), reply) != nil {
		b.Fatal(text)
	}
	return text
}

// run has the model make calls in a task, and returns its last snapshot and the text of its events.
func (b *bridge) run(arguments object, calls ...toolCall) (claudebridge.Snapshot, string) {
	b.Helper()
	b.api.play(calls)
	var progress struct{ Snapshot claudebridge.Snapshot }
	b.call("claude_run", arguments, &progress.Snapshot)
	b.call("claude_wait", object{"task_id": progress.Snapshot.ID, "from_seq": 1 << 30, "timeout_ms": 60_000}, &progress)
	events := b.call("claude_wait", object{"task_id": progress.Snapshot.ID, "timeout_ms": 100}, &progress)
	if progress.Snapshot.Status != task.Done || progress.Snapshot.Text != "Finished." {
		b.Fatal(events)
	}
	return progress.Snapshot, events
}

func (b *bridge) expectFile(path, want, events string) {
	b.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		b.Errorf("%s holds %q, not %q (%v)\n%s", path, got, want, err, events)
	}
}

func TestEditsAFileAndResumes(t *testing.T) {
	b := startBridge(t)
	file := filepath.Join(b.project, "notes.txt")
	must(0, os.WriteFile(file, []byte("one\n"), 0o600))
	read := toolCall{"Read", object{"file_path": file}}
	edit := func(from, to string) toolCall {
		return toolCall{"Edit", object{"file_path": file, "old_string": from, "new_string": to}}
	}
	first, events := b.run(object{"prompt": "The first prompt"}, read, edit("one", "two"))
	b.expectFile(file, "two\n", events)
	c := first.Counters
	if c.ToolUses != 2 || c.ToolResults != 2 || c.OutputTokens == 0 || first.Model == "" || first.SessionID == "" {
		t.Fatal(events)
	}

	resumed := object{"prompt": "The second prompt", "session_id": first.SessionID}
	second, events := b.run(resumed, read, edit("two", "three"))
	b.expectFile(file, "three\n", events)
	if heard := b.api.heard(); second.SessionID != first.SessionID || !strings.Contains(heard, "The first prompt") {
		t.Errorf("session %s was not resumed: %s\n%s", first.SessionID, heard, events)
	}
	if found := must(filepath.Glob(filepath.Join(b.home, ".claude*"))); len(found) > 0 {
		t.Error("Claude wrote to the home:", found)
	}
}

func TestBashNeedsPermission(t *testing.T) {
	b := startBridge(t)
	snapshot, events := b.run(object{"prompt": "Run it"}, toolCall{"Bash", object{"command": "sh -c 'echo ran >out'"}})
	b.expectFile(filepath.Join(b.project, "out"), "", events)
	if len(snapshot.PermissionDenials) != 1 {
		t.Error(events)
	}
}

func TestAllowedBashIsConfined(t *testing.T) {
	b := startBridge(t, "--allowed-tools", "Bash")
	outside := filepath.Join(b.home, "Projects", "outside")
	_, events := b.run(object{"prompt": "Run it"},
		toolCall{"Bash", object{"command": "sh -c 'echo ran >" + outside + "; echo ran >out'"}},
		toolCall{"Bash", object{"command": "cat <<END | tr a-z A-Z\nquiet\nEND"}})
	b.expectFile(filepath.Join(b.project, "out"), "ran\n", events)
	b.expectFile(outside, "", events)
	if !strings.Contains(events, `"output": "QUIET"`) {
		t.Error(events)
	}
}
