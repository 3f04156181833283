//go:build linux && (amd64 || arm64)

package keeper

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// errNotOwn means that a request is for none of the things that a call gets to itself.
var errNotOwn = errors.New("not the call's own")

// maxTerminals bounds the ptys that a call has at a time. The machine has only a few thousand.
const maxTerminals = 256

// serveOwn gives a call what programs find at fixed paths: ptys, shared memory, unnamed files in /tmp
// and their own part of /proc. Landlock can grant none of them without granting everyone's.
func (k *Keeper) serveOwn(r *request) error {
	path := r.file.Path
	switch {
	case !k.Filter.OwnObjects:
		return errNotOwn
	case k.sharedMemory(path) != "":
		return k.serveSharedMemory(r)
	case r.call.Operation != seccomp.Open:
		return errNotOwn
	}
	o := newOpening(r)
	var err error
	switch terminal, isTerminal := k.terminals[path]; {
	case o.has(unix.O_PATH):
		return errNotOwn
	case path == "/dev/ptmx" || path == "/dev/pts/ptmx":
		err = k.openNewTerminal(o)
	case isTerminal && !isRemoved(terminal):
		o.file, err = unix.Open(procfs.OwnDescriptor(terminal), o.flagsForDevice(), 0)
	case o.has(unix.O_TMPFILE) && k.isSharedTemp(path):
		err = k.openPrivate(o, k.Private+"/tmp")
	case k.Filter.AllOpens && !k.Filter.Reads && !o.alters() && mayLeadIntoProc(path):
		err = k.openInProc(o)
	default:
		return errNotOwn
	}
	return o.answer(err)
}

func (o *opening) answer(err error) error {
	if err != nil {
		return err
	}
	o.AnswerWithFile(o.file, o.has(unix.O_CLOEXEC), false)
	return notify.ErrAnswered
}

func (o *opening) flagsForDevice() int {
	return o.flags&(unix.O_ACCMODE|unix.O_NONBLOCK) | unix.O_NOCTTY | unix.O_CLOEXEC
}

func (k *Keeper) openNewTerminal(o *opening) error {
	k.forgetTerminals(isRemoved)
	if len(k.terminals) >= maxTerminals {
		return unix.ENOSPC
	}
	master, err := locate.OpenAsSeen(o.Thread(), paths.Resolve(o.request.file.Path), o.flagsForDevice())
	if err != nil {
		return err
	}
	number, _ := unix.IoctlGetUint32(master, unix.TIOCGPTN) // if it is no pty, the next step fails
	slave, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCGPTPEER, unix.O_PATH|unix.O_CLOEXEC)
	if errno != 0 {
		_ = unix.Close(master)
		return errno
	}
	k.forgetTerminals(isRemoved) // one may have closed meanwhile, and left its number to this
	if k.terminals == nil {
		k.terminals = map[string]int{}
	}
	k.terminals["/dev/pts/"+strconv.Itoa(int(number))] = int(slave)
	o.file = master
	return nil
}

// isRemoved reports whether a pty's master is closed. Its number may then be someone else's, but never its inode.
func isRemoved(terminal int) bool {
	var info unix.Stat_t
	return unix.Fstat(terminal, &info) != nil || info.Nlink == 0
}

func (k *Keeper) forgetTerminals(which func(terminal int) bool) {
	for path, terminal := range k.terminals {
		if which(terminal) {
			_ = unix.Close(terminal)
			delete(k.terminals, path)
		}
	}
}

// isSharedTemp reports whether a path is a folder that tmpfile uses whatever TMPDIR says, and is not granted.
func (k *Keeper) isSharedTemp(path string) bool {
	path = filepath.Clean(path)
	return (path == "/tmp" || path == "/var/tmp") && k.zoneOf(paths.Resolve(path)) == outside
}

// openPrivate opens a path in the call's private folder in place of the one that was asked for.
func (k *Keeper) openPrivate(o *opening, path string) (err error) {
	o.place, err = k.find(o.request, locate.Name{Thread: o.Thread(), Dir: unix.AT_FDCWD, Path: path}, false)
	if err != nil {
		return err
	}
	defer o.place.Close()
	if !k.IsPrivate(o.place.Path) {
		return unix.EACCES
	}
	if err := o.failsAnyway(); err != nil {
		return err
	}
	if !o.place.Exists || o.has(unix.O_TMPFILE) {
		return k.create(o)
	}
	return k.openExisting(o)
}

// sharedMemory returns the private file that stands for a name in /dev/shm, or "" if none does.
func (k *Keeper) sharedMemory(path string) string {
	name, isShared := strings.CutPrefix(path, "/dev/shm/")
	if !isShared || !k.Filter.NoNamespaces || strings.Trim(name, ".") == "" || strings.Contains(name, "/") {
		return ""
	}
	if k.zoneOf(path) != outside || k.Policy.Reads(path) && paths.Exists(path) {
		return ""
	}
	return k.Private + "/shm." + name
}

// serveSharedMemory covers what shm_open and sem_open do.
func (k *Keeper) serveSharedMemory(r *request) error {
	path := k.sharedMemory(r.file.Path)
	switch operation := r.call.Operation; {
	case operation == seccomp.Open && !newOpening(r).has(unix.O_PATH):
		o := newOpening(r)
		return o.answer(k.openPrivate(o, path))
	case operation == seccomp.Link && k.sharedMemory(r.to.Path) != "":
		return unix.Link(path, k.sharedMemory(r.to.Path))
	case operation == seccomp.Unlink && r.flags() == 0:
		return unix.Unlink(path)
	}
	return errNotOwn
}

// mayLeadIntoProc is a quick test, since it is put to every open.
func mayLeadIntoProc(path string) bool {
	return slices.ContainsFunc([]string{"/proc", "/dev/fd", "/etc/mtab", "self/", "thread-self/"},
		func(start string) bool { return strings.HasPrefix(path, start) })
}

func (k *Keeper) openInProc(o *opening) (err error) {
	o.place, err = k.find(o.request, o.request.file, !o.has(unix.O_NOFOLLOW))
	if err != nil {
		return errNotOwn
	}
	defer o.place.Close()
	if !paths.Within(o.place.Path, "/proc") || o.failsAnyway() != nil || k.checkReading(o.place) != nil {
		return errNotOwn
	}
	return k.openExisting(o)
}
