//go:build linux

package testscripts

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/sandbox/linux"
	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// command runs cli2mcp with a home and a temp folder of its own.
func command(t *testing.T, m machine, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "cli2mcp", args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(m.environment(), "BIN="+binDir, "PATH=/usr/bin:/bin", "HOME="+t.TempDir(), "TMPDIR="+t.TempDir())
	t.Cleanup(func() { _ = cmd.Wait() }) // it is killed by now, and must be gone before its folders are
	return cmd
}

func startShell(t *testing.T, m machine, options ...string) *wire.Client {
	t.Parallel()
	client := must(wire.Start(command(t, m, append(options, "sh")...)))
	must(client.Request("tools/list", "{}"))
	return client
}

func shell(script string) string {
	return wire.CallParams("sh", fmt.Sprintf(`{"args":["-c",%q]}`, script))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}

func sleeper(t *testing.T, client *wire.Client) (id int, mark string) {
	mark = newMark()
	id = must(client.Send("tools/call", shell("trap '' TERM; setsid sleep "+mark+" & wait")))
	eventually(t, "the call starts", func() bool { return isRunning(mark) })
	return id, mark
}

func childrenOf(proc string) (pids string) {
	for _, file := range must(filepath.Glob(proc + "/task/*/children")) {
		list, _ := os.ReadFile(file) // the thread may be gone
		pids += string(list)
	}
	return pids
}

// goroutinesAtRest ends a server, and returns the stacks that it had once it had nothing left to do.
func goroutinesAtRest(t *testing.T, cmd *exec.Cmd, log *bytes.Buffer) string {
	proc := "/proc/" + strconv.Itoa(cmd.Process.Pid)
	eventually(t, "the server has no child and no thread at work", func() bool {
		isAwake := func(file string) bool {
			status, _ := os.ReadFile(file)
			return !bytes.Contains(status, []byte(") S "))
		}
		return childrenOf(proc) == "" && !slices.ContainsFunc(must(filepath.Glob(proc+"/task/*/stat")), isAwake)
	})
	must(0, cmd.Process.Signal(syscall.SIGQUIT)) // makes Go print every goroutine
	_ = cmd.Wait()
	return log.String()
}

func onEachLauncher(t *testing.T, test func(*testing.T, machine)) {
	for _, m := range []machine{{}, {noNamespaces: true}} {
		t.Run(m.String(), func(t *testing.T) { test(t, m) })
	}
}

func TestEveryHandshakeVersion(t *testing.T) {
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		cmd := command(t, machine{}, "echo")
		cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` +
			version + `"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"echo","arguments":{"args":["hi"]}}}`)
		output := string(must(cmd.Output()))
		if !strings.Contains(output, `"protocolVersion":"`+version) || !strings.Contains(output, `"stdout":"hi\n"`) {
			t.Errorf("%s: %s", version, output)
		}
	}
}

func TestCancelEndsTheTreeAndGetsNoAnswer(t *testing.T) {
	onEachLauncher(t, func(t *testing.T, m machine) {
		client := startShell(t, m)
		id, mark := sleeper(t, client)
		must(0, client.Notify("notifications/cancelled", fmt.Sprintf(`{"requestId":%d}`, id)))
		eventually(t, "the tree ends", func() bool { return !isRunning(mark) })
		client.In.Close()
		if message, err := client.Receive(); err != io.EOF { //nolint:errorlint // a reader returns EOF itself
			t.Errorf("got %+v, %v", message, err)
		}
		must(0, client.Close())
	})
}

func TestNothingOutlivesTheServer(t *testing.T) {
	endings := map[string]func(*wire.Client){
		"TERM":        func(c *wire.Client) { must(0, c.Cmd.Process.Signal(syscall.SIGTERM)) },
		"HUP":         func(c *wire.Client) { must(0, c.Cmd.Process.Signal(syscall.SIGHUP)) },
		"client gone": func(c *wire.Client) { c.In.Close(); c.Out.Close() },
	}
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			onEachLauncher(t, func(t *testing.T, m machine) {
				client := startShell(t, m)
				_, mark := sleeper(t, client)
				end(client)
				if err := client.Cmd.Wait(); err != nil || isRunning(mark) {
					t.Errorf("exit: %v; survivor: %v", err, isRunning(mark))
				}
			})
		})
	}
}

func TestKillingTheServerEndsItsCalls(t *testing.T) {
	onEachLauncher(t, func(t *testing.T, m machine) {
		client := startShell(t, m)
		mark := newMark()
		script := "sleep %s; true"
		if linux.ThisKernel().Namespaces && !m.noNamespaces {
			script = "setsid " + script
		}
		must(client.Send("tools/call", shell(fmt.Sprintf(script, mark))))
		eventually(t, "the call starts", func() bool { return isRunning(mark) })
		must(0, client.Cmd.Process.Kill())
		eventually(t, "the call ends", func() bool { return !isRunning(mark) })
	})
}

