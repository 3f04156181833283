//go:build linux

package testscripts

import (
	"cmp"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux"
	"github.com/cli2mcp/cli2mcp/testscripts/imitate"
)

// machine is the conditions that the server is started under.
type machine struct {
	ordinaryUser bool
	noNamespaces bool
	noBroker     bool
	// container also refuses pidfd_getfd, as Docker does.
	container bool
	maxABI    int
}

const ordinaryID = 54321

func machines() (all []machine) {
	for _, abi := range []int{0, 1, 2, 4, 6} {
		if abi > 0 && abi >= linux.ThisKernel().ABI {
			break // the cap would change nothing
		}
		all = append(all, machine{maxABI: abi}, machine{noNamespaces: true, maxABI: abi})
		if abi <= 1 {
			all = append(all, machine{noNamespaces: true, noBroker: true, maxABI: abi})
		}
	}
	all = append(all, machine{noNamespaces: true, container: true})
	if linux.ThisKernel().ABI > 4 {
		all = append(all, machine{noNamespaces: true, container: true, maxABI: 4})
	}
	if os.Geteuid() == 0 {
		for _, m := range all {
			m.ordinaryUser = true
			all = append(all, m)
		}
	}
	return all
}

func (m machine) String() string {
	name := "self"
	if m.ordinaryUser {
		name = "user"
	}
	if m.noNamespaces {
		name += "-no-namespaces"
	}
	if m.noBroker {
		name += "-no-broker"
	}
	if m.container {
		name += "-container"
	}
	if m.maxABI > 0 {
		name += "-abi" + strconv.Itoa(m.maxABI)
	}
	return name
}

func (m machine) environment() (env []string) {
	if m.ordinaryUser {
		env = append(env, "AS_USER=1")
	}
	switch {
	case m.noBroker:
		env = append(env, "WITHOUT=namespaces,broker")
	case m.container:
		env = append(env, "WITHOUT=namespaces,getfd")
	case m.noNamespaces:
		env = append(env, "WITHOUT=namespaces")
	}
	if m.maxABI > 0 {
		env = append(env, "CLI2MCP_MAX_LANDLOCK_ABI="+strconv.Itoa(m.maxABI))
	}
	return env
}

// condition answers [namespaces], [broker], [root], [abi:N] for N or later, and [variant] for a
// machine with a capped ABI or no broker.
func (m machine) condition(name string) (bool, error) {
	kernel := linux.ThisKernel()
	switch name {
	case "namespaces":
		return kernel.Namespaces && !m.noNamespaces, nil
	case "broker":
		return kernel.NoBroker == "" && !m.noBroker, nil
	case "container": // its seccomp profile refuses some things with the sandbox off too
		return os.Getenv("CLI2MCP_TEST_CONTAINER") != "", nil
	case "variant":
		return m.maxABI > 0 || m.noBroker, nil
	case "root":
		return os.Geteuid() == 0 && !m.ordinaryUser, nil
	}
	least, err := strconv.Atoi(strings.TrimPrefix(name, "abi:"))
	if err != nil {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return min(kernel.ABI, cmp.Or(m.maxABI, kernel.ABI)) >= least, nil
}

// runAsConfigured replaces this process with a real binary, under the conditions of AS_USER and WITHOUT.
func runAsConfigured(name string) {
	runtime.LockOSThread()
	if os.Getenv("AS_USER") != "" {
		_ = filepath.WalkDir(os.Getenv("WORK"), func(path string, _ fs.DirEntry, _ error) error {
			_ = os.Lchown(path, ordinaryID, ordinaryID)
			return nil
		})
		fatalIf(syscall.Setgroups(nil), syscall.Setgid(ordinaryID), syscall.Setuid(ordinaryID))
	}
	for feature := range strings.SplitSeq(os.Getenv("WITHOUT"), ",") {
		switch feature {
		case "landlock":
			fatalIf(imitate.Refuse(unix.SYS_LANDLOCK_CREATE_RULESET, unix.ENOSYS))
		case "errata":
			fatalIf(imitate.RefuseWith(unix.SYS_LANDLOCK_CREATE_RULESET, 2, unix.LANDLOCK_CREATE_RULESET_ERRATA, unix.EINVAL))
		case "rulesets":
			fatalIf(imitate.RefuseWith(unix.SYS_LANDLOCK_CREATE_RULESET, 2, 0, unix.EINVAL))
		case "namespaces":
			fatalIf(imitate.NoNamespaces())
		case "openat2":
			fatalIf(imitate.Refuse(unix.SYS_OPENAT2, unix.ENOSYS))
		case "getfd":
			fatalIf(imitate.Refuse(unix.SYS_PIDFD_GETFD, unix.EPERM))
		case "broker":
			fatalIf(imitate.Refuse(unix.SYS_PROCESS_VM_READV, unix.EPERM))
		}
	}
	path := filepath.Join(os.Getenv("BIN"), name)
	fatalIf(syscall.Exec(path, append([]string{path}, os.Args[1:]...), os.Environ()))
}

func fatalIf(errs ...error) {
	if err := cmp.Or(errs...); err != nil {
		log.Fatal(err)
	}
}
