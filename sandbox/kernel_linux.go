//go:build amd64 || arm64

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"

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
	// Only a trial tells: Ubuntu 24.04 lets a user namespace be made, then denies all use of it.
	// Root goes without one, so that files keep their owners' names.
	trial := kernel
	trial.Namespaces, trial.userNamespace = true, !canMount()
	var err error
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
		return max(limit, 0), "Landlock is ruled out by " + maxABIVariable
	}
	return abi, ""
}

func canMount() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}

// tryNamespaces has a supervisor set up a call's namespaces and exit.
func tryNamespaces(kernel Kernel) error {
	l, err := newLaunch(&Sandbox{plan: plan{Kernel: kernel, privateShm: true}})
	if err != nil {
		return err
	}
	l.enterNamespaces()
	l.process.finished = l.supervisor.Call("close", unix.SYS_CLOSE, l.doorbell)
	l.process.finished.Then(l.exit.First())
	process, err := l.start()
	l.release()
	if err == nil {
		_, err = process.Wait(context.Background(), 0)
	}
	return err
}