func TestBusyServerAnswersPingAndRefusesPastItsQueue(t *testing.T) {
	client := startShell(t, machine{}, "--max-concurrent", "1")
	id, _ := sleeper(t, client)
	const queued = 1024
	for i := range queued {
		must(client.Send("tools/call", shell("echo "+strconv.Itoa(i))))
	}
	refusal := must(client.Request("tools/call", shell("true")))
	if !refusal.IsError || !strings.Contains(refusal.Text(), "busy") {
		t.Fatal(refusal)
	}
	must(client.Request("ping", "{}"))
	must(0, client.Notify("notifications/cancelled", fmt.Sprintf(`{"requestId":%d}`, id)))
	for range queued {
		message := must(client.Receive())
		if message.Result.Text() != fmt.Sprintln(must(strconv.Atoi(string(message.ID)))-id-1) {
			t.Fatalf("%s", client.LastLine)
		}
	}
}

func TestOversizeRequestIsRefusedAndTheServerGoesOn(t *testing.T) {
	client := startShell(t, machine{})
	request := func(size int) wire.Message {
		must(fmt.Fprintf(client.In,
			`{"method":"tools/call","params":{"name":"sh","arguments":{"args":["-c","wc -c"],"stdin":"\"id\":1,%s"}},`+
				`"jsonrpc":"2.0","id":"last"}`+"\n",
			strings.Repeat("x", size-7)))
		return must(client.Receive())
	}
	refusal := request(17 << 20)
	if string(refusal.ID) != `"last"` || refusal.Error == nil || !strings.Contains(refusal.Error.Message, "16 MiB") {
		t.Errorf("%s", client.LastLine)
	}
	if answer := request(15 << 20); answer.Result.Text() != fmt.Sprintln(15<<20) {
		t.Errorf("%s", client.LastLine)
	}
}

func TestFloodKeepsMemoryFlatAndTheExitCode(t *testing.T) {
	client := startShell(t, machine{})
	flood := shell("echo first; head -c 1000000000 /dev/zero; echo last; exit 3")
	result := must(client.Request("tools/call", flood)).StructuredContent
	if result.ExitCode != 3 || !result.TruncatedStdout || len(result.Stdout) > 40_000 ||
		!strings.HasPrefix(result.Stdout, "first\n") || !strings.HasSuffix(result.Stdout, "last\n") {
		t.Errorf("exit %d, truncated %v, %d bytes", result.ExitCode, result.TruncatedStdout, len(result.Stdout))
	}
	if peak := must(client.Status("VmHWM")); peak > 50_000_000/1024 {
		t.Errorf("the server peaked at %d KiB", peak)
	}
}

func TestNoReplyReachesTenMiB(t *testing.T) {
	client := startShell(t, machine{}, "--max-output", "100MB")
	result := must(client.Request("tools/call", shell("head -c 9000000 /dev/zero; head -c 9000000 /dev/zero >&2")))
	if len(client.LastLine) >= 10<<20 || !result.StructuredContent.TruncatedStdout {
		t.Errorf("a reply of %d bytes", len(client.LastLine))
	}
}

func TestNoBatchReplyReachesTenMiB(t *testing.T) {
	client := startShell(t, machine{}, "--max-output", "1MB")
	var batch []string
	for id := range 6 {
		batch = append(batch,
			fmt.Sprintf(`{"jsonrpc":"2.0","id":"%d","method":"tools/call","params":%s}`, id, shell("seq 300000")))
	}
	must(fmt.Fprintf(client.In, "[%s]\n", strings.Join(batch, ",")))
	_, _ = client.Receive() // it is an array, so only the line is of use
	reply := string(client.LastLine)
	if len(reply) >= 10<<20 || strings.Count(reply, `"jsonrpc"`) != 6 || !strings.Contains(reply, "does not fit") {
		t.Errorf("%d bytes: %.200s", len(reply), reply)
	}
}

func TestParallelCallsAreRightAndLeakNothing(t *testing.T) {
	onEachLauncher(t, func(t *testing.T, m machine) {
		t.Parallel()
		cmd := command(t, m, "--max-concurrent", "200", "sh")
		var log bytes.Buffer
		cmd.Stderr = &log
		client := must(wire.Start(cmd))
		must(client.Request("tools/call", shell("true")))
		proc := "/proc/" + strconv.Itoa(cmd.Process.Pid)
		temp := strings.TrimPrefix(cmd.Env[len(cmd.Env)-1], "TMPDIR=")
		descriptors := len(must(os.ReadDir(proc + "/fd")))
		const calls = 200
		for i := range calls {
			script := fmt.Sprintf(`echo %d >"$TMPDIR/f"; sleep 0.2; cat "$TMPDIR/f"; chmod 0 "$TMPDIR" 2>&-; true`, i)
			must(client.Send("tools/call", shell(script)))
		}
		for range calls {
			message := must(client.Receive())
			if message.Result.Text() != fmt.Sprintln(must(strconv.Atoi(string(message.ID)))-3) {
				t.Fatalf("%s", client.LastLine)
			}
		}
		eventually(t, "children, descriptors and folders are gone", func() bool {
			return childrenOf(proc) == "" && len(must(os.ReadDir(proc+"/fd"))) <= descriptors && len(must(os.ReadDir(temp))) == 0
		})
		dump := goroutinesAtRest(t, cmd, &log)
		if !strings.Contains(dump, "ServeStdio") || strings.Contains(dump, "core/proc") ||
			strings.Contains(dump, "cli2mcp/sandbox") {
			t.Error(dump)
		}
	})
}
