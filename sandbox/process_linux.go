//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"context"
	"errors"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/sysprog"
)

// process is the server's handle on a supervisor. Every process of the call descends from it.
type process struct {
	program       sysprog.Program
	pid           int
	doorbell      *os.File
	lifeline      *os.File
	ownsNamespace bool
	privateDir    string
	rulesetDone   atomic.Uint32

	// The supervisor writes these through the shared memory.
	status       syscall.WaitStatus
	commandEnded *sysprog.Step
	finished     *sysprog.Step
}

func (p *process) Wait(ctx context.Context, grace time.Duration) (Exit, error) {
	defer p.cleanUp()
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = p.doorbell.SetReadDeadline(time.Now())
		close(interrupted)
	})
	rang, err := p.doorbell.Read(make([]byte, 1))
	if !stop() {
		<-interrupted
	}
	stopped := errors.Is(err, os.ErrDeadlineExceeded)
	if rang > 0 || stopped {
		p.terminate(grace)
	}
	if p.finished != nil && p.finished.Ran() {
		go p.reap() // only the namespaces are left to take down, and the caller need not wait for that
	} else {
		p.reap()
	}
	if err := p.program.Err(); err != nil {
		return Exit{}, err
	}
	if p.commandEnded != nil && !p.commandEnded.Ran() {
		return exitOf(syscall.WaitStatus(unix.SIGKILL), stopped), nil
	}
	return exitOf(p.status, stopped), nil
}

func (p *process) reap() {
	for {
		if _, err := unix.Wait4(p.pid, nil, 0, nil); !errors.Is(err, unix.EINTR) {
			break
		}
	}
	runtime.KeepAlive(p) // the supervisor reads its steps from this memory until it is gone
}

func (p *process) cleanUp() {
	_ = p.doorbell.Close()
	_ = p.lifeline.Close()
	if p.privateDir != "" {
		removePrivate(p.privateDir)
	}
}

func (p *process) terminate(grace time.Duration) {
	p.signalDescendants(unix.SIGTERM, unix.SIGCONT)
	if p.endsWithin(grace) {
		return
	}
	if p.ownsNamespace {
		_ = unix.Kill(p.pid, unix.SIGKILL) // the kernel ends the whole namespace with its first process
		return
	}
	// Rounds, because a process may fork between being listed and being killed.
	for gone := false; !gone; gone = p.endsWithin(10 * time.Millisecond) {
		if p.signalDescendants(unix.SIGKILL) == 0 {
			_ = unix.Kill(p.pid, unix.SIGCONT) // where signals are not scoped, the call may have stopped it
		}
	}
}

func (p *process) endsWithin(wait time.Duration) bool {
	_ = p.doorbell.SetReadDeadline(time.Now().Add(wait))
	for {
		if _, err := p.doorbell.Read(make([]byte, 1)); err != nil {
			return !errors.Is(err, os.ErrDeadlineExceeded)
		}
	}
}

// signalDescendants returns how many processes it found.
func (p *process) signalDescendants(signals ...syscall.Signal) int {
	children := map[int][]identity{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if id, parent, ok := identify(pid); ok {
				children[parent] = append(children[parent], id)
			}
		}
	}
	found := children[p.pid]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
		delete(children, found[i].pid)
		// The handle is taken before the check, so a reused process id is never signalled.
		handle, _ := os.FindProcess(found[i].pid)
		if now, _, ok := identify(found[i].pid); ok && now == found[i] {
			for _, signal := range signals {
				_ = handle.Signal(signal)
			}
		}
		_ = handle.Release()
	}
	return len(found)
}

// identity tells a process from a later one with the same id.
type identity struct {
	pid     int
	started string
}

func identify(pid int) (id identity, parent int, ok bool) {
	const parentField, startField = 1, 19 // counted from the end of the name, which may hold anything
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= startField {
		return identity{}, 0, false
	}
	parent, err := strconv.Atoi(string(fields[parentField]))
	return identity{pid, string(fields[startField])}, parent, err == nil
}
