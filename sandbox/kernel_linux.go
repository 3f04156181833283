//go:build amd64 || arm64

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"unsafe"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// maxABIVariable previews a policy on an older kernel. Gaps are then reported as they would be there.
const maxABIVariable = "CLI2MCP_MAX_LANDLOCK_ABI"

// ThisKernel reports what this machine offers.
func ThisKernel() Kernel { return thisKernel() }

var thisKernel = sync.OnceValue(func() Kernel {
	kernel := Kernel{launcher: unix.CloseRange(1<<30, 1<<30, 0) == nil}
	if kernel.ABI, kernel.NoLandlock = landlockABI(); kernel.ABI == 0 {
		return kernel
	}
	if _, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0); err != nil || !kernel.launcher {
		kernel.ABI, kernel.NoLandlock = 0, "Landlock is present, but seccomp or close_range is not"
		return kernel
	}
	root, err := unix.Openat2(unix.AT_FDCWD, "/", noLinks)
	if err != nil {
		kernel.ABI, kernel.NoLandlock = 0, fmt.Sprintf("openat2 is blocked (%v), as systemd's RestrictSUIDSGID and DynamicUser do", err)
		return kernel
	}
	_ = unix.Close(root)
	kernel.tryBroker()
	// Only a trial tells: Ubuntu 24.04 lets a user namespace be made, then denies all use of it.
	// Root goes without one, so that files keep their owners' names.
	trial := kernel
	trial.Namespaces, trial.userNamespace = true, !canMount()
	for _, trial.privateProc = range []bool{true, false} {
		if err = tryNamespaces(trial); err == nil {
			return trial
		}
	}
	kernel.NoNamespaces = fmt.Sprintf("namespaces are restricted here (%v)", err)
	return kernel
})

func landlockABI() (abi int, whyNot string) {
	abi, err := ll.LandlockGetABIVersion()
	switch {
	case errors.Is(err, unix.EOPNOTSUPP):
		return 0, "Landlock is turned off in this kernel (add landlock to the lsm= boot parameter)"
	case err != nil || abi < 1:
		return 0, fmt.Sprintf("Landlock is not available (%v): it needs Linux 5.13 or later, and a container must allow its system calls", err)
	}
	if limit, err := strconv.Atoi(os.Getenv(maxABIVariable)); err == nil && limit < abi {
		abi = max(limit, 0)
		whyNot = "Landlock is ruled out by " + maxABIVariable
	}
	// A kernel may lack a fix that a version needs, or refuse the rights of the version that it reports.
	for ; abi > 0; abi-- {
		ruleset, _, err := landlockConfig(abi).NewRulesetFD()
		if err == nil && ruleset >= 0 {
			_ = unix.Close(ruleset)
			return abi, ""
		}
		whyNot = fmt.Sprintf("Landlock refuses every ruleset (%v)", err)
	}
	return 0, whyNot
}

func canMount() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}

func tryNamespaces(kernel Kernel) error {
	return try(plan{Kernel: kernel, privateShm: true}, func(l *launch) { l.enterNamespaces(nil) })
}

func (k *Kernel) tryBroker() {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if len(scope) > 0 && (scope[0] > '2' || scope[0] == '2' && !canMount()) {
		k.NoBroker = "kernel.yama.ptrace_scope keeps the server from looking into its own children"
		return
	}
	err := try(plan{}, func(l *launch) {
		everything := &unix.SockFprog{Len: 1, Filter: new(allow.instruction())}
		l.supervisor.Call("prctl", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
		l.supervisor.Call("seccomp", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, unsafe.Pointer(everything))
	})
	if err == nil {
		_, err = readMemory(os.Getpid(), uintptr(unsafe.Pointer(following)), 1)
	}
	if k.brokers = err == nil; k.brokers {
		var fd int
		if fd, err = copyDescriptor(os.Getpid(), 0); err == nil {
			_ = unix.Close(fd)
		}
	}
	if k.brokersSockets = err == nil; err != nil {
		k.NoBroker = fmt.Sprintf("the server cannot act on a call's behalf (%v; a container must allow seccomp listeners and pidfd_getfd)", err)
	}
}

// try has a supervisor take some steps and exit.
func try(p plan, steps func(*launch)) error {
	l, err := newLaunch(&Sandbox{plan: p})
	if err != nil {
		return err
	}
	steps(l)
	l.process.finished = l.supervisor.Call("getpid", unix.SYS_GETPID)
	l.supervisor.Call("close", unix.SYS_CLOSE, l.doorbell).Then(l.exit.First())
	process, err := l.start()
	l.release()
	if err == nil {
		_, err = process.Wait(context.Background(), 0)
	}
	return err
}

func physicalMemory() uint64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info)
	return info.Totalram * uint64(info.Unit)
}
