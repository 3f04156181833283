//go:build linux

package undo

import (
	"context"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

func TestMain(m *testing.M) {
	ReplayIfAsked()
	os.Exit(m.Run())
}

// project is a folder that a shell may write through the real gate.
type project struct {
	*testing.T
	dir   string
	box   *box.Box
	entry *Entry
}

func newProject(t *testing.T) *project {
	p := &project{T: t, dir: t.TempDir()}
	t.Cleanup(func() { p.outside("chmod -R u+rwx .") })
	p.outside(furnished)
	var err error
	p.box, err = box.New(box.Config{Program: "sh", Dir: p.dir})
	p.must(err)
	p.entry, err = ForEntry(t.TempDir(), "sh", p.box)
	p.must(err)
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) outside(script string) {
	p.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = p.dir
	if output, err := command.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v: %s", script, err, output)
	}
}

func (p *project) begin() *Journal { return p.entry.Begin([]string{"sh"}, p.box.Policy, "") }

func (p *project) runIn(journal *Journal, script string) {
	p.Helper()
	witness := &changes.Tracker{Next: journal}
	output, err := os.CreateTemp(p.TempDir(), "")
	p.must(err)
	defer output.Close()
	process, err := p.box.Start(sandbox.Command{
		Args: []string{"-c", script}, Stdout: output, Stderr: output, Witness: witness,
	})
	p.must(err)
	exit, err := process.Wait(context.Background(), time.Second)
	if err != nil || exit.Code != 0 {
		text, _ := os.ReadFile(output.Name())
		p.Fatalf("%+v, %v: %s", exit, err, text)
	}
}

func (p *project) call(script string) Kept {
	p.Helper()
	journal := p.begin()
	p.runIn(journal, script)
	return journal.End(nil)
}

func (p *project) undoAsAgent(id string) error {
	_, err := p.entry.Undo(id)
	return err
}

func (p *project) undoAsPerson(id string) error {
	claim, err := p.entry.store.Claim(id, "")
	if err != nil {
		return err
	}
	defer claim.Close()
	return claim.Restore()
}

// snapshot describes every name: its mode, time, content and first hard link.
func (p *project) snapshot() string {
	var lines []string
	firstNames := map[uint64]string{}
	var describe func(path string)
	describe = func(path string) {
		info, err := os.Lstat(path)
		p.must(err)
		name := changes.Relative(path, p.dir)
		inode := info.Sys().(*syscall.Stat_t).Ino
		if firstNames[inode] == "" {
			firstNames[inode] = name
		}
		content, _ := os.Readlink(path)
		if info.Mode().Type() != fs.ModeSymlink {
			p.must(os.Chmod(path, info.Mode()|0o500))
			defer func() { p.must(os.Chmod(path, info.Mode())) }()
		}
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(path)
			p.must(err)
			content = fmt.Sprint(crc32.ChecksumIEEE(data))
		}
		lines = append(lines, fmt.Sprintf("%q %v %d %q =%q",
			name, info.Mode(), info.ModTime().UnixNano(), content, firstNames[inode]))
		if info.IsDir() {
			entries, err := os.ReadDir(path)
			p.must(err)
			for _, entry := range entries {
				describe(filepath.Join(path, entry.Name()))
			}
		}
	}
	describe(p.dir)
	return strings.Join(lines, "\n")
}

func (p *project) expect(want string) {
	p.Helper()
	if got := p.snapshot(); got != want {
		p.Fatalf("%s", diff.Diff("wanted", []byte(want), "found", []byte(got)))
	}
}

func (p *project) expectRefusal(id, cause string) {
	p.Helper()
	before := p.snapshot()
	if err := p.undoAsAgent(id); err == nil || !strings.Contains(err.Error(), cause) {
		p.Fatalf("got %v, want a refusal with %q", err, cause)
	}
	p.expect(before)
}

const furnished = `mkdir -p d/e empty; echo a >a; echo b >b; echo f >d/f; echo g >d/e/g; seq 40000 >long
	ln a d/twin; ln -s d/f link; mkfifo pipe; chmod 750 d/e; chmod 444 b`
