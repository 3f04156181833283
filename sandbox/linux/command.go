//go:build linux && (amd64 || arm64)

package linux

import (
	"cmp"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/gate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/broker"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/keeper"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/sysprog"
	"github.com/cli2mcp/cli2mcp/sandbox/proxy"
)

// command returns the steps from a new process to the running program.
func (l *launch) command(command sandbox.Command) (*sysprog.Block, error) {
	b := l.process.program.Block(l.exit)
	if err := l.startSession(b); err != nil {
		return nil, err
	}
	b.Call("prctl", unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, int(unix.SIGKILL))
	if command.Stdin == nil {
		// Opened here, on the read-only mount: through the server's descriptor root could chmod it.
		b.Call("close", unix.SYS_CLOSE, 0)
		b.Call("open /dev/null", unix.SYS_OPENAT, unix.AT_FDCWD, os.DevNull, unix.O_RDONLY)
	}
	env := l.Env
	dir := l.Policy.Dir
	if l.private != "" {
		env, dir = l.furnishPrivate(b)
		env = env.With(l.plan.networkEnv()...).With(l.AddedEnv...)
	}
	if l.Policy.EndsTLS() {
		roots, err := l.furnishRoots(b)
		if err != nil {
			return nil, err
		}
		env = env.With(proxy.Trusting(roots)...).Filling(sandbox.RootsFile, roots)
	}
	dir = cmp.Or(command.Dir, dir)
	if dir != "" {
		b.Call("enter the working directory "+dir, unix.SYS_CHDIR, dir)
	}
	l.setLimits(b)
	resetSignals(b)
	if !l.Policy.Off {
		if err := l.confine(b, command.Witness); err != nil {
			return nil, err
		}
	}
	l.process.executing = b.Call("sigprocmask", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK,
		unsafe.Pointer(new(uint64)), 0, signalSetSize)
	argv, err := syscall.SlicePtrFromStrings(append([]string{l.Argv0}, command.Args...))
	if err != nil {
		return nil, err
	}
	envp, err := syscall.SlicePtrFromStrings(env)
	if err != nil {
		return nil, err
	}
	b.Call("run "+l.Path, unix.SYS_EXECVE, l.Path, unsafe.Pointer(&argv[0]), unsafe.Pointer(&envp[0])).Then(l.exit.First())
	return b, nil
}

// resetSignals keeps Go's handlers from running in the command, and the program from inheriting an ignored signal.
func resetSignals(b *sysprog.Block) {
	defaultAction := unsafe.Pointer(new([4]uint64))
	for signal := 1; signal <= 64; signal++ {
		if signal != int(unix.SIGKILL) && signal != int(unix.SIGSTOP) {
			b.Call("sigaction", unix.SYS_RT_SIGACTION, signal, defaultAction, 0, signalSetSize)
		}
	}
}

// startSession leaves any terminal behind. With no pid namespace, it has the kernel kill the new process
// group when a pipe to the server breaks: the out-of-memory killer takes the supervisor with the server.
func (l *launch) startSession(b *sysprog.Block) error {
	session := b.Call("setsid", unix.SYS_SETSID)
	if l.plan.Namespaces {
		return nil
	}
	ours, theirs, err := l.pipe()
	l.process.lifeline = ours
	const processGroup = 2
	owner := &struct { // from kind on, a struct f_owner_ex
		_, kind int32
		pid     uintptr
	}{kind: processGroup}
	session.Into(&owner.pid)
	b.Call("fcntl", unix.SYS_FCNTL, theirs, unix.F_SETOWN_EX, unsafe.Pointer(&owner.kind))
	b.Call("fcntl", unix.SYS_FCNTL, theirs, unix.F_SETSIG, int(unix.SIGKILL))
	b.Call("fcntl", unix.SYS_FCNTL, theirs, unix.F_SETFL, unix.O_ASYNC)
	return err
}

// confine is the point of no return. With no_new_privs, root regains no capability at execve.
func (l *launch) confine(b *sysprog.Block, witness sandbox.Witness) error {
	header := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	none := new([2]unix.CapUserData)
	b.Call("drop capabilities", unix.SYS_CAPSET, unsafe.Pointer(header), unsafe.Pointer(none))
	b.Call("set no_new_privs", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
	l.grantOwnPaths(b)
	// The filter goes first: the kernel compiles it while the server finishes the ruleset.
	if !l.filter().NeedsBroker() {
		l.installFilter(b, 0)
	} else if err := l.installWithBroker(b, witness); err != nil {
		return err
	}
	l.enforceRuleset(b)
	return nil
}

func (l *launch) installFilter(b *sysprog.Block, flags int) *sysprog.Step {
	return b.Call("install the seccomp filter", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		unsafe.Pointer(l.filter().Program()))
}

// installWithBroker has the command install the filter and post its listener to the server.
func (l *launch) installWithBroker(b *sysprog.Block, witness sandbox.Witness) error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return os.NewSyscallError("socketpair", err)
	}
	l.theirs = append(l.theirs, ends[1])
	l.process.broker = broker.New(l.brokerConfig(witness), os.NewFile(uintptr(ends[0]), "mailbox"))

	rights := &struct {
		header unix.Cmsghdr
		fd     uintptr
	}{header: unix.Cmsghdr{Len: uint64(unix.CmsgLen(4)), Level: unix.SOL_SOCKET, Type: unix.SCM_RIGHTS}}
	message := &unix.Msghdr{
		Iov:        &unix.Iovec{Base: new(byte), Len: 1},
		Iovlen:     1,
		Control:    (*byte)(unsafe.Pointer(rights)),
		Controllen: uint64(unsafe.Sizeof(*rights)),
	}
	flags := unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
	if l.plan.ABI >= 2 { // it came with the same kernel, and keeps a signal from repeating a call that was served
		flags |= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	l.installFilter(b, flags).Into(&rights.fd)
	b.Call("post the seccomp listener", unix.SYS_SENDMSG, ends[1], unsafe.Pointer(message), seccomp.SentByLauncher)
	return nil
}

// filter is the plan's, with what only this launch knows.
func (l *launch) filter() seccomp.Filter {
	filter := l.plan.filter
	filter.Reads = l.unreadable.brokered
	return filter
}

func (l *launch) brokerConfig(witness sandbox.Witness) broker.Config {
	return broker.Config{
		Config: keeper.Config{
			Advisor: advice.Advisor{Policy: l.Policy, Traits: l.traits, Hidden: l.Hidden},
			Call:    locate.Call{PrivateProc: l.plan.privateProc && l.plan.Namespaces, PrivateShm: l.plan.privateShm},
			Facts: gate.Facts{
				Shields:    l.Shields,
				Home:       paths.Home(),
				ConfigHome: paths.UserBase("XDG_CONFIG_HOME", ".config"),
				Secrets:    l.unreadable.secrets,
			},
			Filter:      l.filter(),
			Private:     l.private,
			MaxFileSize: l.Limits.FileSize,
			Witness:     witness,
		},
		Proxy:     l.plan.proxy,
		DNS:       l.plan.dns,
		Backed:    l.plan.ABI >= abiUnixPaths,
		MaxShared: l.Limits.Memory,
	}
}
