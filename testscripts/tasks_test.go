//go:build linux

package testscripts

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func init() {
	// keep VARIABLE PATTERN: sets VARIABLE to the pattern's first group in stdout.
	commands["keep"] = func(ts *testscript.TestScript, _ bool, args []string) {
		match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
		if match == nil {
			ts.Fatalf("no match for %s", args[1])
		}
		ts.Setenv(args[0], match[1])
	}
}

func TestTasks(t *testing.T) { runScripts(t, "tasks", machine{}) }

func callTool(client *wire.Client, name, arguments string) wire.Result {
	return must(client.Request("tools/call", wire.CallParams(name, arguments)))
}

func startTask(client *wire.Client, script string) string {
	var snapshot struct {
		ID string `json:"task_id"`
	}
	started := callTool(client, "sh_run", fmt.Sprintf(`{"args":["-c",%q]}`, script))
	must(0, json.Unmarshal([]byte(started.Text()), &snapshot))
	return snapshot.ID
}

func TestWaitsNeverDelayCancelOrPing(t *testing.T) {
	client := startShell(t, machine{}, "--tasks", "--max-concurrent", "1")
	id := startTask(client, "sleep 300")
	const waits = 150
	for range waits {
		must(client.Send("tools/call", wire.CallParams("sh_wait", `{"task_id":"`+id+`","timeout_ms":120000}`)))
	}
	must(client.Request("ping", "{}"))
	if plain := must(client.Request("tools/call", shell("echo hi"))); plain.Text() != "hi\n" {
		t.Error(plain)
	}
	must(client.Send("tools/call", wire.CallParams("sh_cancel", `{"task_id":"`+id+`"}`)))
	for range waits + 1 {
		text := must(client.Receive()).Result.Text()
		if !strings.Contains(text, `"status": "cancelled"`) && !strings.Contains(text, `"cancelled": true`) {
			t.Fatal(text)
		}
	}
}

func TestShutdownEndsTasks(t *testing.T) {
	onEachLauncher(t, func(t *testing.T, m machine) {
		client := startShell(t, m, "--tasks", "--max-tasks", "1")
		mark := newMark()
		startTask(client, "setsid sleep "+mark+" & wait")
		startTask(client, "sleep "+mark)
		eventually(t, "the task starts", func() bool { return isRunning(mark) })
		if err := client.Close(); err != nil || isRunning(mark) {
			t.Errorf("exit: %v; survivor: %v", err, isRunning(mark))
		}
	})
}

func TestFloodingTaskIsBoundedAndSaysWhatWasMissed(t *testing.T) {
	client := startShell(t, machine{}, "--tasks")
	id := startTask(client, "head -c 1000000000 /dev/zero")
	callTool(client, "sh_wait", `{"task_id":"`+id+`","from_seq":1000000000,"timeout_ms":120000}`)
	text := callTool(client, "sh_wait", `{"task_id":"`+id+`"}`).Text()
	if !strings.Contains(text, `"status": "done"`) || !strings.Contains(text, `"missed":`) ||
		len(client.LastLine) >= 10<<20 {
		t.Errorf("%d bytes: %.500s", len(client.LastLine), text)
	}
	if peak := must(client.Status("VmHWM")); peak > 100_000_000/1024 {
		t.Errorf("the server peaked at %d KiB", peak)
	}
}

func TestLongLogComesInRepliesOfModestSize(t *testing.T) {
	client := startShell(t, machine{}, "--tasks")
	id := startTask(client, "seq 100000")
	callTool(client, "sh_wait", `{"task_id":"`+id+`","from_seq":1000000000}`)
	var progress struct {
		Events []struct{ Event struct{ Delta string } }
		More   bool
	}
	size := 0
	progress.More = true
	for cursor := 0; progress.More; cursor += len(progress.Events) {
		text := callTool(client, "sh_wait", fmt.Sprintf(`{"task_id":%q,"from_seq":%d}`, id, cursor)).Text()
		progress.Events = nil
		progress.More = false
		must(0, json.Unmarshal([]byte(text), &progress))
		if len(text) > 40_000 {
			t.Errorf("a reply of %d bytes", len(text))
		}
		for _, entry := range progress.Events {
			size += len(entry.Event.Delta)
		}
	}
	if size != 588895 {
		t.Errorf("read %d bytes", size)
	}
}

