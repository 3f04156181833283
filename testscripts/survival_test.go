//go:build linux

package testscripts

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func TestKillingTheServersGroupEndsDetachedChildren(t *testing.T) {
	for name, options := range map[string][]string{"confined": {"sh"}, "off": {"--sandbox", "off", "sh"}} {
		t.Run(name, func(t *testing.T) {
			onEachLauncher(t, func(t *testing.T, m machine) {
				t.Parallel()
				cmd := command(t, m, options...)
				cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
				client := must(wire.Start(cmd))
				_, mark := sleeper(t, client)
				must(0, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
				eventually(t, "the detached child ends", func() bool { return !isRunning(mark) })
			})
		})
	}
}

// The server wakes to find both that the time is up and that the program has ended.
func TestCallThatEndsWhileTheServerIsSuspendedSucceeds(t *testing.T) {
	const timeout, calls = 5 * time.Second, 16
	onEachLauncher(t, func(t *testing.T, m machine) {
		dir := t.TempDir()
		client := startShell(t, m, "--sandbox", "ro:"+dir, "--no-discovery", "--timeout", timeout.String())
		marks := make([]string, calls)
		for i := range marks {
			marks[i] = newMark()
			arguments := fmt.Sprintf(`{"args":["-c","until [ -e go ]; do sleep 0.1; done; echo done",%q]}`, marks[i])
			must(client.Send("tools/call", wire.CallParams("sh", arguments)))
		}
		for _, mark := range marks {
			eventually(t, "the call starts", func() bool { return isRunning(mark) })
		}
		must(0, client.Cmd.Process.Signal(syscall.SIGSTOP))
		must(0, os.WriteFile(filepath.Join(dir, "go"), nil, 0o644))
		for _, mark := range marks {
			eventually(t, "the call ends", func() bool { return !isRunning(mark) })
		}
		time.Sleep(timeout)
		must(0, client.Cmd.Process.Signal(syscall.SIGCONT))
		for range calls {
			if text := must(client.Receive()).Result.Text(); text != "done\n" {
				t.Fatalf("got %q", text)
			}
		}
	})
}
