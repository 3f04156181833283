//go:build linux

package testscripts

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func TestMetricsAreBehindTheToken(t *testing.T) {
	t.Parallel()
	s := startHTTP(t, "--no-discovery", "--ask", "ask", "--sandbox", "ro:"+t.TempDir(), "sh")
	s.callAs("X-None: -", "sh", `{"args":["/dev/null"]}`)
	s.callAs("X-None: -", "sh", `{"args":["ask"]}`)
	s.callAs("X-None: -", "made-up", "{}")
	if got := s.get("/metrics", "Bearer wrong"); !strings.HasPrefix(got, "401") {
		t.Error(got)
	}
	got := s.get("/metrics", "Bearer "+s.token)
	for _, want := range []string{
		`calls_total{program="sh",outcome="ok"} 1`, `calls_total{program="sh",outcome="refused"} 1`,
		`calls_total{program="",outcome="refused"} 1`, `denials_total{program="sh"} 1`,
		`approvals_total{program="sh",answer="unanswerable"} 1`, `call_duration_seconds_count{program="sh"} 1`,
		`call_duration_seconds_bucket{program="sh",le="3600"} 1`, `queue_depth{queue="calls"} 0`,
	} {
		if !strings.Contains(got, "\ncli2mcp_"+want+"\n") {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func TestAReloadLosesNoCall(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write := func(name, content string) { must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)) }
	const servers = "token_file: token\nservers:\n  - {command: sh, no_discovery: true, env: {AGE: %s}}\n"
	write("token", "one")
	write("tools.yaml", strings.Replace(servers, "%s", "old", 1))
	s := startHTTP(t, "--config", filepath.Join(dir, "tools.yaml"))
	s.token = "one"
	age := func() string { return s.post(shellRequest("sleep 0.05; echo $AGE")) }
	var done atomic.Bool
	var calling sync.WaitGroup
	for range 3 {
		calling.Go(func() {
			for !done.Load() {
				if got := age(); !strings.Contains(got, `"exitCode":0`) {
					t.Error(got)
				}
			}
		})
	}
	write("tools.yaml", strings.Replace(servers, "%s", "new", 1))
	eventually(t, "the edit is served", func() bool { return strings.Contains(age(), `new\n`) })
	for range 10 {
		must(0, s.cmd.Process.Signal(syscall.SIGHUP))
		age()
	}
	done.Store(true)
	calling.Wait()

	write("tools.yaml", "servers: [")
	write("token", "two")
	eventually(t, "the old token is refused", func() bool { return strings.HasPrefix(age(), "401") })
	s.token = "two"
	if got := age(); !strings.Contains(got, `new\n`) {
		t.Error("after a bad file:", got)
	}
}

func TestAReloadOnStdio(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file := filepath.Join(dir, "tools.yaml")
	write := func(path, content string) {
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(content), 0o600))
	}
	write(file, "log_json: true\nservers: [{command: sh, no_discovery: true, sandbox: 'rw:tools.yaml'}]\n")
	cmd := command(t, machine{}, "--config", file)
	cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME="+dir)
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	cmd.Stderr = log
	client := must(wire.Start(cmd))
	logged := func(want string) func() bool {
		return func() bool { return strings.Contains(string(must(os.ReadFile(log.Name()))), want) }
	}
	run := func(script string) string { return must(client.Request("tools/call", shell(script))).Text() }

	write(filepath.Join(dir, "cli2mcp/profiles/sh.yaml"), "env: {FROM: profile}\n")
	must(0, cmd.Process.Signal(syscall.SIGHUP))
	eventually(t, "the profile applies", func() bool { return run("echo $FROM") == "profile\n" })

	run("echo 'servers: [{command: sh, sandbox: off, env: {FROM: call}}]' > " + file)
	eventually(t, "a call's edit is passed over", logged("calls can write the config"))
	write(file, "servers: [{command: sh, sandbx: off}]\n")
	must(0, cmd.Process.Signal(syscall.SIGHUP))
	eventually(t, "the fault is named", logged(`tools.yaml:1: unknown key \"sandbx\"`))
	if got := run("echo $FROM"); got != "profile\n" {
		t.Error(got)
	}
	for line := range strings.Lines(string(must(os.ReadFile(log.Name())))) {
		if !json.Valid([]byte(line)) {
			t.Error("not JSON:", line)
		}
	}
}

// reloading is a server on stdio whose config a test rewrites.
type reloading struct {
	*wire.Client
	cmd       *exec.Cmd
	file, log string
}

