package unconfined

import (
	"os"
	"syscall"
)

// Detached gives a child a process group of its own.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func signalGroup(leader *os.Process, _ syscall.Signal) { _ = leader.Kill() }

func signalName(signal syscall.Signal) string { return signal.String() }
