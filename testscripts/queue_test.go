//go:build linux

package testscripts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/testscripts/natsd"
	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func startNATS(t *testing.T, options ...string) *natsd.Server {
	server := &natsd.Server{Dir: t.TempDir(), Options: options}
	must(0, server.Start())
	t.Cleanup(server.Kill)
	return server
}

func freeze(nats *natsd.Server) {
	must(0, nats.Process.Signal(syscall.SIGSTOP))
	must(syscall.Wait4(nats.Process.Pid, nil, syscall.WUNTRACED, nil)) // the signal takes effect later
}

// startReplica serves tasks on stdio. The last argument is the program.
func startReplica(t *testing.T, nats *natsd.Server, args ...string) *wire.Client {
	args = append([]string{"--queue", nats.URL(), "--tasks", "--no-discovery"}, args...)
	client := must(wire.Start(command(t, machine{}, args...)))
	must(client.Request("tools/list", "{}"))
	return client
}

func byID(id string) string { return `{"task_id":"` + id + `"}` }

// awaitEnd returns what a wait for the end of one of sh's tasks says.
func awaitEnd(client *wire.Client, id string) string {
	return callTool(client, "sh_wait", with(byID(id), `"from_seq":1000000000`, `"timeout_ms":60000`)).Text()
}

func expectText(t *testing.T, text, pattern string) []string {
	t.Helper()
	match := regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %s in %.2000s", pattern, text)
	}
	return match
}

const (
	taskIDPattern   = `task_id\\?": \\?"([\w-]+)`
	outputIDPattern = `outputId\\?": ?\\?"(\w+)`
)

func TestAnyReplicaAnswersForAnyTask(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	here := startReplica(t, nats, "--detach-after", "50ms", "sh")
	there := startReplica(t, nats, "--run", "on", "sh")

	mark := newMark()
	running := expectText(t, must(here.Request("tools/call", shell("echo début; sleep "+mark))).Text(), taskIDPattern)[1]
	expectText(t, callTool(there, "sh_wait", byID(running)).Text(), `"running".*"delta": "début`)
	expectText(t, callTool(there, "sh_forget", byID(running)).Text(), `"forgotten": false`)
	eventually(t, "the task sleeps", func() bool { return isRunning(mark) })
	expectText(t, callTool(there, "sh_cancel", byID(running)).Text(), `"cancelled": true`)
	expectText(t, callTool(here, "sh_status", byID(running)).Text(), `"cancelled".*"text": "début`)
	eventually(t, "the cancel reaches the process", func() bool { return !isRunning(mark) })

	ended := startTask(here, `seq 400000; printf '\377' >&2; exit 3`)
	output := expectText(t, awaitEnd(there, ended), `"status": "error".*"exit_code": 3.*`+outputIDPattern)[1]
	before := callTool(here, "sh_wait", byID(ended)).Text()
	expectText(t, callTool(there, "sh_list", "{}").Text(), running+".*"+ended)
	interrupted := startTask(here, "sleep 300")
	must(0, here.Close())
	expectText(t, awaitEnd(there, interrupted), `"status": "error".*was shut down`)
	must(0, there.Close())

	nats.Kill()
	must(0, nats.Start())
	later := startReplica(t, nats, "--run", "on", "sh")
	if after := callTool(later, "sh_wait", byID(ended)).Text(); after != before || !strings.Contains(after, `"missed"`) {
		t.Errorf("before the restarts: %.500s\nafter: %.500s", before, after)
	}
	result := must(later.Request("tasks/result", `{"taskId":"`+ended+`"}`))
	if !result.IsError || result.StructuredContent.ExitCode != 3 {
		t.Errorf("%.500s", later.LastLine)
	}
	expectText(t, callTool(later, "sh_output", `{"id":"`+output+`","offset":-7}`).Text(), `^400000\n$`)
	expectText(t, callTool(later, "run", `{"command":"sh -c 'wc -l'","stdinFrom":"`+output+`"}`).Text(), `^400000\n`)
	expectText(t, callTool(later, "sh_forget", byID(ended)).Text(), `"forgotten": true`)
	for _, id := range []string{ended, "*", "a b", ">"} {
		expectText(t, callTool(later, "sh_status", byID(id)).Text(), "unknown task_id")
		expectText(t, callTool(later, "sh_output", `{"id":"`+id+`"}`).Text(), "no output has the id")
	}
}

