//go:build linux && (amd64 || arm64)

package linux

import (
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/sysprog"
)

// The kernel's limits apply to each process alone, and some not to root. So the totals are also
// checked from outside, first after most calls have ended, and then less and less often.
const (
	firstCheck    = 20 * time.Millisecond
	checkInterval = 100 * time.Millisecond
	clockTick     = 10 * time.Millisecond
	// threadsPerProcess gives room in RLIMIT_NPROC, which counts threads too.
	threadsPerProcess = 4
	spareThreads      = 256
)

func (l *launch) setLimits(b *sysprog.Block) {
	set := func(resource int, limit unix.Rlimit) *sysprog.Step {
		return b.Call("set a limit", unix.SYS_PRLIMIT64, 0, resource, unsafe.Pointer(&limit), 0)
	}
	lower := func(resource int, to uint64) {
		var current unix.Rlimit
		if to > 0 && unix.Getrlimit(resource, &current) == nil {
			set(resource, unix.Rlimit{Cur: min(to, current.Cur), Max: min(to, current.Max)})
		}
	}
	set(unix.RLIMIT_NOFILE, inheritedFileLimit())
	set(unix.RLIMIT_CORE, unix.Rlimit{})
	lower(unix.RLIMIT_FSIZE, l.Limits.FileSize)
	if l.Limits.RefusesAllocations() {
		lower(unix.RLIMIT_DATA, l.Limits.Memory)
	}
	if l.Limits.CPU > 0 {
		lower(unix.RLIMIT_CPU, uint64(l.Limits.CPU/time.Second)+2)
	}
	if l.plan.userNamespace && l.Limits.Processes > 0 { // elsewhere it counts all the user's processes
		lower(unix.RLIMIT_NPROC, uint64(l.Limits.Processes)*threadsPerProcess+spareThreads)
	}
}

// inheritedFileLimit is the limit on open files before Go raised it for itself. Programs that
// use select depend on it. Go reveals it only by restoring it for an execve, even a failed one.
var inheritedFileLimit = sync.OnceValue(func() (inherited unix.Rlimit) {
	var raised unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &raised)
	_ = syscall.Exec("", nil, nil)
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &inherited)
	_ = unix.Setrlimit(unix.RLIMIT_NOFILE, &raised)
	return inherited
})

// exceeded returns the limit that the call's processes have passed between them, if any.
func (p *process) exceeded() sandbox.Limit {
	limits := p.confinement.Limits
	// Until execve the command shares the server's memory, and would be charged for it.
	if p.executing == nil || !p.executing.Ran() {
		return ""
	}
	if limits.Memory == 0 && limits.CPU == 0 && limits.Processes == 0 {
		return ""
	}
	supervisor, _ := procfs.Inspect(p.pid) // it has waited for the orphans
	ticks := supervisor.CPUTicks
	var pids []int
	for info := range procfs.Descendants(p.pid) {
		pids = append(pids, info.PID)
		ticks += info.CPUTicks
		switch {
		case limits.Processes > 0 && len(pids) > limits.Processes:
			return sandbox.ProcessesLimit
		case limits.CPU > 0 && time.Duration(ticks)*clockTick > limits.CPU:
			return sandbox.CPULimit
		}
	}
	if limits.Memory > 0 && procfs.Memory(pids, false) > limits.Memory && procfs.Memory(pids, true) > limits.Memory {
		return sandbox.MemoryLimit
	}
	return ""
}
