//go:build linux

package testscripts

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

// These tests run one at a time, since each may take hundreds of megabytes.

const memoryCap = 512_000_000

// capMemory does to a running server what ulimit -d would, and returns a check of its peak.
func capMemory(t *testing.T, cmd *exec.Cmd) (check func()) {
	must(0, unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))
	return func() {
		peak, err := (&wire.Client{Cmd: cmd}).Status("VmHWM")
		t.Logf("the server peaked at %d MiB", peak>>10)
		if err != nil || peak<<10 > memoryCap {
			t.Errorf("the server has died, or passed the cap: %v", err)
		}
	}
}

// cappedShell serves sh under the cap.
func cappedShell(t *testing.T, options ...string) (client *wire.Client, check func()) {
	client = must(wire.Start(command(t, machine{}, append(options, "sh")...)))
	must(client.Request("tools/list", "{}"))
	return client, capMemory(t, client.Cmd)
}

// sendAll writes lines while the test goes on. The channel is closed once the server has taken them, or died.
func sendAll(client *wire.Client, count int, line func(i int) string) <-chan struct{} {
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		for i := range count {
			_, _ = io.WriteString(client.In, line(i)+"\n")
		}
	}()
	return sent
}

func awaitClosed(t *testing.T, what string, done <-chan struct{}) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(time.Minute):
		t.Fatal("never happened:", what)
	}
}

// nextLine returns the next message, which may be a batch.
func nextLine(t *testing.T, client *wire.Client) string {
	t.Helper()
	_, err := client.Receive()
	if len(client.LastLine) == 0 {
		t.Fatal("the server has died:", err)
	}
	return string(client.LastLine)
}

// talkative is a task that has filled its text and its events once sleep runs.
func talkative(mark string) string { return "head -c 900000 /dev/zero; sleep " + mark }

func TestClientThatPollsWithoutReadingCanStillCancel(t *testing.T) {
	client, check := cappedShell(t, "--tasks", "--max-output", "200KB")
	defer check()
	taskMark := newMark()
	callMark := newMark()
	id := startTask(client, talkative(taskMark))
	call := must(client.Send("tools/call", shell("sleep "+callMark)))
	eventually(t, "both start", func() bool { return isRunning(taskMark) && isRunning(callMark) })
	const polls = 6000
	byID := `{"task_id":"` + id + `"}`
	last := []string{
		message(10, "ping", "{}"),
		fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, call),
		message(11, "tools/call", wire.CallParams("sh_cancel", byID)),
	}
	awaitClosed(t, "the server reads on", sendAll(client, polls+len(last), func(i int) string {
		if i >= polls {
			return last[i-polls]
		}
		return message(100+i, "tools/call", wire.CallParams([]string{"sh_status", "sh_wait"}[i%2], byID))
	}))
	eventually(t, "both end", func() bool { return !isRunning(taskMark) && !isRunning(callMark) })
	served := 0
	refused := 0
	for served < 20 || refused == 0 {
		line := nextLine(t, client)
		served += strings.Count(line, "text_truncated")
		refused += strings.Count(line, "2048 requests are waiting")
	}
}

func TestHTTPClientsThatStopReadingMakeWay(t *testing.T) {
	s := startHTTP(t, "--tasks", "--max-output", "512KB", "sh")
	mark := newMark()
	started := s.post(message(1, "tools/call", wire.CallParams("sh_run", `{"args":["-c","`+talkative(mark)+`"]}`)))
	defer capMemory(t, s.cmd)()
	byID := `{"task_id":"` + regexp.MustCompile(`[0-9a-f-]{36}`).FindString(started) + `"}`
	eventually(t, "the task starts", func() bool { return isRunning(mark) })
	poll := message(1, "tools/call", wire.CallParams("sh_wait", byID))
	for range 150 {
		headers := fmt.Sprintf("Content-Type: application/json\r\nContent-Length: %d", len(poll))
		must(io.WriteString(s.stall(t, "POST /mcp", "Authorization: Bearer "+s.token, headers), poll))
	}
	if got := s.post(message(1, "tools/call", wire.CallParams("sh_cancel", byID))); !strings.Contains(got, "true") {
		t.Error(got)
	}
	if got := s.post(poll); !strings.Contains(got, `\"status\": \"cancelled\"`) {
		t.Errorf("%.300s", got)
	}
}

// heavyMessages are within the limit of a request, and would decode to many times their size.
func heavyMessages() map[string]func(id int) string {
	const size = 15_000_000
	fill := func(element string) string { return strings.Repeat(element, size/len(element)) }
	call := func(tool, arguments string) func(int) string {
		return func(id int) string { return message(id, "tools/call", wire.CallParams(tool, arguments)) }
	}
	return map[string]func(int) string{
		"args":      call("sh", `{"args":[`+fill(`"a",`)+`"a"]}`),
		"task args": call("sh_run", `{"args":[`+fill(`"a",`)+`"a"]}`),
		"keys":      call("sh_status", `{`+fill(`"a":1,`)+`"a":1}`),
		"stdin":     call("sh", `{"args":["-c","sleep 1"],"stdin":"`+fill("x")+`"}`),
		"meta":      func(id int) string { return message(id, "ping", `{"_meta":{"a":[`+fill("{},")+`1]}}`) },
		"batch":     func(int) string { return "[" + fill("1,") + "1]" },
		"id":        func(int) string { return `{"jsonrpc":"2.0","method":"tools/list","id":[` + fill("{},") + `1]}` },
	}
}

