//go:build linux && (amd64 || arm64)

package linux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"unsafe"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// maxABIVariable previews a policy on an older kernel. Gaps are then reported as they would be there.
const maxABIVariable = "CLI2MCP_MAX_LANDLOCK_ABI"

// Kernel is what this machine offers. It implements sandbox.Backend.
type Kernel struct {
	// Launches is set where the supervising launcher works, which it does even with no Landlock.
	Launches bool
	// ABI is the Landlock version, or 0, and then NoLandlock says why.
	ABI        int
	NoLandlock string
	// Namespaces is set where a call can have its own mounts and process ids. NoNamespaces says why it cannot.
	Namespaces   bool
	NoNamespaces string
	// NoBroker says why the server cannot act on a call's behalf.
	NoBroker string

	brokers         bool // the server can be handed a call's system calls
	copiesSockets   bool // it can also take hold of a socket that a call made
	userNamespace   bool // the other namespaces need a user namespace around them
	privateProc     bool // a new /proc can be mounted
	mountsTerminals bool // there is a /dev/pts to mount over
}

// ThisKernel examines this machine, once.
func ThisKernel() Kernel { return thisKernel() }

var thisKernel = sync.OnceValue(func() Kernel {
	kernel := Kernel{Launches: unix.CloseRange(1<<30, 1<<30, 0) == nil}
	abi, whyNot := landlockABI()
	if abi > 0 {
		whyNot = kernel.lacksBesideLandlock()
	}
	if whyNot != "" {
		kernel.NoLandlock = whyNot
		return kernel
	}
	kernel.ABI = abi
	kernel.tryBroker()
	kernel.tryNamespaces()
	return kernel
})

func (k *Kernel) lacksBesideLandlock() string {
	if _, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0); err != nil || !k.Launches {
		return "Landlock is present, but seccomp or close_range is not"
	}
	root, err := unix.Openat2(unix.AT_FDCWD, "/", noLinks)
	if err != nil {
		return fmt.Sprintf("openat2 is blocked (%v), as systemd's RestrictSUIDSGID and DynamicUser do", err)
	}
	_ = unix.Close(root)
	return ""
}

func landlockABI() (abi int, whyNot string) {
	abi, err := ll.LandlockGetABIVersion()
	switch {
	case errors.Is(err, unix.EOPNOTSUPP):
		return 0, "Landlock is turned off in this kernel (add landlock to the lsm= boot parameter)"
	case err != nil || abi < 1:
		return 0, fmt.Sprintf("Landlock is not available (%v): it needs Linux 5.13 or later, "+
			"and a container must allow its system calls", err)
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

// tryNamespaces makes a trial, because Ubuntu 24.04 lets a user namespace be made, then denies all use of it.
func (k *Kernel) tryNamespaces() {
	trial := *k
	trial.Namespaces = true
	trial.userNamespace = !canMount() // root goes without one, so that files keep their owners' names
	trial.mountsTerminals = paths.Exists("/dev/pts/ptmx") && paths.Exists("/dev/ptmx")
	var err error
	for _, trial.privateProc = range []bool{true, false} {
		err = try(plan{Kernel: trial, privateShm: true}, func(l *launch) { l.enterNamespaces(mounts{}) })
		if err == nil {
			*k = trial
			return
		}
	}
	k.NoNamespaces = fmt.Sprintf("namespaces are restricted here (%v)", err)
}

func (k *Kernel) tryBroker() {
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if len(scope) > 0 && (scope[0] > '2' || scope[0] == '2' && !canMount()) {
		k.NoBroker = "kernel.yama.ptrace_scope keeps the server from looking into its own children"
		return
	}
	err := cmp.Or(try(plan{}, installListener), notify.TryReadingMemory())
	k.brokers = err == nil
	k.copiesSockets = tryCopyingDescriptor() == nil
	if err != nil {
		k.NoBroker = fmt.Sprintf("the server cannot act on a call's behalf "+
			"(%v; a container must allow seccomp listeners and process_vm_readv)", err)
	}
}

func installListener(l *launch) {
	l.supervisor.Call("prctl", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
	l.supervisor.Call("seccomp", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER,
		unsafe.Pointer(seccomp.AllowAll()))
}

func tryCopyingDescriptor() error {
	fd, err := notify.CopyDescriptor(os.Getpid(), 0)
	if err != nil {
		return err
	}
	return unix.Close(fd)
}

// try has a supervisor take some steps and exit.
func try(p plan, steps func(*launch)) error {
	l, err := newLaunch(&confinement{plan: p})
	if err != nil {
		return err
	}
	steps(l)
	l.finish(l.supervisor)
	process, err := l.start()
	l.release()
	if err != nil {
		return err
	}
	_, err = process.Wait(context.Background(), 0)
	return err
}
