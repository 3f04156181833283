//go:build linux && (amd64 || arm64)

package broker

import (
	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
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
