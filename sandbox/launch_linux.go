//go:build amd64 || arm64

package sandbox

import (
	"os"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/sysprog"
)

// launch writes and starts the system calls of one run. Two processes follow them, both sharing
// the server's memory, so that nothing is copied and no Go code runs in either:
//
//	server ── supervisor ── command
//
// The supervisor enters the namespaces, adopts orphans and reports the exit status. It is process
// 1 there, so that the command is not and takes signals as it would outside. It stays out of the
// Landlock domain, which is what keeps the command from reading the server's memory through it.
// The command confines itself and calls execve.
type launch struct {
	*Sandbox
	process    *process
	exit       *sysprog.Block
	supervisor *sysprog.Block

	// theirs holds the descriptors that the supervisor keeps, and the server closes once it has started.
	theirs   []int
	doorbell int
	ruleset  int
	// private holds the call's HOME and TMPDIR.
	private string
}

const signalSetSize = 8

func newLaunch(s *Sandbox) (*launch, error) {
	p := &process{box: s}
	l := &launch{Sandbox: s, process: p, ruleset: -1, exit: p.program.Block(nil)}
	var err error
	if p.doorbell, l.doorbell, err = l.pipe(); err != nil {
		return nil, err
	}
	exit := l.exit.Call("exit", unix.SYS_EXIT_GROUP, 127)
	exit.OnError(exit)
	l.supervisor = p.program.Block(l.exit)
	if s.plan.Namespaces {
		l.supervisor.Call("prctl", unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, int(unix.SIGKILL))
	} else {
		l.supervisor.Call("setsid", unix.SYS_SETSID) // so that it outlives a KILL to the server's group
	}
	l.supervisor.Call("prctl", unix.SYS_PRCTL, unix.PR_SET_CHILD_SUBREAPER, 1)
	return l, nil
}

// pipe returns a reader for the server and a writer for the supervisor.
func (l *launch) pipe() (ours *os.File, theirs int, err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC|unix.O_NONBLOCK); err != nil {
		return nil, 0, os.NewSyscallError("pipe", err)
	}
	l.theirs = append(l.theirs, ends[1])
	return os.NewFile(uintptr(ends[0]), "pipe"), ends[1], nil
}

func (l *launch) release() {
	for _, fd := range l.theirs {
		_ = unix.Close(fd)
	}
	if l.process.pid == 0 {
		l.process.cleanUp()
	}
}

func (s *Sandbox) launch(command Command) (Process, error) {
	l, err := newLaunch(s)
	if err != nil {
		return nil, err
	}
	defer l.release()
	if !s.Policy.Off {
		if err := l.choosePrivate(); err != nil {
			return nil, err
		}
		if err := l.buildRuleset(); err != nil {
			return nil, err
		}
	}
	child, err := l.command(command)
	if err != nil {
		return nil, err
	}
	l.keepDescriptors(command)
	if s.plan.Namespaces {
		l.process.hooksInUse = s.hooks
		l.enterNamespaces(planMounts(s.Policy, slices.Concat(s.shields, s.hooks.begin())))
	}
	l.supervise(child)
	return l.start()
}

// start clones the supervisor with every signal blocked: a Go handler must never run in it.
func (l *launch) start() (Process, error) {
	flags := unix.CLONE_VM | int(unix.SIGCHLD)
	if l.plan.Namespaces {
		flags |= unix.CLONE_NEWNS | unix.CLONE_NEWPID
	}
	if l.plan.userNamespace {
		flags |= unix.CLONE_NEWUSER
	}
	all, saved := new(^uint64(0)), new(uint64)
	server := l.process.program.Block(nil)
	server.Call("sigprocmask", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, unsafe.Pointer(all), unsafe.Pointer(saved), signalSetSize)
	clone := server.Call("clone", unix.SYS_CLONE, flags).OnZero(l.supervisor.First()).OnError(nil)
	server.Call("sigprocmask", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, unsafe.Pointer(saved), 0, signalSetSize)
	server.Run()
	if !clone.Ran() {
		return nil, l.process.program.Err()
	}
	if clone.Result() < 0 {
		return nil, os.NewSyscallError("clone", syscall.Errno(-clone.Result()))
	}
	l.process.pid = clone.Result()
	if l.ruleset >= 0 {
		l.finishRuleset()
	}
	if l.process.broker != nil {
		l.process.broker.start(l.process.pid)
	}
	return l.process, nil
}