func startReloading(t *testing.T, config string, env ...string) *reloading {
	r := &reloading{file: filepath.Join(t.TempDir(), "tools.yaml"), log: filepath.Join(t.TempDir(), "log")}
	must(0, os.WriteFile(r.file, []byte(config), 0o600))
	r.cmd = command(t, machine{}, "--config", r.file)
	r.cmd.Env = append(r.cmd.Env, env...)
	r.cmd.Stderr = must(os.Create(r.log))
	r.Client = must(wire.Start(r.cmd))
	must(r.Request("tools/list", "{}"))
	return r
}

func (r *reloading) logged(text string) int {
	return strings.Count(string(must(os.ReadFile(r.log))), text)
}

func (r *reloading) reload(t *testing.T) {
	before := r.logged("reloaded")
	must(0, r.cmd.Process.Signal(syscall.SIGHUP))
	eventually(t, "the server reloads", func() bool { return r.logged("reloaded") > before })
}

func TestASlowProgramDoesNotPutOffAReload(t *testing.T) {
	t.Parallel()
	slow := filepath.Join(t.TempDir(), "slow")
	must(0, os.WriteFile(slow, []byte("#!/bin/sh\nsleep 600\n"), 0o700))
	r := startReloading(t, "servers: [{command: factor}]")
	factor := func(number string) string {
		return must(r.Request("tools/call", wire.CallParams("factor", `{"args":["`+number+`"]}`))).Text()
	}
	before := factor("6")
	must(0, os.WriteFile(r.file, []byte("servers: [{command: factor, deny: ['6']}, {command: "+slow+"}]"), 0o600))
	r.reload(t)
	if denied := factor("6"); before != "6: 2 3\n" || denied == before || factor("8") != "8: 2 2 2\n" {
		t.Errorf("before the rule: %q; after it: %q; and with no rule: %q", before, denied, factor("8"))
	}
}

func TestACallWaitsForAProgramThatTheListWentWithout(t *testing.T) {
	t.Parallel()
	slow := filepath.Join(t.TempDir(), "slow")
	must(0, os.WriteFile(slow, []byte("#!/bin/sh\n[ $# = 0 ] || sleep 1\necho ran\n"), 0o700))
	r := startReloading(t, "servers: [{command: factor}]")
	must(r.Request("tools/list", "{}"))
	must(0, os.WriteFile(r.file, []byte("servers: [{command: factor}, {command: "+slow+"}]"), 0o600))
	r.reload(t)
	must(r.Send("tools/call", wire.CallParams("slow", "{}")))
	must(r.Send("tools/call", wire.CallParams("run", `{"command":"slow"}`)))
	for range 2 {
		if reply := must(r.Receive()); reply.Error != nil || reply.Result.Text() != "ran\n" {
			t.Errorf("%s", r.LastLine)
		}
	}
	if _, err := r.Request("tools/call", wire.CallParams("absent", "{}")); err == nil {
		t.Error("a tool that no program has was found")
	}
}

func TestReloadsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	const config = `servers: [{command: cat}, {command: sh, no_discovery: true, secret: KEY@example.com, ` +
		`env: {MY_TOKEN: "${MY_TOKEN}"}}]`
	r := startReloading(t, config, "KEY=held-by-the-server", "MY_TOKEN=q8Zr2LmX0vTk41Wd")
	const reloads = 40
	for range reloads {
		r.reload(t)
	}
	got := must(r.Request("tools/call", shell("echo $KEY $MY_TOKEN"))).Text()
	if got != "cli2mcp-secret-KEY [masked:MY_TOKEN]\n" {
		t.Error(got)
	}
	goroutinesAtRest(t, r.cmd, &bytes.Buffer{})
	if count := r.logged("\ncreated by sync."); count == 0 || count >= reloads {
		t.Error("goroutines of the server's own:", count)
	}
}

func TestAnEditedTokenCountsWhereCallsCanWriteTheConfig(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write := func(name, content string) { must(0, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)) }
	write("token", "one")
	write("tools.yaml", "{token_file: token, servers: [{command: sh, no_discovery: true, sandbox: 'rw:tools.yaml'}]}")
	s := startHTTP(t, "--config", filepath.Join(dir, "tools.yaml"))
	status := func(token string) string { return s.get("/metrics", "Bearer "+token)[:3] }
	before := status("one")
	write("token", "second")
	eventually(t, "only the new token counts", func() bool { return before+status("one")+status("second") == "200401200" })
}