func TestHeavyRequestsAreServedOrRefused(t *testing.T) {
	const requests = 8
	for name, heavy := range heavyMessages() {
		t.Run(name+" on stdio", func(t *testing.T) {
			client, check := cappedShell(t, "--tasks")
			defer check()
			sent := sendAll(client, requests, func(i int) string { return heavy(100 + i) })
			for range requests {
				if line := nextLine(t, client); len(line) > 2000 {
					t.Errorf("%.300s", line)
				}
			}
			<-sent
			large := `{"args":["-c","wc -c"],"stdin":"` + strings.Repeat("x", 15<<20) + `"}`
			if got := callTool(client, "sh", large).Text(); got != fmt.Sprintln(15<<20) {
				t.Error("the room did not come back:", got)
			}
		})
		t.Run(name+" over HTTP", func(t *testing.T) {
			s := startHTTP(t, "--tasks", "sh")
			s.post(message(1, "tools/list", "{}"))
			defer capMemory(t, s.cmd)()
			body := heavy(1)
			var posts sync.WaitGroup
			for range 3 * requests {
				posts.Go(func() {
					if got := s.post(body); !strings.Contains(got, `"jsonrpc"`) {
						t.Errorf("%.300s", got)
					}
				})
			}
			posts.Wait()
		})
	}
}

func TestQueuesOfLargeCallsAndTasksAreBounded(t *testing.T) {
	stdin := `{"args":["-c","sleep 300"],"stdin":"` + strings.Repeat("x", 15_000_000) + `"}`
	shortArgs := `{"args":["-c","sleep 300"` + strings.Repeat(`,"a"`, 50_000) + `]}`
	for name, c := range map[string]struct {
		arguments string
		each      int
	}{"stdin": {stdin, 16}, "short args": {shortArgs, 500}} {
		t.Run(name, func(t *testing.T) {
			client, check := cappedShell(t, "--tasks")
			defer check()
			for _, step := range []struct{ tool, refusal string }{{"sh_run", "queue (1024 tasks"}, {"sh", "busy"}} {
				for range c.each {
					must(client.Send("tools/call", wire.CallParams(step.tool, c.arguments)))
					if step.tool == "sh_run" {
						nextLine(t, client)
					}
				}
				ping := must(client.Send("ping", "{}"))
				answers := string(client.LastLine)
				for !strings.Contains(answers, fmt.Sprintf(`"id":%d,`, ping)) {
					answers += nextLine(t, client)
				}
				if !strings.Contains(answers, step.refusal) {
					t.Errorf("no call of %s was refused", step.tool)
				}
			}
		})
	}
}

func TestUnfinishedBatchesShareTheirRoom(t *testing.T) {
	client, check := cappedShell(t, "--tasks", "--max-output", "100KB")
	defer check()
	mark := newMark()
	id := startTask(client, talkative(mark))
	eventually(t, "the task starts", func() bool { return isRunning(mark) })
	const batches = 70
	sent := sendAll(client, batches+1, func(i int) string {
		call := func(n int, tool, rest string) string {
			return message(100*(i+1)+n, "tools/call", wire.CallParams(tool, `{"task_id":"`+id+`"`+rest+`}`))
		}
		if i == batches {
			return call(0, "sh_status", "")
		}
		messages := []string{call(0, "sh_wait", `,"from_seq":1000000,"timeout_ms":120000`)}
		for n := range 12 {
			messages = append(messages, call(n+1, "sh_status", ""))
		}
		return "[" + strings.Join(messages, ",") + "]"
	})
	answers := ""
	for !strings.Contains(answers, "text_truncated") {
		answers += nextLine(t, client)
	}
	<-sent
}

func TestFloodsInEverySlotFitUnderTheCap(t *testing.T) {
	for name, c := range map[string]struct {
		options []string
		calls   int
	}{
		"largest results": {[]string{"--max-output", "100MB"}, 32},
		"most tasks":      {[]string{"--tasks", "--detach-after", "1s"}, 100},
	} {
		t.Run(name, func(t *testing.T) {
			client, check := cappedShell(t, c.options...)
			defer check()
			dir := fmt.Sprint("/proc/", client.Cmd.Process.Pid)
			for range c.calls {
				must(client.Send("tools/call", shell("yes | head -c 6000000; yes | head -c 6000000 >&2; sleep 4")))
			}
			eventually(t, "the calls start", func() bool { return childrenOf(dir) != "" })
			eventually(t, "all that can run has ended", func() bool { return childrenOf(dir) == "" })
			for range c.calls {
				if line := nextLine(t, client); strings.Contains(line, `"isError"`) {
					t.Fatalf("%.300s", line)
				}
			}
		})
	}
}

func TestConnectionsWithTheMostHeadersFitUnderTheCap(t *testing.T) {
	s := startHTTP(t, "sh")
	s.post(message(1, "tools/list", "{}"))
	defer capMemory(t, s.cmd)()
	start := []string{"Authorization: Bearer " + s.token, "Content-Type: application/json", "Content-Length: 9"}
	for _, size := range []int{11_000, 60_000} {
		var headers strings.Builder
		for i := int64(0); headers.Len() < size; i++ {
			fmt.Fprintf(&headers, "%s:\n", strconv.FormatInt(i, 36))
		}
		for range 500 {
			connection := must(net.Dial("tcp", must(url.Parse(s.url)).Host))
			t.Cleanup(func() { connection.Close() })
			// The server may close it first.
			_, _ = fmt.Fprintf(connection, "POST /mcp HTTP/1.1\nHost: localhost\n%s\n%s\n", strings.Join(start, "\n"), &headers)
		}
	}
	s.transport = &http.Transport{}
	if got := s.post(shellRequest("echo served")); !strings.Contains(got, `"stdout":"served\n"`) {
		t.Error(got)
	}
	long := s.stall(t, "POST /mcp", "X-Long: "+strings.Repeat("x", 20_000))
	if status, err := bufio.NewReader(long).ReadString('\n'); !strings.Contains(status, " 431 ") {
		t.Error(status, err)
	}
}
