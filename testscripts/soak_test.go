//go:build linux

package testscripts

import (
	"bytes"
	"encoding/pem"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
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
	// undoable holds the ids of writes that are still to be undone.
	undoable []string
	host     string
}

// maxJournalNames is above what the journal's limit on calls comes to.
const maxJournalNames = 5000

// The secret that the soak's host asks for.
const soakSecret = "soak-4f1c9a7e52"

var undoID = regexp.MustCompile(`"undoId":"(\w+)"`)

// write makes a file, which a later call undoes.
func (s *soak) write(word string) {
	s.expect(wire.CallParams("touch", `{"args":["`+word+`"]}`), func(r wire.Result) bool {
		id := undoID.FindSubmatch(s.client.LastLine)
		if id != nil {
			s.undoable = append(s.undoable, string(id[1]))
		}
		return id != nil && !r.IsError
	})
}

func (s *soak) undo() {
	s.expect(wire.CallParams("touch_undo", `{"id":"`+s.undoable[0]+`"}`), func(r wire.Result) bool { return !r.IsError })
	s.undoable = s.undoable[1:]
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
	case kind < 100 && len(s.undoable) > 0:
		s.undo()
	case kind < 92:
		s.write(strconv.FormatUint(s.random.Uint64(), 36))
	case kind < 112:
		line := "sh -c 'echo " + word + "' 2>&1 | sh -c cat && sh -c 'echo $0' /usr/bin/tru*"
		s.expect(wire.CallParams("run", fmt.Sprintf(`{"command":%q}`, line)), says(word+"\n/usr/bin/true\n"))
	case kind < 118:
		request := `{"args":["-sS","-H","Authorization: Bearer cli2mcp-secret-TOKEN","` + s.host + `"]}`
		s.expect(wire.CallParams("curl", request), says("welcome, Bearer cli2mcp-secret-TOKEN"))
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
	for len(s.pending)+s.malformed+len(s.undoable) > 0 {
		if len(s.undoable) > 0 {
			s.undo()
		}
		s.receive()
	}
}

// startSoakHost repeats the login that it was sent, if that is right.
func startSoakHost(t *testing.T) (host *httptest.Server, rootFile string) {
	host = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if login := r.Header.Get("Authorization"); login == "Bearer "+soakSecret {
			fmt.Fprint(w, "welcome, ", login)
		}
	}))
	t.Cleanup(host.Close)
	rootFile = filepath.Join(t.TempDir(), "root.pem")
	root := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: host.Certificate().Raw})
	must(0, os.WriteFile(rootFile, root, 0o600))
	return host, rootFile
}

func countUnder(dir string) (names int, size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, _ error) error {
		if entry == nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			names++
			size += info.Size()
		}
		return nil
	})
	return names, size
}

func TestSoak(t *testing.T) {
	onEachLauncher(t, func(t *testing.T, m machine) {
		config := filepath.Join(t.TempDir(), "soak.yaml")
		host, rootFile := startSoakHost(t)
		work := t.TempDir()
		state := t.TempDir()
		servers := fmt.Sprintf("servers: [{command: sh, tasks: true}, {name: quick, command: sleep, timeout: 30}, "+
			"{command: touch, cwd: %q, undo: true}, {command: curl, no_discovery: true, secret: 'TOKEN@%s'}]",
			work, host.Listener.Addr())
		must(0, os.WriteFile(config, []byte(servers), 0o600))
		cmd := command(t, m, "--config", config)
		temp := strings.TrimPrefix(cmd.Env[len(cmd.Env)-1], "TMPDIR=")
		cmd.Env = append(cmd.Env, "TOKEN="+soakSecret, "SSL_CERT_FILE="+rootFile, "XDG_STATE_HOME="+state)
		cmd.Env = append(cmd.Env, "GOGC=50") // so that memory shows what is held, and little garbage
		var log bytes.Buffer
		cmd.Stderr = &log
		s := &soak{
			T:         t,
			client:    must(wire.Start(cmd)),
			random:    rand.New(rand.NewPCG(1, 2)),
			pending:   map[string]func(wire.Result) bool{},
			cancelled: map[string]bool{},
			host:      host.URL,
		}
		proc := "/proc/" + strconv.Itoa(cmd.Process.Pid)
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
			names, size := countUnder(state)
			t.Logf("the journal has %d names and %d bytes", names, size)
			if left := must(os.ReadDir(work)); len(left) > 0 || names > maxJournalNames {
				t.Errorf("%d files were not undone, and the journal has %d names", len(left), names)
			}
			if memory > 80<<10 {
				t.Errorf("the server holds %d KiB", memory)
			}
		}
		ourGoroutine := regexp.MustCompile(`(?m)^goroutine [1-9].*\n(.+\n)*?.*cli2mcp/`)
		goroutines := len(ourGoroutine.FindAllString(goroutinesAtRest(t, cmd, &log), -1))
		t.Logf("%d goroutines of ours", goroutines)
		if goroutines == 0 || goroutines > 14 {
			t.Error(log.String())
		}
	})
}
