//go:build amd64 || arm64

package sandbox

import "golang.org/x/sys/unix"

// signalCalls take their target first: a process, a thread, or a negated process group.
var signalCalls = []uint32{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO}

// signal stands in for a pid namespace on kernels where Landlock does not scope signals.
func (b *broker) signal(r *request) error {
	switch target := r.integer(0); {
	case target == 0: // the caller's group, which lies in the call's own session
		return errProceed
	case target == -1:
		return unix.EPERM
	case target < 0:
		for info := range descendants(b.supervisor) {
			if info.group == -target {
				return errProceed
			}
		}
		return unix.ESRCH
	default:
		info, alive := inspect(target)
		if !alive {
			return unix.ESRCH
		}
		for ; alive; info, alive = inspect(info.parent) {
			if info.parent == b.supervisor {
				return errProceed
			}
		}
		return unix.EPERM
	}
}
