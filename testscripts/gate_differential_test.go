//go:build linux

package testscripts

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

var (
	gateSequences = flag.Int("gate.sequences", 40, "the number of random sequences in each run of the gate's tests")
	gateSeed      = flag.Int("gate.seed", 1, "the seed of the first of them")
)

// site is a folder with a project in it, for a server on some machine.
type site struct {
	*testing.T
	machine       machine
	root, project string
}

// onEachGate runs a test with and without namespaces, as this user and as an ordinary one.
func onEachGate(t *testing.T, test func(site)) {
	t.Parallel()
	for _, m := range machines() {
		if m.maxABI > 0 || m.noBroker {
			continue
		}
		t.Run(m.String(), func(t *testing.T) {
			t.Parallel()
			root := must(filepath.EvalSymlinks(t.TempDir()))
			t.Cleanup(func() { removeTree(root) })
			s := site{t, m, root, filepath.Join(root, "project")}
			fatalIf(os.Mkdir(s.project, 0o755))
			test(s)
		})
	}
}

// write makes a file and its folders. The name starts at the project.
func (s site) write(name, content string) {
	path := filepath.Join(s.project, name)
	fatalIf(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
}

// handOver gives all the test's folders to the machine's user.
func (s site) handOver() {
	if s.machine.ordinaryUser {
		fatalIf(filepath.WalkDir(filepath.Dir(s.root), func(path string, _ fs.DirEntry, _ error) error {
			return os.Lchown(path, ordinaryID, ordinaryID)
		}))
	}
}

// serve starts a server whose calls run in the project.
func (s site) serve(args ...string) (*wire.Client, *bytes.Buffer) {
	cmd := command(s.T, s.machine, append([]string{"--cwd", s.project, "--timeout", "600000"}, args...)...)
	log := &bytes.Buffer{}
	cmd.Stderr = log
	s.handOver()
	client, err := wire.Start(cmd)
	if err != nil {
		_ = cmd.Wait()
		s.Fatal(err, log)
	}
	return client, log
}

// attempt has a served `attempt` do something, which must succeed.
func (s site) attempt(client *wire.Client, action, target string) {
	s.Helper()
	arguments := fmt.Sprintf(`{"args":[%q,%q]}`, action, target)
	result := must(client.Request("tools/call", wire.CallParams("attempt", arguments)))
	if result.IsError {
		s.Fatalf("%s: %.3000s", action, result.Text())
	}
}

func attemptProgram() string { return must(exec.LookPath("attempt")) }

// plant gives each sequence of a new batch its first tree.
func (s site) plant() batch {
	b := batch{s.project, filepath.Join(s.root, "transcripts"), *gateSeed, *gateSequences}
	fatalIf(os.MkdirAll(b.Transcripts, 0o755))
	for seed := b.First; seed < b.First+b.Count; seed++ {
		removeTree(b.folder(seed))
		top := b.folder(seed) + "/top/"
		fatalIf(os.MkdirAll(top+"a/a", 0o755), os.WriteFile(top+"a/b", []byte("inner"), 0o755))
		fatalIf(os.WriteFile(top+"b", []byte("outer"), 0o644), os.Link(top+"b", top+"a/c"), os.Symlink("a", top+"c"))
		_ = unix.Setxattr(top+"b", "user.a", []byte("first"), 0) // some file systems have none
	}
	s.handOver()
	return b
}

func (b batch) String() string { return string(must(json.Marshal(b))) }

func (b batch) trees() (all [][]string) {
	for seed := b.First; seed < b.First+b.Count; seed++ {
		all = append(all, describeTree(b.folder(seed)))
	}
	return all
}

func (b batch) transcript(seed int) []string {
	return strings.Split(string(must(os.ReadFile(filepath.Join(b.Transcripts, strconv.Itoa(seed))))), "\n")
}

// outcomes returns each sequence's transcript, followed by the tree that it left.
func (b batch) outcomes() [][]string {
	all := b.trees()
	for i := range all {
		all[i] = append(b.transcript(b.First+i), all[i]...)
	}
	return all
}

func (s site) runOutside(b batch) {
	cmd := exec.Command(attemptProgram(), "sequences", b.String())
	if s.machine.ordinaryUser {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: ordinaryID, Gid: ordinaryID}}
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%v\n%s", err, output)
	}
}

func (s site) compare(what string, want, got [][]string) {
	s.Helper()
	for i := range want {
		if difference := firstDifference(want[i], got[i], stepsInSequence); difference != "" {
			s.Errorf("%s, with -gate.seed=%d:\n%s", what, *gateSeed+i, difference)
		}
	}
}

func TestGateGivesTheSameResultsAsOutside(t *testing.T) {
	onEachGate(t, func(s site) {
		b := s.plant()
		s.runOutside(b)
		outside := b.outcomes()
		throughGate := func() [][]string {
			removeTree(b.Transcripts)
			s.plant()
			client, _ := s.serve("--sandbox", "rw:"+s.project, "--sandbox", "raw:"+b.Transcripts, attemptProgram())
			s.attempt(client, "sequences", b.String())
			return b.outcomes()
		}
		s.compare("through the gate", outside, throughGate())
		s.write(".env", "KEY=canary") // now the keeper serves opens for reading too
		s.compare("beside a secret", outside, throughGate())
	})
}
