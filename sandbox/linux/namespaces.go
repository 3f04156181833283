//go:build linux && (amd64 || arm64)

package linux

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/sysprog"
)

// exactly opens a path without following any link, and a link at its end as itself. A
// concurrent call may be swapping links in a writable grant.
var exactly = &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}

func openExact(b *sysprog.Block, path string) *sysprog.Step {
	return b.Call("open "+path, unix.SYS_OPENAT2, unix.AT_FDCWD, path, unsafe.Pointer(exactly), unix.SizeofOpenHow)
}

// enterNamespaces gives the call a read-only view of every mount, but for its writable grants.
// That stops what Landlock does not see: chmod, chown, utimes, attributes and inode flags.
func (l *launch) enterNamespaces(mounts mounts) {
	b := l.supervisor
	if l.plan.userNamespace {
		writeFile(b, "/proc/self/setgroups", "deny")
		writeFile(b, "/proc/self/uid_map", fmt.Sprintf("%[1]d %[1]d 1", os.Geteuid()))
		writeFile(b, "/proc/self/gid_map", fmt.Sprintf("%[1]d %[1]d 1", os.Getegid()))
	}
	chooseFirstPID(b)
	// Before any other mount, so that no mount made here reaches the rest of the machine.
	b.Call("detach mounts", unix.SYS_MOUNT, 0, "/", 0, unix.MS_REC|unix.MS_SLAVE, 0)

	if !slices.Contains(mounts.writable, "/") {
		// Copies taken first keep the access that they have outside.
		copies := make([]*sysprog.Step, len(mounts.writable))
		for i, path := range mounts.writable {
			copies[i] = copyTree(b, openExact(b, path))
		}
		restrict(b, openExact(b, "/"), unix.MOUNT_ATTR_RDONLY)
		for i, path := range mounts.writable {
			attach(b, copies[i], path)
		}
	}
	for _, path := range mounts.hidden {
		attach(b, emptyMount(b, paths.IsDir(path)), path)
	}
	if l.plan.privateShm {
		b.Call("mount /dev/shm", unix.SYS_MOUNT, "private", "/dev/shm", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV,
			"mode=700,size="+strconv.FormatUint(l.Limits.Memory, 10))
	}
	if l.plan.privateTerminals {
		b.Call("mount /dev/pts", unix.SYS_MOUNT, "private", "/dev/pts", "devpts",
			unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NOEXEC, "ptmxmode=666,max=256")
	}
	if l.plan.privateProc {
		// hidepid hides the supervisor, whose command line is the server's.
		b.Call("mount /proc", unix.SYS_MOUNT, "proc", "/proc", "proc",
			unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "hidepid=ptraceable")
	}
}

// chooseFirstPID keeps calls from all having the same ids, which programs put in the names of files.
// A kernel without the setting numbers from 2.
func chooseFirstPID(b *sysprog.Block) {
	const lowest, choices = 4096, 24_000 // past the machine's own daemons, and below the least pid_max in use
	last := strconv.Itoa(lowest + rand.IntN(choices))
	file := b.Call("open", unix.SYS_OPENAT, unix.AT_FDCWD, "/proc/sys/kernel/ns_last_pid", unix.O_WRONLY|unix.O_CLOEXEC)
	file.OnError(nil)
	b.Call("write", unix.SYS_WRITE, file, last, len(last)).OnError(nil)
	b.Call("close", unix.SYS_CLOSE, file).OnError(nil)
}

func writeFile(b *sysprog.Block, path, text string) {
	file := b.Call("open "+path, unix.SYS_OPENAT, unix.AT_FDCWD, path, unix.O_WRONLY|unix.O_CLOEXEC)
	b.Call("write "+path, unix.SYS_WRITE, file, text, len(text))
	b.Call("close", unix.SYS_CLOSE, file)
}

func attach(b *sysprog.Block, tree *sysprog.Step, path string) {
	target := openExact(b, path)
	b.Call("mount "+path, unix.SYS_MOVE_MOUNT, tree, "", target, "",
		unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
	b.Call("close", unix.SYS_CLOSE, tree)
	b.Call("close", unix.SYS_CLOSE, target)
}

func copyTree(b *sysprog.Block, at *sysprog.Step) *sysprog.Step {
	return b.Call("copy a mount", unix.SYS_OPEN_TREE, at, "",
		unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
}

// emptyMount returns a mount that cannot be opened: an empty folder with no permissions, or a
// device on a mount that allows none.
func emptyMount(b *sysprog.Block, folder bool) *sysprog.Step {
	if !folder {
		null := copyTree(b, openExact(b, os.DevNull))
		restrict(b, null, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
		return null
	}
	empty := b.Call("make an empty mount", unix.SYS_FSOPEN, "tmpfs", unix.FSOPEN_CLOEXEC)
	b.Call("make an empty mount", unix.SYS_FSCONFIG, empty, unix.FSCONFIG_SET_STRING, "mode", "0", 0)
	b.Call("make an empty mount", unix.SYS_FSCONFIG, empty, unix.FSCONFIG_CMD_CREATE)
	tree := b.Call("make an empty mount", unix.SYS_FSMOUNT, empty, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_RDONLY)
	b.Call("close", unix.SYS_CLOSE, empty)
	return tree
}

func restrict(b *sysprog.Block, tree *sysprog.Step, set uint64) {
	attributes := &unix.MountAttr{Attr_set: set}
	b.Call("make mounts read-only", unix.SYS_MOUNT_SETATTR, tree, "", unix.AT_RECURSIVE|unix.AT_EMPTY_PATH,
		unsafe.Pointer(attributes), unix.MOUNT_ATTR_SIZE_VER0)
}
