//go:build linux

package testscripts

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/testscripts/wire"
)

func init() {
	fileActions["write-and-run"] = writeAndRun
	fileActions["fchmod-unnamed"] = fchmodUnnamed
	fileActions["write-undumpable"] = writeUndumpable
	fileActions["make-together"] = makeTogether
	fileActions["futimens"] = onFile(unix.O_RDONLY, func(fd int) error {
		return failure(unix.Syscall6(unix.SYS_UTIMENSAT, uintptr(fd), 0, 0, 0, 0, 0))
	})
}

// writeAndRun makes a program in each of the ways that tools do, and runs it at once.
func writeAndRun(path string) error {
	program := must(os.ReadFile("/bin/true"))
	ways := []func() error{
		func() error { return errors.Join(os.RemoveAll(path), os.WriteFile(path, program, 0o755)) },
		func() error { return os.WriteFile(path, program, 0) },
		func() error {
			return errors.Join(os.Remove(path), os.WriteFile(path, program, 0o644), os.Chmod(path, 0o755))
		},
	}
	for i := range 60 {
		if err := errors.Join(ways[i%len(ways)](), exec.Command(path).Run()); err != nil {
			return err
		}
	}
	return nil
}

func fchmodUnnamed(string) error {
	var pipe [2]int
	fatalIf(unix.Pipe(pipe[:]))
	sockets := must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0))
	for _, fd := range []int{pipe[0], sockets[0], must(unix.MemfdCreate("m", 0))} {
		var info unix.Stat_t
		if err := errors.Join(unix.Fchmod(fd, 0o640), unix.Fstat(fd, &info)); err != nil {
			return err
		}
		if info.Mode&0o777 != 0o640 {
			return fmt.Errorf("the mode is %#o", info.Mode)
		}
	}
	return nil
}

func writeUndumpable(path string) error {
	fatalIf(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
	return errors.Join(os.WriteFile(path, []byte("written"), 0o644), os.Chmod(path, 0o600), errorOf(os.ReadFile(path)))
}

// makeTogether has threads write into folders that another may be making just then, as parallel installers do.
func makeTogether(root string) error {
	failures := make([]error, 4)
	var threads sync.WaitGroup
	for thread := range failures {
		threads.Go(func() {
			for i := 0; i < 300 && failures[thread] == nil; i++ {
				folder := filepath.Join(root, strconv.Itoa(i))
				failures[thread] = makeIn(folder, strconv.Itoa(thread))
			}
		})
	}
	threads.Wait()
	return errors.Join(failures...)
}

func makeIn(folder, name string) error {
	err := os.WriteFile(filepath.Join(folder, name), nil, 0o644)
	if errors.Is(err, unix.ENOENT) {
		return errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(filepath.Join(folder, name), nil, 0o644))
	}
	return err
}

// withAndWithoutSecret runs a test twice: beside a secret, the keeper serves opens for reading too.
func (s site) withAndWithoutSecret(test func()) {
	test()
	s.write(".env", "KEY=canary")
	test()
}

func TestGateServesUnusualCalls(t *testing.T) {
	onEachGate(t, func(s site) {
		client, _ := s.serve("--sandbox", "rw:"+s.project, attemptProgram())
		s.withAndWithoutSecret(func() {
			for _, action := range []string{"write-and-run", "fchmod-unnamed", "write-undumpable", "make-together"} {
				path := filepath.Join(s.project, action)
				s.attempt(client, action, path)
				removeTree(path)
			}
		})
	})
}

// Read-only mounts guard some changes through a descriptor, so the keeper's must lie on the call's own mounts.
func TestGateHandsOutNoWritableMount(t *testing.T) {
	onEachGate(t, func(s site) {
		s.write("file", canary)
		s.write("../outside/file", canary)
		client, _ := s.serve("--sandbox", "rw:"+s.project, "--sandbox", "ro:"+s.root+"/outside", attemptProgram())
		s.withAndWithoutSecret(func() {
			s.attempt(client, "futimens", "file")
			s.attempt(client, "read", "../outside/file")
			outside := wire.CallParams("attempt", `{"args":["futimens","../outside/file"]}`)
			if result := must(client.Request("tools/call", outside)); !strings.Contains(result.Text(), "refused") {
				s.Errorf("the times of a read-only file were set: %s", result.Text())
			}
		})
	})
}