// keepDescriptors leaves the supervisor with the call's own descriptors and no others.
func (l *launch) keepDescriptors(command Command) {
	for number, file := range []*os.File{command.Stdin, command.Stdout, command.Stderr} {
		if file != nil {
			l.supervisor.Call("dup", unix.SYS_DUP3, file.Fd(), number, 0)
		}
	}
	first := 3
	for _, kept := range slices.Sorted(slices.Values(l.theirs)) {
		if kept > first {
			l.supervisor.Call("close_range", unix.SYS_CLOSE_RANGE, first, kept-1, 0)
		}
		first = kept + 1
	}
	l.supervisor.Call("close_range", unix.SYS_CLOSE_RANGE, first, -1, 0)
}

// command returns the steps from a new process to the running program.
func (l *launch) command(command Command) (*sysprog.Block, error) {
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
	env, dir := l.env, l.Policy.Dir
	if l.private != "" {
		home := l.furnishPrivate(b)
		temp := l.private + "/tmp" // zsh ignores TMPDIR, and keeps here-documents at TMPPREFIX
		env = env.with("HOME="+home, "TMPDIR="+temp, "TMPPREFIX="+temp+"/zsh").with(l.plan.networkEnv()...).with(l.added...)
		if dir == "" {
			dir = home
		}
	}
	if dir != "" {
		b.Call("enter the working directory "+dir, unix.SYS_CHDIR, dir)
	}
	l.setLimits(b)
	if !l.Policy.Off {
		if err := l.confine(b); err != nil {
			return nil, err
		}
	}
	defaultAction := unsafe.Pointer(new([4]uint64))
	for signal := 1; signal <= 64; signal++ {
		if signal != int(unix.SIGKILL) && signal != int(unix.SIGSTOP) {
			b.Call("sigaction", unix.SYS_RT_SIGACTION, signal, defaultAction, 0, signalSetSize)
		}
	}
	l.process.executing = b.Call("sigprocmask", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, unsafe.Pointer(new(uint64)), 0, signalSetSize)
	argv, err := syscall.SlicePtrFromStrings(append([]string{l.argv0}, command.Args...))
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
func (l *launch) confine(b *sysprog.Block) error {
	header, none := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, new([2]unix.CapUserData)
	b.Call("drop capabilities", unix.SYS_CAPSET, unsafe.Pointer(header), unsafe.Pointer(none))
	b.Call("set no_new_privs", unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1)
	l.grantOwnPaths(b)
	// The filter goes first: the kernel compiles it while the server finishes the ruleset.
	if !l.plan.filter.needsBroker() {
		l.installFilter(b, 0)
	} else if err := l.installWithBroker(b); err != nil {
		return err
	}
	l.enforceRuleset(b)
	return nil
}

func (l *launch) installFilter(b *sysprog.Block, flags int) *sysprog.Step {
	return b.Call("install the seccomp filter", unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, unsafe.Pointer(l.plan.filter.compiled()))
}

// supervise starts the command and reaps until it ends. The doorbell then closes if nothing is
// left, or rings first if something is.
func (l *launch) supervise(command *sysprog.Block) {
	p := l.process
	finish := p.program.Block(l.exit)
	p.finished = finish.Call("getpid", unix.SYS_GETPID)
	finish.Call("close", unix.SYS_CLOSE, l.doorbell).Then(l.exit.First())

	linger := p.program.Block(l.exit)
	linger.Call("ring", unix.SYS_WRITE, l.doorbell, "!", 1).OnError(nil)
	l.reapForever(linger, nil).OnError(finish.First())

	check := p.program.Block(l.exit).Call("wait", unix.SYS_WAIT4, -1, 0, unix.WALL|unix.WNOHANG)
	check.OnZero(linger.First()).OnError(finish.First()).Then(check)

	ended := p.program.Block(l.exit)
	p.commandEnded = ended.Call("getpid", unix.SYS_GETPID)
	p.commandEnded.Then(check)

	pid := l.supervisor.Call("clone", unix.SYS_CLONE, unix.CLONE_VM|int(unix.SIGCHLD)).OnZero(command.First())
	l.supervisor.Call("close_range", unix.SYS_CLOSE_RANGE, 0, 2, 0)
	l.watchForChildren()
	l.reapForever(l.supervisor, unsafe.Pointer(&p.status)).OnResultOf(pid, ended.First())
}
