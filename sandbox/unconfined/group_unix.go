//go:build unix

package unconfined

import (
	"cmp"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Detached gives a child a session of its own.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func signalGroup(leader *os.Process, signal syscall.Signal) { _ = syscall.Kill(-leader.Pid, signal) }

func signalName(signal syscall.Signal) string {
	return cmp.Or(unix.SignalName(signal), signal.String())
}
