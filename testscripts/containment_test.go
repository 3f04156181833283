//go:build linux

package testscripts

import (
	"bytes"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/attempt"
	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func init() {
	commands["attempts"] = attempts
	commands["bystander"] = bystander
	commands["listen-datagrams"] = listenDatagrams
	commands["listen-tls"] = listenTLS
	commands["shm-dir"] = shmDir
	commands["shm-segment"] = shmSegment
}

// [!] attempts FILE...: has the served `attempt` try each line of the files. All must succeed, or
// with ! all must be refused. Variables written as @{NAME} are the script's, and $NAME the call's.
func attempts(ts *testscript.TestScript, negated bool, files []string) {
	var lines string
	for _, file := range files {
		lines += ts.ReadFile(file)
	}
	lines = strings.NewReplacer("$", "\x00", "@{", "${").Replace(lines)
	lines = strings.ReplaceAll(os.Expand(lines, ts.Getenv), "\x00", "$")
	result, err := serverOf(ts).CallTool(context.Background(),
		&mcp.CallToolParams{Name: "attempt", Arguments: map[string]any{"args": []string{"each", "-"}, "stdin": lines}})
	ts.Check(err)
	text := result.Content[0].(*mcp.TextContent).Text
	format := "\ndone %s\n"
	if negated {
		format = "\nrefused %s: "
	}
	fmt.Fprint(ts.Stdout(), text)
	for line := range strings.Lines(lines) {
		if outcome := fmt.Sprintf(format, strings.TrimSpace(line)); !strings.Contains("\n"+text, outcome) {
			ts.Fatalf("wanted: %s", strings.TrimSpace(outcome))
		}
	}
}

// bystander VARIABLE: starts a process of the server's user, leading its own group, and puts its id in VARIABLE.
func bystander(ts *testscript.TestScript, _ bool, args []string) {
	cmd := exec.Command("sleep", "3000")
	cmd.Env = []string{"SECRET=hunter2"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if ts.Getenv("AS_USER") != "" {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: ordinaryID, Gid: ordinaryID}
	}
	ts.Check(cmd.Start())
	ts.Defer(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	ts.Setenv(args[0], strconv.Itoa(cmd.Process.Pid))
}

// listen-datagrams PATH: binds a Unix datagram socket.
func listenDatagrams(ts *testscript.TestScript, _ bool, args []string) {
	conn, err := net.ListenPacket("unixgram", ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Defer(func() { conn.Close() })
}

// listen-tls VARIABLE FILE: starts a loopback HTTPS server, and saves its certificate in FILE.
func listenTLS(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "over TLS\n")
	}))
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.Listener.Addr().String())
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), certificate, 0o644))
}

// shm-segment VARIABLE: makes a System V memory segment that any user can attach.
func shmSegment(ts *testscript.TestScript, _ bool, args []string) {
	id, remove, err := attempt.NewSegment(0o666)
	ts.Check(err)
	ts.Defer(remove)
	ts.Setenv(args[0], id)
}

// shm-dir VARIABLE: makes a folder in the machine's /dev/shm that any user can enter.
func shmDir(ts *testscript.TestScript, _ bool, args []string) {
	dir, err := os.MkdirTemp("/dev/shm", "cli2mcp-test-")
	ts.Check(err)
	ts.Defer(func() { os.RemoveAll(dir) })
	openToAll(dir)
	ts.Setenv(args[0], dir)
}

// Each call exits with proxied connections open, and a connect that is still waiting.
func TestBrokerLeaksNothing(t *testing.T) {
	onEachLauncher(t, func(t *testing.T, m machine) {
		t.Parallel()
		web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		defer web.Close()
		host := web.Listener.Addr().String()
		dir := t.TempDir()
		socket := filepath.Join(dir, "s")
		full := must(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
		defer unix.Close(full)
		fatalIf(unix.Bind(full, &unix.SockaddrUnix{Name: socket}), unix.Listen(full, 0))

		cmd := command(t, m, "--cwd", dir, "--sandbox", "net:"+host, "--sandbox", "unix:"+socket,
			must(exec.LookPath("attempt")))
		var log bytes.Buffer
		cmd.Stderr = &log
		client := must(wire.Start(cmd))
		call := func(lines string) string {
			return wire.CallParams("attempt", fmt.Sprintf(`{"args":["each","-"],"stdin":%q}`, lines))
		}
		must(client.Request("tools/call", call("stat .")))
		open := func() int { return len(must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", cmd.Process.Pid)))) }
		before := open()
		const calls = 20
		for range calls {
			attempts := fmt.Sprintf("proxy-get %[1]s\nproxy-connect %[1]s\ntcp %[1]s\nchown .\nunix-stall %s\n", host, socket)
			must(client.Send("tools/call", call(attempts)))
		}
		for range calls {
			if text := must(client.Receive()).Result.Text(); strings.Count(text, "done ") != 5 {
				t.Fatal(text)
			}
		}
		eventually(t, "the descriptors are closed", func() bool { return open() <= before })
		dump := goroutinesAtRest(t, cmd, &log)
		if !strings.Contains(dump, "ServeStdio") || strings.Contains(dump, "cli2mcp/sandbox") ||
			strings.Contains(dump, "net/http") {
			t.Error(dump)
		}
	})
}
