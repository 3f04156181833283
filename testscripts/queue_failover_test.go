//go:build linux

package testscripts

import (
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cli2mcp/cli2mcp/testscripts/natsd"
	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

var failoverTasks = flag.Int("failover-tasks", 240, "how many tasks TestNoTaskIsLostOrRunTwice starts")

const nginxConfig = `daemon off; master_process off; pid pid; events {}
http {
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	upstream replicas { %s }
	server { listen %s; location / { proxy_pass http://replicas; proxy_set_header Host $host; } }
}`

func addressOf(s *httpServer) string {
	return strings.TrimSuffix(strings.TrimPrefix(s.url, "http://"), "/mcp")
}

// startNginx gives each request to the next replica.
func startNginx(t *testing.T, replicas []*httpServer) *httpServer {
	var upstreams string
	for _, replica := range replicas {
		upstreams += "server " + addressOf(replica) + " max_fails=0;"
	}
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	free.Close()
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "conf"), fmt.Appendf(nil, nginxConfig, upstreams, free.Addr()), 0o600))
	cmd := exec.CommandContext(t.Context(), natsd.Program("nginx"), "-p", dir, "-c", "conf", "-e", "log")
	must(0, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	front := &httpServer{url: "http://" + free.Addr().String() + "/mcp", token: "shared", transport: &http.Transport{}}
	eventually(t, "nginx serves", func() bool { return strings.HasPrefix(front.post(shellRequest("true")), "200") })
	return front
}

// toolText returns "" if no replica answered.
func (s *httpServer) toolText(name, arguments string) string {
	_, body, _ := strings.Cut(s.post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":`+
		wire.CallParams(name, arguments)+"}"), "{")
	var message wire.Message
	_ = json.Unmarshal([]byte("{"+body), &message)
	return message.Result.Text()
}

func TestNoTaskIsLostOrRunTwice(t *testing.T) {
	t.Parallel()
	const slots = 4
	nats := startNATS(t)
	dir := t.TempDir()
	token := filepath.Join(t.TempDir(), "token")
	must(0, os.WriteFile(token, []byte("shared"), 0o600))
	start := func(address string) *httpServer {
		return startHTTP(t, "--http", address, "--token-file", token, "--queue", nats.URL(), "--tasks",
			"--max-tasks", strconv.Itoa(slots), "--cwd", dir, "--no-discovery", "sh")
	}
	replicas := []*httpServer{start("127.0.0.1:0"), start("127.0.0.1:0"), start("127.0.0.1:0")}
	front := startNginx(t, replicas)
	lines := func() []string {
		content, _ := os.ReadFile(filepath.Join(dir, "lines")) // there is none at first
		return strings.Fields(string(content))
	}

	// A client asks again only when it was told that nothing was run.
	ids := make([]string, *failoverTasks)
	var clients sync.WaitGroup
	defer clients.Wait()
	for first := range 4 {
		clients.Go(func() {
			for n := first; n < len(ids) && !t.Failed(); time.Sleep(20 * time.Millisecond) {
				text := front.toolText("sh_run", fmt.Sprintf(`{"args":["-c","echo %d >> lines; sleep 0.1"]}`, n))
				if match := regexp.MustCompile(taskIDPattern).FindStringSubmatch(text); match != nil {
					ids[n] = match[1]
				}
				if !strings.HasPrefix(text, "Nothing was run") {
					n += 4
				}
			}
		})
	}
	faults := []string{"replica", "nats", "replica", "nats", "replica"}
	for i, fault := range faults {
		eventually(t, "the tasks go on", func() bool { return len(lines()) > len(ids)*(i+1)/(len(faults)+3) })
		if fault == "nats" {
			nats.Kill()
			must(0, nats.Start())
			continue
		}
		victim := replicas[i/2]
		must(0, victim.cmd.Process.Kill())
		_ = victim.cmd.Wait()
		start(addressOf(victim))
	}
	clients.Wait()

	done, lost := awaitAll(t, front, ids)
	written := map[string]int{}
	for _, line := range lines() {
		written[line]++
		if written[line] > 1 {
			t.Error("this line was written twice:", line)
		}
	}
	for _, n := range done {
		if written[strconv.Itoa(n)] == 0 {
			t.Errorf("task %d is done, and wrote nothing", n)
		}
	}
	if lost == 0 || lost > 3*slots || len(done) < len(ids)*3/4 {
		t.Error("the faults should cost the tasks that were running, and no others")
	}
	listed := listAll(front)
	for _, id := range ids {
		if id != "" && strings.Count(listed, id+`",`) != 1 {
			t.Error("not listed once:", id)
		}
	}
	t.Logf("%d tasks: %d done, %d lost with their replica, %d without an answer; %d lines",
		len(ids), len(done), lost, len(ids)-len(done)-lost, len(written))
}

func awaitAll(t *testing.T, front *httpServer, ids []string) (done []int, lost int) {
	for n, id := range ids {
		if id == "" {
			continue
		}
		var text string
		eventually(t, "this task ends: "+id, func() bool {
			text = front.toolText("sh_wait", with(byID(id), `"from_seq":1000000000`))
			return strings.Contains(text, `"ended_at"`)
		})
		switch {
		case strings.Contains(text, `"status": "done"`):
			done = append(done, n)
		case strings.Contains(text, `"status": "error"`) && strings.Contains(text, "died"):
			lost++
		default:
			t.Error(text)
		}
	}
	return done, lost
}

func listAll(front *httpServer) (pages string) {
	for cursor := ""; ; {
		text := front.toolText("sh_list", `{"cursor":"`+cursor+`"}`)
		var page struct{ Next string }
		must(0, json.Unmarshal([]byte(text), &page))
		pages += text
		cursor = page.Next
		if cursor == "" {
			return pages
		}
	}
}
