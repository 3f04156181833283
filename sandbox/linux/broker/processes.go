//go:build linux && (amd64 || arm64)

package broker

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// signal stands in for a pid namespace on kernels where Landlock does not scope signals.
func (b *Broker) signal(r *notify.Request) error {
	target := r.Int(0)
	switch {
	case target == 0: // the caller's group, which lies in the call's own session
		return notify.ErrProceed
	case target == -1:
		return unix.EPERM
	case target < 0:
		for info := range procfs.Descendants(b.Supervisor) {
			if info.Group == -target {
				return notify.ErrProceed
			}
		}
		return unix.ESRCH
	case procfs.Descends(target, b.Supervisor):
		return notify.ErrProceed
	}
	if _, alive := procfs.Inspect(target); alive {
		return unix.EPERM
	}
	return unix.ESRCH
}

// adjust lets a call set the limits and the scheduling of its own processes, where others are in sight.
func (b *Broker) adjust(r *notify.Request) error {
	target := r.Int(seccomp.PIDCalls[r.Call])
	if procfs.Descends(target, b.Supervisor) {
		return notify.ErrProceed
	}
	if _, alive := procfs.Inspect(target); alive {
		return unix.EPERM
	}
	return unix.ESRCH
}

// supervisors holds the process id of each running call's.
var supervisors sync.Map

// tellIfAlive serves kill with signal 0 in a pid namespace. A process that is out of sight must not
// pass for dead: a program would take its lock file for stale, and remove it.
func (b *Broker) tellIfAlive(r *notify.Request) error {
	target := r.Int(0)
	isIn := func(supervisor int) bool {
		return paths.Exists(procfs.File(supervisor, "root"+procfs.File(target, "stat")))
	}
	if target <= 0 || isIn(b.Supervisor) {
		return notify.ErrProceed
	}
	alive := !errors.Is(unix.Kill(target, 0), unix.ESRCH)
	for supervisor := range supervisors.Range {
		alive = alive || isIn(supervisor.(int))
	}
	if alive {
		return unix.EPERM
	}
	return notify.ErrProceed
}
