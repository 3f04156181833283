//go:build linux

package testscripts

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func TestNextStartClearsWhatAKilledServerLeft(t *testing.T) {
	t.Parallel()
	m := machine{noNamespaces: true} // with namespaces there is nothing on disk to leave
	killed := command(t, m, "sh")
	living := command(t, m, "sh")
	next := command(t, m, "call", "true")
	living.Env = killed.Env
	next.Env = killed.Env
	temp := strings.TrimPrefix(killed.Env[len(killed.Env)-1], "TMPDIR=")
	for _, cmd := range []*exec.Cmd{killed, living} {
		mark := newMark()
		must(must(wire.Start(cmd)).Send("tools/call", shell("sleep "+mark)))
		eventually(t, "the call starts", func() bool { return isRunning(mark) })
	}
	eventually(t, "the plugin hosts, which have folders too, are gone", func() bool {
		return len(must(os.ReadDir(temp))) == 2
	})
	must(0, killed.Process.Kill())
	_ = killed.Wait()
	if left := must(os.ReadDir(temp)); len(left) != 2 {
		t.Fatal(left)
	}
	must(0, next.Run())
	left := must(os.ReadDir(temp))
	if len(left) != 1 || !strings.Contains(left[0].Name(), fmt.Sprintf("-%d-", living.Process.Pid)) {
		t.Error(left)
	}
}

func TestClientThatStopsReadingCannotFillMemoryOrBlockShutdown(t *testing.T) {
	t.Parallel()
	server := command(t, machine{}, "--no-discovery", "sh")
	server.Env = append(server.Env, "GOGC=25") // so that the peak is of what is held, and not of garbage
	client := must(wire.Start(server))
	mark := newMark()
	must(client.Send("tools/call", shell("sleep "+mark)))
	eventually(t, "the call starts", func() bool { return isRunning(mark) })
	for range 1000 {
		must(client.Send("tools/call", shell("head -c 40000 /dev/zero | tr '\\0' x")))
	}
	proc := fmt.Sprint("/proc/", client.Cmd.Process.Pid)
	quiet := 0
	eventually(t, "the server has done what it can", func() bool {
		quiet++
		if len(strings.Fields(childrenOf(proc))) > 1 {
			quiet = 0
		}
		return quiet > 50
	})
	if peak := must(client.Status("VmHWM")); peak > 50<<10 {
		t.Errorf("the server peaked at %d KiB", peak)
	}
	must(0, client.Cmd.Process.Signal(syscall.SIGTERM))
	if err := client.Cmd.Wait(); err != nil || isRunning(mark) {
		t.Errorf("exit: %v; survivor: %v", err, isRunning(mark))
	}
}
