//go:build linux

package testscripts

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

var soakCalls = flag.Int("soak", 2000, "the number of mixed calls in the soak test")

// soak keeps sixteen mixed requests in flight, and checks every answer.
type soak struct {
	*testing.T
	client  *wire.Client
	random  *rand.Rand
	pending map[string]func(wire.Result) bool
	// cancelled holds requests that may have been answered before their cancellation arrived.
	cancelled map[string]bool
	malformed int
}

func (s *soak) expect(params string, check func(wire.Result) bool) {
	s.pending[strconv.Itoa(must(s.client.Send("tools/call", params)))] = check
}

func (s *soak) send(n int) {
	word := strconv.Itoa(n)
	says := func(want string) func(wire.Result) bool { return func(r wire.Result) bool { return r.Text() == want } }
	switch kind := s.random.IntN(200); {
	case kind == 0:
		s.expect(wire.CallParams("quick", `{"args":["300"]}`), func(r wire.Result) bool {
			return r.StructuredContent.TimedOut
		})
	case kind < 3:
		s.expect(shell("head -c 3000000 /dev/zero | tr '\\0' x; echo "+word), func(r wire.Result) bool {
			return r.StructuredContent.TruncatedStdout && strings.HasSuffix(r.StructuredContent.Stdout, "x"+word+"\n")
		})
	case kind < 10:
		id := strconv.Itoa(must(s.client.Send("tools/call", shell("setsid sleep 300 & wait"))))
		must(0, s.client.Notify("notifications/cancelled", `{"requestId":`+id+`}`))
		s.cancelled[id] = true
	case kind < 16:
		must(fmt.Fprintln(s.client.In, `{"jsonrpc":"2.0","id":`))
		s.malformed++
	case kind < 24:
		s.expect(wire.CallParams("sh", `{"nosuch":1}`), func(r wire.Result) bool {
			return strings.Contains(r.Text(), "unknown key")
		})
	case kind < 32:
		s.expect(wire.CallParams("sh_run", `{"args":["-c","echo `+word+`"]}`), func(r wire.Result) bool {
			return strings.Contains(r.Text(), "task_id")
		})
	case kind < 60:
		s.expect(wire.CallParams("sh", `{"args":["-c","cat >$TMPDIR/f; cat $TMPDIR/f"],"stdin":"`+word+`"}`), says(word))
	case kind < 80:
		s.expect(shell("echo "+word+" >&2; exit 3"), says("Command failed (exit 3): "+word))
	default:
		s.expect(shell("echo "+word), says(word+"\n"))
	}
}

func (s *soak) receive() {
	message := must(s.client.Receive())
	id := string(message.ID)
	check := s.pending[id]
	if id == "null" && s.malformed > 0 {
		s.malformed--
	} else if !s.cancelled[id] && (check == nil || !check(message.Result)) {
		s.Fatalf("%.400s", s.client.LastLine)
	}
	delete(s.pending, id)
}

func (s *soak) run(calls int) {
	for n := range calls {
		for s.send(n); len(s.pending)+s.malformed >= 16; {
			s.receive()
		}
	}
	for len(s.pending)+s.malformed > 0 {
		s.receive()
	}
}

func TestSoak(t *testing.T) {
	onEachLauncher(t, func(t *testing.T, m machine) {
		config := filepath.Join(t.TempDir(), "soak.yaml")
		const servers = "servers: [{command: sh, tasks: true}, {name: quick, command: sleep, timeout: 30}]"
		must(0, os.WriteFile(config, []byte(servers), 0o600))
		cmd := command(t, m, "--config", config)
		var log bytes.Buffer
		cmd.Stderr = &log
		s := &soak{
			T:         t,
			client:    must(wire.Start(cmd)),
			random:    rand.New(rand.NewPCG(1, 2)),
			pending:   map[string]func(wire.Result) bool{},
			cancelled: map[string]bool{},
		}
		proc := "/proc/" + strconv.Itoa(cmd.Process.Pid)
		temp := strings.TrimPrefix(cmd.Env[len(cmd.Env)-1], "TMPDIR=")
		for quarter := 1; quarter <= 4; quarter++ {
			s.run(*soakCalls / 4)
			var descriptors int
			eventually(t, "processes, folders and descriptors are gone", func() bool {
				descriptors = 0
				for _, link := range must(filepath.Glob(proc + "/fd/*")) {
					if target, _ := os.Readlink(link); !strings.Contains(target, "cli2mcp-output-") { // the spool has its own bound
						descriptors++
					}
				}
				return childrenOf(proc) == "" && len(must(os.ReadDir(temp))) == 0 && descriptors <= 10
			})
			memory := must(s.client.Status("VmRSS"))
			t.Logf("after %d calls: %d KiB, %d descriptors, %d threads", *soakCalls/4*quarter, memory, descriptors,
				must(s.client.Status("Threads")))
			if memory > 80<<10 {
				t.Errorf("the server holds %d KiB", memory)
			}
		}
		ourGoroutine := regexp.MustCompile(`(?m)^goroutine [1-9].*\n(.+\n)*?.*cli2mcp/`)
		goroutines := len(ourGoroutine.FindAllString(goroutinesAtRest(t, cmd, &log), -1))
		t.Logf("%d goroutines of ours", goroutines)
		if goroutines == 0 || goroutines > 8 {
			t.Error(log.String())
		}
	})
}
