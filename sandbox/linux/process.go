//go:build linux && (amd64 || arm64)

package linux

import (
	"context"
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/broker"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/sysprog"
	"github.com/cli2mcp/cli2mcp/sandbox/unconfined"
)

// process is the server's handle on a supervisor. Every process of the call descends from it.
type process struct {
	program sysprog.Program
	pid     int
	// endPipe reaches its end once every process of the call is gone. Before that it carries one
	// byte, if the command has ended and left others behind.
	endPipe *os.File
	// lifeline, where there is no pid namespace, kills the command's process group when it is closed.
	lifeline    *os.File
	confinement *confinement
	broker      *broker.Broker
	privateDir  string
	privateLock *os.File
	rulesetDone atomic.Uint32

	// The supervisor writes these through the shared memory.
	status       syscall.WaitStatus
	executing    *sysprog.Step
	commandEnded *sysprog.Step
	finished     *sysprog.Step
}

// lingerTime lets a process that is only finishing, such as the reader in `tee >(gzip)`, do so.
const lingerTime = 100 * time.Millisecond

func (p *process) Wait(ctx context.Context, grace time.Duration) (sandbox.Exit, error) {
	defer p.cleanUp()
	lingering, stopped, limit := p.watch(ctx)
	lingering = lingering && !p.endsWithin(lingerTime)
	if limit != "" {
		grace = 0
	}
	if lingering || stopped || limit != "" {
		p.terminate(grace)
	}
	if p.finished != nil && p.finished.Ran() {
		go p.reap() // only the namespaces are left to take down, and the caller need not wait for that
	} else {
		p.reap()
	}
	if err := p.program.Err(); err != nil {
		return sandbox.Exit{}, err
	}
	if p.commandEnded != nil && !p.commandEnded.Ran() {
		p.status = syscall.WaitStatus(unix.SIGKILL)
	}
	exit := unconfined.ExitOf(p.status, stopped)
	exit.Limit = limit
	exit.LeftRunning = lingering
	if p.broker != nil {
		exit.Denials = p.broker.Close()
	}
	return exit, nil
}

// watch returns when the command has ended, ctx has, or the call has passed a limit.
func (p *process) watch(ctx context.Context) (lingering, stopped bool, limit sandbox.Limit) {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = p.endPipe.SetReadDeadline(time.Now())
		close(interrupted)
	})
	defer func() {
		if !stop() {
			<-interrupted
		}
	}()
	for interval := firstCheck; limit == ""; interval = min(interval+firstCheck/4, checkInterval) {
		_ = p.endPipe.SetReadDeadline(time.Now().Add(interval))
		if ctx.Err() != nil {
			// A server that was suspended can find both at once, and the command's end came first.
			ended := p.commandEnded != nil && p.commandEnded.Ran()
			return ended, !ended, ""
		}
		if count, err := p.endPipe.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			return count > 0, false, ""
		}
		limit = p.exceeded()
	}
	return false, false, limit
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
	_ = p.endPipe.Close()
	_ = p.lifeline.Close()
	if p.broker != nil {
		p.broker.Close()
	}
	if p.privateDir != "" {
		removePrivate(p.privateDir)
		_ = p.privateLock.Close()
	}
}

func (p *process) terminate(grace time.Duration) {
	if grace > 0 {
		procfs.SignalDescendants(p.pid, unix.SIGTERM, unix.SIGCONT)
		if p.endsWithin(grace) {
			return
		}
	}
	if p.confinement.plan.Namespaces {
		_ = unix.Kill(p.pid, unix.SIGKILL) // the kernel ends the whole namespace with its first process
		return
	}
	_ = p.lifeline.Close() // kills the whole process group at once
	// Rounds, because a process may fork between being listed and being killed.
	for gone := false; !gone; gone = p.endsWithin(10 * time.Millisecond) {
		if procfs.SignalDescendants(p.pid, unix.SIGKILL) == 0 {
			_ = unix.Kill(p.pid, unix.SIGCONT) // where signals are not scoped, the call may have stopped it
		}
	}
}

func (p *process) endsWithin(wait time.Duration) bool {
	_ = p.endPipe.SetReadDeadline(time.Now().Add(wait))
	for {
		if _, err := p.endPipe.Read(make([]byte, 1)); err != nil {
			return !errors.Is(err, os.ErrDeadlineExceeded)
		}
	}
}