func TestAQueuedTaskIsCheckedWhereItRuns(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	dir := t.TempDir()
	busy := startReplica(t, nats, "--cwd", dir, "--max-tasks", "1", "sh")
	startReplica(t, nats, "true")
	startTask(busy, "sleep 300")
	allowed := startTask(busy, "touch allowed")
	denied := startTask(busy, "touch denied")
	cancelled := startTask(busy, "touch cancelled")
	expectText(t, callTool(busy, "sh_cancel", byID(cancelled)).Text(), `"cancelled": true`)
	expectText(t, callTool(busy, "sh_wait", with(byID(allowed), `"timeout_ms":300`)).Text(), `"queued"`)
	must(0, busy.Cmd.Process.Kill())

	strict := startReplica(t, nats, "--cwd", dir, "--deny-arg", "denied", "sh")
	expectText(t, awaitEnd(strict, allowed), `"status": "done"`)
	expectText(t, awaitEnd(strict, denied), `"status": "error".*Nothing was run.*its own config`)
	if made := must(os.ReadDir(dir)); len(made) != 1 || made[0].Name() != "allowed" {
		t.Error(made)
	}
}

func TestAnApprovalCrossesReplicasOnceAndForTheSamePlan(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	g := newGuarded(t)
	other := newGuarded(t)
	start := func(dir string) *wire.Client {
		return startReplica(t, nats, "--cwd", dir, "--ask-writes", "--max-tasks", "1", "sh")
	}
	approved := func(asked, answered *wire.Client, script string) (text string, again func(*wire.Client) string) {
		params := wire.CallParams("sh_run", fmt.Sprintf(`{"args":["-c",%q]}`, script))
		_, acceptance := askAbout(asked, params)
		again = func(client *wire.Client) string {
			return must(client.Request("tools/call", with(params, canAskMeta, acceptance))).Text()
		}
		return again(answered), again
	}
	first := start(g.dir)
	second := start(g.dir)
	text, again := approved(first, second, "sleep 300")
	blocker := expectText(t, text, taskIDPattern)[1]
	expectText(t, again(first), "has been used")
	expectText(t, again(second), "has been used")

	text, _ = approved(second, second, "touch same")
	expectText(t, awaitEnd(second, expectText(t, text, taskIDPattern)[1]), `"status": "done"`)
	must(0, first.Close())
	start(other.dir)
	text, _ = approved(second, second, "touch differs")
	expectText(t, awaitEnd(second, expectText(t, text, taskIDPattern)[1]), `"error".*not one that this server gave`)
	expectText(t, callTool(second, "sh_status", byID(blocker)).Text(), `"running"`)
	if !g.has("same") || g.has("differs") || other.has("differs") {
		t.Error("an approval did not go with its Plan")
	}
}

func TestWithoutNATSPlainCallsGoOnAndTasksAreRefused(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	nats.Kill()
	dir := t.TempDir()
	client := startReplica(t, nats, "--cwd", dir, "--detach-after", "10ms", "sh")
	expectRefusal := func() {
		t.Helper()
		refused := callTool(client, "sh_run", `{"args":["-c","touch refused"]}`).Text()
		expectText(t, refused, `^Nothing was run: .*NATS.* cannot be reached`)
		expectText(t, callTool(client, "sh_list", "{}").Text(), `cannot be reached`)
		must(client.Request("tools/call", shell("sleep 0.2; seq 100000")))
		output := expectText(t, string(client.LastLine), outputIDPattern)[1]
		expectText(t, callTool(client, "sh_output", `{"id":"`+output+`","offset":-7}`).Text(), `^100000\n$`)
	}
	awaitNATS := func() {
		eventually(t, "NATS is back", func() bool { return !callTool(client, "sh_list", "{}").IsError })
	}
	expectRefusal()
	must(0, nats.Start())
	awaitNATS()

	// A server that hangs makes the write after the client has been refused.
	across := startTask(client, "until [ -e go ]; do sleep 0.05; done; echo across")
	freeze(nats)
	expectRefusal()
	must(0, os.WriteFile(filepath.Join(dir, "go"), nil, 0o600))
	must(0, nats.Process.Signal(syscall.SIGCONT))
	awaitNATS()
	expectText(t, awaitEnd(client, across), `"status": "done".*across`)
	eventually(t, "only the accepted task is listed", func() bool {
		var list struct{ Tasks []json.RawMessage }
		return json.Unmarshal([]byte(callTool(client, "sh_list", "{}").Text()), &list) == nil && len(list.Tasks) == 1
	})
	if _, err := os.Stat(filepath.Join(dir, "refused")); err == nil {
		t.Error("a refused task ran")
	}
}