func TestGateOpensFIFOsAndStreams(t *testing.T) {
	scripts := map[string]string{
		"the reader is first":  `mkfifo f; cat f & sleep 0.1; : >between; echo word >f; wait; rm f`,
		"the writer is first":  `mkfifo f; echo word >f & sleep 0.1; : >between; cat f; wait; rm f`,
		"both ends at once":    `mkfifo f; exec 3<>f; echo word >&3; head -n 1 <&3; rm f`,
		"in TMPDIR":            `cd "$TMPDIR"; mkfifo f; cat f & echo word >f; wait`,
		"a waiter is killed":   `mkfifo f; echo lost >f & sleep 0.1; kill -9 $!; wait; rm f; echo word`,
		"stdout":               `echo word >/dev/stdout`,
		"stderr":               `(echo word >>/dev/stderr) 2>&1`,
		"stdin":                `echo word | cat /dev/stdin`,
		"a pipe by its number": `echo word | tee /dev/fd/3 3>&1 >/dev/null | cat`,
		"stdout is a file":     `(echo word >/dev/stdout) >file; cat file`,
	}
	onEachGate(t, func(s site) {
		client, _ := s.serve("--sandbox", "rw:"+s.project, "sh")
		s.withAndWithoutSecret(func() {
			for name, script := range scripts {
				if result := must(client.Request("tools/call", shell(script))); result.Text() != "word\n" {
					s.Errorf("%s: %q", name, result.Text())
				}
			}
		})
	})
}

// threadsIn counts a process's threads that wait in a system call.
func threadsIn(proc string, call int) (count int) {
	for _, file := range must(filepath.Glob(proc + "/task/*/syscall")) {
		if state, _ := os.ReadFile(file); strings.HasPrefix(string(state), strconv.Itoa(call)+" ") {
			count++
		}
	}
	return count
}

// killWhileWaiting cancels a call once the server is opening both ends of some FIFOs for it.
func (s site) killWhileWaiting(client *wire.Client, proc string) {
	const script = `rm -f in out; mkfifo in out; : <in & : >out & : >out & wait`
	id := must(client.Send("tools/call", shell(script)))
	eventually(s.T, "the opens wait", func() bool { return threadsIn(proc, unix.SYS_OPENAT) >= 3 })
	fatalIf(client.Notify("notifications/cancelled", fmt.Sprintf(`{"requestId":%d}`, id)))
	eventually(s.T, "the opens are given up", func() bool {
		return childrenOf(proc) == "" && threadsIn(proc, unix.SYS_OPENAT) == 0
	})
}

func TestGateLeaksNothing(t *testing.T) {
	const work = `mkdir -p d/e gone; echo 1 >d/f; chmod 600 d/f; ln d/f d/g; ln -s f d/l
cat d/l d/../d/l /dev/stdin </dev/null
mv d/g d/e; mkfifo d/p; echo >d/p & (cd gone; rmdir ../gone; ls . ..; : >x) >/dev/null 2>&1
(: >.mcp.json; : >../outside; cat .env) 2>/dev/null; exec 3>d/.git; rm -r d; echo end`
	onEachGate(t, func(s site) {
		s.write(".env", "KEY=canary")
		client, log := s.serve("--sandbox", "rw:"+s.project, "sh")
		proc := "/proc/" + strconv.Itoa(client.Cmd.Process.Pid)
		descriptors := func() int { return len(must(os.ReadDir(proc + "/fd"))) }
		must(client.Request("tools/call", shell("true")))
		before := descriptors()
		const calls = 30
		for range calls {
			result := must(client.Request("tools/call", shell(work)))
			if result.StructuredContent.Stdout != "1\n1\nend\n" {
				s.Fatalf("%s", client.LastLine)
			}
			s.killWhileWaiting(client, proc)
		}
		eventually(s.T, "the descriptors are closed", func() bool { return descriptors() <= before })
		// Go keeps idle threads for later, as many as were ever busy at once.
		if threads := must(client.Status("Threads")); threads >= calls+runtime.NumCPU() {
			s.Errorf("%d threads are left", threads)
		}
		dump := goroutinesAtRest(s.T, client.Cmd, log)
		if !strings.Contains(dump, "ServeStdio") || strings.Contains(dump, "cli2mcp/sandbox") {
			s.Error(dump)
		}
	})
}