func TestProgressComesBeforeTheResult(t *testing.T) {
	client := startShell(t, machine{})
	must(client.Send("tools/call",
		`{"name":"sh","arguments":{"args":["-c","echo one; sleep 1; echo two; sleep 1"]},"_meta":{"progressToken":"p"}}`))
	var lines []string
	last := 0.0
	for message := must(client.Receive()); message.Method != ""; message = must(client.Receive()) {
		var params struct {
			ProgressToken, Message string
			Progress               float64
		}
		must(0, json.Unmarshal(message.Params, &params))
		if params.ProgressToken != "p" || params.Progress <= last {
			t.Errorf("%s", client.LastLine)
		}
		lines = append(lines, params.Message)
		last = params.Progress
	}
	if len(lines) == 0 || lines[len(lines)-1] != "two" {
		t.Errorf("%q", lines)
	}
	client.In.Close()
	if _, err := client.Receive(); err == nil {
		t.Errorf("after the result: %s", client.LastLine)
	}
}

func TestProtocolTasksShareTheRegistry(t *testing.T) {
	client := startShell(t, machine{}, "--tasks")
	expect := func(method, params, pattern string) []string {
		t.Helper()
		must(client.Send(method, params))
		must(client.Receive())
		match := regexp.MustCompile(pattern).FindStringSubmatch(string(client.LastLine))
		if match == nil {
			t.Fatalf("%s: %s", method, client.LastLine)
		}
		return match
	}
	start := func(script string) (id, params string) {
		id = expect("tools/call", `{"name":"sh","arguments":{"args":["-c","`+script+`"]},"task":{"ttl":60000}}`,
			`"task":\{"taskId":"([^"]+)"`)[1]
		return id, `{"taskId":"` + id + `"}`
	}
	expect("tools/list", "{}", `"taskSupport":"optional"`)
	id, failing := start("sleep 0.2; echo out; exit 3")
	expect("tasks/result", failing, `related-task.*`+id+`.*"isError":true.*"stdout":"out\\n".*"exitCode":3`)
	expect("tasks/get", failing, `"status":"failed"`)
	expect("tasks/cancel", failing, `-32602`)
	expect("tools/call", wire.CallParams("sh_status", `{"task_id":"`+id+`"}`), `exit_code\\": 3`)
	_, sleeping := start("sleep 300")
	expect("tasks/list", "{}", `"failed".*"working"`)
	expect("tasks/cancel", sleeping, `"status":"cancelled"`)
	expect("tasks/get", `{"taskId":"none"}`, `-32602`)
}