func TestAPlainCallDoesNotWaitForNATSThatHangs(t *testing.T) {
	t.Parallel()
	nats := startNATS(t)
	here := startReplica(t, nats, "--detach-after", "10ms", "sh")
	there := startReplica(t, nats, "sh")
	freeze(nats)
	start := time.Now()
	must(here.Request("tools/call", shell("sleep 0.1; seq 100000"))) // it is due to become a task, and is cut
	if took := time.Since(start); took > 2500*time.Millisecond {
		t.Fatalf("the call took %v", took)
	}
	output := expectText(t, string(here.LastLine), outputIDPattern)[1]

	must(0, nats.Process.Signal(syscall.SIGCONT))
	eventually(t, "the output is shared after all", func() bool {
		return callTool(there, "sh_output", `{"id":"`+output+`","offset":-7}`).Text() == "100000\n"
	})
	eventually(t, "the call leaves no task", func() bool {
		list := callTool(there, "sh_list", "{}")
		return !list.IsError && !strings.Contains(list.Text(), "task_id")
	})
}

func TestTasksAndOutputBelongToTheirUser(t *testing.T) {
	for _, store := range []string{"memory", "nats"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			p := startProvider(t)
			args := []string{"--tasks", "--max-tasks", "2", "--detach-after", "3s", "--run", "on", "--no-discovery", "sh"}
			if store == "nats" {
				args = append([]string{"--queue", startNATS(t).URL()}, args...)
			}
			servers := []*httpServer{p.serve(t, args...)}
			if store == "nats" {
				servers = append(servers, p.serve(t, args...))
			}
			tryAsTwoUsers(t, servers, p.login("ann"), p.login("bob"))
		})
	}
}

func tryAsTwoUsers(t *testing.T, servers []*httpServer, ann, bob string) {
	start := func(login, arguments string) string { return servers[0].callAs(login, "sh_run", arguments) }
	finish := func(login, script string) string {
		id := expectText(t, start(login, `{"args":["-c","`+script+`"]}`), taskIDPattern)[1]
		return servers[0].callAs(login, "sh_wait", with(byID(id), `"from_seq":1000000000`))
	}
	ended := finish(ann, "seq 100000")
	id := expectText(t, ended, taskIDPattern)[1]
	output := expectText(t, ended, outputIDPattern)[1]
	for _, probe := range []struct{ method, params, proof string }{
		{"tools/call", wire.CallParams("sh_status", byID(id)), "100000"},
		{"tools/call", wire.CallParams("sh_wait", byID(id)), "100000"},
		{"tools/call", wire.CallParams("sh_list", "{}"), id},
		{"tools/call", wire.CallParams("sh_output", `{"id":"`+output+`","offset":-7}`), `100000\n`},
		{"tools/call", wire.CallParams("run", `{"command":"sh -c 'wc -l'","stdinFrom":"`+output+`"}`), `100000\n`},
		{"tasks/get", `{"taskId":"` + id + `"}`, "completed"},
		{"tasks/result", `{"taskId":"` + id + `"}`, "100000"},
		{"tasks/cancel", `{"taskId":"` + id + `"}`, "already ended"},
		{"tasks/list", "{}", id},
	} {
		for _, s := range servers {
			body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, probe.method, probe.params)
			if !strings.Contains(s.post(body, ann), probe.proof) || strings.Contains(s.post(body, bob), probe.proof) {
				t.Errorf("%s: %.300s", body, s.post(body, bob))
			}
		}
	}
	expectText(t, servers[0].callAs(bob, "sh_forget", byID(id)), `forgotten\\": false`)
	expectText(t, servers[0].callAs(ann, "sh_forget", byID(id)), `forgotten\\": true`)

	large := `{"args":["-c","sleep 300"],"stdin":"` + strings.Repeat("x", 7<<20) + `"}`
	sleeping := expectText(t, start(ann, large), taskIDPattern)[1]
	expectText(t, servers[0].callAs(bob, "sh_cancel", byID(sleeping)), `cancelled\\": false`)
	var last string
	for range 4 {
		last = start(ann, large)
	}
	expectText(t, last, "One user may have")
	expectText(t, servers[0].callAs(ann, "sh", `{"args":["-c","sleep 300"]}`), "still running, as a task")
	expectText(t, finish(bob, "echo room"), `done.*room`)
	expectText(t, servers[0].callAs(ann, "sh_cancel", byID(sleeping)), `cancelled\\": true`)
}
