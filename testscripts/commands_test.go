//go:build linux

package testscripts

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"
)

// The script commands. Those that start with mcp- go through the official Go SDK.
var commands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"mcp-start": mcpStart,
	"mcp-list":  mcpList,
	"mcp-call":  mcpCall,
	"mcp-stop":  mcpStop,
	"need":      need,
	"follow":    follow,
	"listen":    listen,
	"running":   running,
}

type server struct {
	*mcp.ClientSession
	log string
}

var servers sync.Map // of *testscript.TestScript to server

func serverOf(ts *testscript.TestScript) server {
	s, ok := servers.Load(ts)
	if !ok {
		ts.Fatalf("mcp-start comes first")
	}
	return s.(server)
}

// mcp-start COMMAND...: starts a server, in place of any earlier one.
func mcpStart(ts *testscript.TestScript, _ bool, args []string) {
	if s, ok := servers.Load(ts); ok {
		ts.Check(s.(server).Close())
	}
	ts.Check(ts.Exec("env", "-0"))
	cmd := exec.Command("env", args...)
	cmd.Dir = ts.MkAbs(".")
	cmd.Env = strings.Split(strings.TrimSuffix(ts.ReadFile("stdout"), "\x00"), "\x00")
	log, err := os.Create(filepath.Join(ts.Getenv("TMPDIR"), "server.log"))
	ts.Check(err)
	defer log.Close()
	cmd.Stderr = log
	client := mcp.NewClient(&mcp.Implementation{Name: "testscript"}, nil)
	session, err := client.Connect(context.Background(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		ts.Fatalf("%v\n%s", err, ts.ReadFile(log.Name()))
	}
	servers.Store(ts, server{session, log.Name()})
	ts.Defer(func() { session.Close() })
	fmt.Fprint(ts.Stdout(), "")
}

// mcp-stop: ends the server. Its log is in stderr.
func mcpStop(ts *testscript.TestScript, _ bool, _ []string) {
	s := serverOf(ts)
	servers.Delete(ts)
	ts.Check(s.Close())
	fmt.Fprint(ts.Stderr(), ts.ReadFile(s.log))
}

// mcp-list: prints a line for each tool, with its name and then its definition as JSON. It waits for a
// list that is not provisional.
func mcpList(ts *testscript.TestScript, _ bool, _ []string) {
	isProvisional := func(tool *mcp.Tool) bool { return tool.Meta["cli2mcp/provisional"] != nil }
	list, err := serverOf(ts).ListTools(context.Background(), nil)
	for err == nil && slices.ContainsFunc(list.Tools, isProvisional) {
		time.Sleep(50 * time.Millisecond)
		list, err = serverOf(ts).ListTools(context.Background(), nil)
	}
	ts.Check(err)
	for _, tool := range list.Tools {
		fmt.Fprint(ts.Stdout(), tool.Name, " ")
		printJSON(ts, ts.Stdout(), tool)
	}
}

// [!] mcp-call TOOL JSON: puts the text in stdout and the structured result in stderr. With !,
// the result must be an error. Variables in JSON are expanded if they are written as @{NAME}.
func mcpCall(ts *testscript.TestScript, negated bool, args []string) {
	arguments := args[1]
	for {
		before, rest, found := strings.Cut(arguments, "@{")
		if !found {
			break
		}
		name, after, _ := strings.Cut(rest, "}")
		arguments = before + ts.Getenv(name) + after
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	result, err := serverOf(ts).CallTool(ctx, &mcp.CallToolParams{Name: args[0], Arguments: json.RawMessage(arguments)})
	ts.Check(err)
	text := result.Content[0].(*mcp.TextContent).Text
	fmt.Fprint(ts.Stdout(), text)
	printJSON(ts, ts.Stderr(), result.StructuredContent)
	if result.IsError != negated {
		ts.Fatalf("isError is %v: %s", result.IsError, text)
	}
}

func printJSON(ts *testscript.TestScript, to io.Writer, value any) {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	ts.Check(encoder.Encode(value))
}

// need PROGRAM...: skips the script where one is not installed. In CI that is a failure.
func need(ts *testscript.TestScript, _ bool, programs []string) {
	for _, program := range programs {
		if ts.Exec("sh", "-c", `command -v "$0"`, program) == nil {
			continue
		}
		if os.Getenv("CI") != "" {
			ts.Fatalf("%s is not installed", program)
		}
		ts.Value(testingKey{}).(testscript.T).Skip(program, "is not installed")
	}
}

type testingKey struct{}

// listen http|udp|unix|full VARIABLE [ADDRESS]: starts a loopback server and puts its address in
// VARIABLE, and any port in VARIABLE_PORT. The HTTP server echoes each request, and full is a Unix
// socket with no room for connections.
func listen(ts *testscript.TestScript, _ bool, args []string) {
	var address string
	switch args[0] {
	case "http":
		echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s %s probe=%s body=%s\n", r.Method, r.URL, r.Header.Get("X-Probe"), body)
		}))
		ts.Defer(echo.Close)
		address = echo.Listener.Addr().String()
	case "udp":
		conn, err := net.ListenPacket("udp", "127.0.0.1:0")
		ts.Check(err)
		ts.Defer(func() { conn.Close() })
		address = conn.LocalAddr().String()
	case "full":
		address = args[2]
		socket := must(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
		ts.Defer(func() { _ = unix.Close(socket) })
		ts.Check(errors.Join(unix.Bind(socket, &unix.SockaddrUnix{Name: address}), unix.Listen(socket, 0)))
	default:
		listener, err := net.Listen(args[0], args[2])
		ts.Check(err)
		ts.Defer(func() { listener.Close() })
		address = args[2]
	}
	ts.Setenv(args[1], address)
	_, port, _ := net.SplitHostPort(address)
	ts.Setenv(args[1]+"_PORT", port)
}

// [!] running MARK: whether a process has MARK as a whole argument.
func running(ts *testscript.TestScript, negated bool, args []string) {
	if found := isRunning(args[0]); found == negated {
		ts.Fatalf("running is %v for %s", found, args[0])
	}
}

func isRunning(mark string) bool {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if cmdline, _ := os.ReadFile(file); bytes.Contains(cmdline, []byte("\x00"+mark+"\x00")) {
			return true
		}
	}
	return false
}