func TestASlowCallBecomesATaskOfTheExtension(t *testing.T) {
	client := startShell(t, machine{}, "--tasks", "--detach-after", "50ms")
	const modern = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientCapabilities":{%s}}`
	declared := fmt.Sprintf(modern, `"extensions":{"io.modelcontextprotocol/tasks":{}}`)
	undeclared := fmt.Sprintf(modern, "")
	ask := func(method, params string) string {
		must(client.Send(method, params))
		must(client.Receive())
		return string(client.LastLine)
	}
	expect := func(method, params, pattern string) []string {
		t.Helper()
		match := regexp.MustCompile(pattern).FindStringSubmatch(ask(method, params))
		if match == nil {
			t.Fatalf("%s: %s", method, client.LastLine)
		}
		return match
	}
	start := func(script string) string {
		const created = `"resultType":"task".*"taskId":("[^"]+"),"status":"working".*"ttlMs":null,"pollIntervalMs"`
		return `{"taskId":` + expect("tools/call", with(shell(script), declared), created)[1] + "}"
	}
	if offer := ask("server/discover", "{"+declared+"}"); !strings.Contains(offer, `/tasks":{}`) ||
		strings.Contains(offer, `"tasks":`) {
		t.Error(offer)
	}
	failing := start("sleep 1; echo out; exit 3")
	eventually(t, "the task ends", func() bool {
		return !strings.Contains(ask("tasks/get", with(failing, declared)), `"working"`)
	})
	expect("tasks/get", with(failing, declared), `"status":"completed".*"result":.*"stdout":"out\\n".*"exitCode":3`)
	expect("tasks/get", with(failing, undeclared), `-32021.*requiredCapabilities`)
	expect("tasks/result", with(failing, declared), `-32601`)
	expect("tasks/list", "{"+declared+"}", `-32601`)
	sleeping := with(start("sleep 300"), declared)
	expect("tasks/update", with(sleeping, `"inputResponses":{}`), `"resultType":"complete"`)
	expect("tasks/cancel", sleeping, `"resultType":"complete"`)
	expect("tasks/get", sleeping, `"status":"cancelled"`)
	expect("tasks/get", with(`{"taskId":"none"}`, declared), `-32602`)
	expect("tools/call", with(shell("sleep 300"), undeclared, `"task":{}`), `"resultType":"complete".*"task_id"`)
}

func TestSpoolDropsTheOldestAndLeavesNoFile(t *testing.T) {
	t.Parallel()
	cmd := command(t, machine{}, "sh")
	client := must(wire.Start(cmd))
	var ids []string
	for i := range 5 {
		callTool(client, "sh",
			`{"args":["-c","echo `+strconv.Itoa(i)+`; seq 30000 >&2; head -c 70000000 /dev/zero | tr '\\0' '\\n'"]}`)
		ids = append(ids, regexp.MustCompile(`"outputId":"(\w+)"`).FindStringSubmatch(string(client.LastLine))[1])
	}
	if !callTool(client, "sh_output", `{"id":"`+ids[0]+`"}`).IsError ||
		callTool(client, "sh_output", `{"id":"`+ids[1]+`","limit":2}`).Text() != "1\n" {
		t.Errorf("%s", client.LastLine)
	}
	// The streams share a call's 64 MiB, and what came first is kept.
	warnings := callTool(client, "sh_output", `{"id":"`+ids[4]+`","stream":"stderr","limit":2}`)
	if end := callTool(client, "sh_output", `{"id":"`+ids[4]+`","offset":-1}`); warnings.Text() != "1\n" ||
		!regexp.MustCompile(`^Bytes 6[67]\d{6} to \d+ of 70000002. The rest was not kept.$`).MatchString(
			end.Content[1].Text) {
		t.Error(warnings, end)
	}
	if files := must(os.ReadDir(strings.TrimPrefix(cmd.Env[len(cmd.Env)-1], "TMPDIR="))); len(files) > 0 {
		t.Error(files)
	}
}

func TestBinaryOutputIsAttached(t *testing.T) {
	client := startShell(t, machine{})
	for script, want := range map[string]string{
		`printf '\211PNG\r\n\032\n'; head -c 99999 /dev/zero`: `"type":"image","data":"iVBORw0KGgoA`,
		`printf '\377\000\001'`:                               `"blob":"/wAB"`,
	} {
		must(client.Request("tools/call", shell(script)))
		first := string(client.LastLine)
		callTool(client, "sh_output", `{"id":"`+regexp.MustCompile(`"outputId":"(\w+)"`).FindStringSubmatch(first)[1]+`"}`)
		if !strings.Contains(first, want) || !strings.Contains(string(client.LastLine), want) {
			t.Errorf("%.300s\n%.300s", first, client.LastLine)
		}
	}
}
