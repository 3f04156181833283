//go:build linux && (amd64 || arm64)

package linux

import (
	"os"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/sysprog"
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
	*confinement
	process    *process
	exit       *sysprog.Block
	supervisor *sysprog.Block

	// theirs holds the descriptors that the supervisor keeps, and the server closes once it has started.
	theirs  []int
	endPipe int
	ruleset int
	// private holds the call's TMPDIR.
	private    string
	unreadable unreadable
}

const signalSetSize = 8

func newLaunch(c *confinement) (*launch, error) {
	p := &process{confinement: c}
	l := &launch{confinement: c, process: p, ruleset: -1, exit: p.program.Block(nil)}
	var err error
	p.endPipe, l.endPipe, err = l.pipe()
	if err != nil {
		return nil, err
	}
	exit := l.exit.Call("exit", unix.SYS_EXIT_GROUP, 127)
	exit.OnError(exit)
	l.supervisor = p.program.Block(l.exit)
	if c.plan.Namespaces {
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

func (c *confinement) Start(command sandbox.Command) (sandbox.Process, error) {
	l, err := newLaunch(c)
	if err != nil {
		return nil, err
	}
	defer l.release()
	if !c.Policy.Off {
		l.unreadable, err = c.planUnreadable()
		if err != nil {
			return nil, err
		}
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
	if c.plan.Namespaces {
		l.enterNamespaces(planMounts(c.Policy, l.process.privateDir, l.unreadable.covered))
	}
	l.supervise(child)
	return l.start()
}

// start clones the supervisor with every signal blocked: a Go handler must never run in it.
func (l *launch) start() (sandbox.Process, error) {
	flags := unix.CLONE_VM | int(unix.SIGCHLD)
	if l.plan.Namespaces {
		flags |= unix.CLONE_NEWNS | unix.CLONE_NEWPID
	}
	if l.plan.userNamespace {
		flags |= unix.CLONE_NEWUSER
	}
	all := new(^uint64(0))
	saved := new(uint64)
	server := l.process.program.Block(nil)
	server.Call("sigprocmask", unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, unsafe.Pointer(all),
		unsafe.Pointer(saved), signalSetSize)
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
		l.process.broker.Start(l.process.pid)
	}
	return l.process, nil
}

// keepDescriptors leaves the supervisor with the call's own descriptors and no others.
func (l *launch) keepDescriptors(command sandbox.Command) {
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

// supervise starts the command, and reaps until every process of the call is gone.
func (l *launch) supervise(command *sysprog.Block) {
	p := l.process
	finish := p.program.Block(l.exit)
	l.finish(finish)

	linger := p.program.Block(l.exit)
	linger.Call("report lingering processes", unix.SYS_WRITE, l.endPipe, "!", 1).OnError(nil)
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

// finish appends the supervisor's last steps, for when no other process of the call is left.
func (l *launch) finish(b *sysprog.Block) {
	l.process.finished = b.Call("getpid", unix.SYS_GETPID)
	b.Call("close", unix.SYS_CLOSE, l.endPipe).Then(l.exit.First())
}
