//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/sysprog"
)

// orphanedArgument makes the binary end its own descendants. With no pid namespace, a supervisor
// whose server has died runs the binary so, and stays their parent and subreaper across the execve.
const orphanedArgument = "--internal-end-call"

// This is an init function so that every binary that can start a call can also end one.
func init() {
	if len(os.Args) == 2 && os.Args[1] == orphanedArgument {
		endDescendants()
		os.Exit(0)
	}
}

func endDescendants() {
	for {
		procfs.SignalDescendants(os.Getpid(), unix.SIGKILL)
		reaped, err := unix.Wait4(-1, nil, unix.WALL|unix.WNOHANG, nil)
		for reaped > 0 {
			reaped, err = unix.Wait4(-1, nil, unix.WALL|unix.WNOHANG, nil)
		}
		if errors.Is(err, unix.ECHILD) {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// pollEntry is a struct pollfd.
type pollEntry struct {
	fd        int32
	events, _ int16
}

// childSignalsFD is where the supervisor's signalfd lands: it has closed its standard streams by then.
const childSignalsFD = 0

// watchForChildren lets a supervisor with no pid namespace wait for its children and its server at once.
func (l *launch) watchForChildren() {
	if !l.plan.Namespaces {
		mask := new(uint64(1) << (unix.SIGCHLD - 1))
		l.supervisor.Call("signalfd", unix.SYS_SIGNALFD4, -1, unsafe.Pointer(mask), signalSetSize,
			unix.SFD_NONBLOCK|unix.SFD_CLOEXEC)
	}
}

// reapForever appends a loop that reaps children, and returns the step that does so, for the caller
// to branch from. If the server dies meanwhile, the call is ended.
func (l *launch) reapForever(b *sysprog.Block, status unsafe.Pointer) *sysprog.Step {
	if l.plan.Namespaces { // the kernel ends the namespace when the server dies
		reap := b.Call("wait", unix.SYS_WAIT4, -1, status, unix.WALL)
		reap.Then(reap)
		return reap
	}
	reap := b.Call("wait", unix.SYS_WAIT4, -1, status, unix.WALL|unix.WNOHANG)
	// This call does nothing and returns 0, so it matches when no child was ready.
	noneReady := b.Call("sigprocmask", unix.SYS_RT_SIGPROCMASK, unix.SIG_BLOCK, 0, 0, signalSetSize)
	noneReady.Then(reap)

	// A pipe whose reader is gone reports an error, whatever is asked of it.
	watched := &[2]pollEntry{{fd: int32(l.endPipe)}, {fd: childSignalsFD, events: unix.POLLIN}}
	signal := new(unix.SignalfdSiginfo)
	argv, _ := syscall.SlicePtrFromStrings([]string{"cli2mcp", orphanedArgument})
	sleep := l.process.program.Block(l.exit)
	sleep.Call("poll", unix.SYS_PPOLL, unsafe.Pointer(watched), 2).OnError(nil)
	sleep.Call("read", unix.SYS_READ, childSignalsFD, unsafe.Pointer(signal), unsafe.Sizeof(*signal)).OnError(nil)
	sleep.Call("poll", unix.SYS_PPOLL, unsafe.Pointer(watched), 1, unsafe.Pointer(new(unix.Timespec))).
		OnZero(reap).OnError(reap)
	sleep.Call("end the call", unix.SYS_EXECVE, "/proc/self/exe", unsafe.Pointer(&argv[0]), 0).Then(l.exit.First())
	noneReady.OnResultOf(reap, sleep.First())
	return reap
}
