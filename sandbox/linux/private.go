//go:build linux && (amd64 || arm64)

package linux

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/sysprog"
)

const privatePrefix = "cli2mcp-call-"

func (l *launch) choosePrivate() (err error) {
	if l.plan.privateShm {
		l.private = "/dev/shm/call-" + strconv.FormatUint(uint64(rand.Uint32()), 10)
		return nil
	}
	l.private, err = os.MkdirTemp(l.tempParent, privatePrefix+strconv.Itoa(os.Getpid())+"-")
	if err != nil {
		return fmt.Errorf("making the call's private folder: %w; set TMPDIR to a writable folder", err)
	}
	l.process.privateDir = l.private
	l.process.privateLock, _ = lock(l.private) // a file system without locks only risks the folder being swept
	return nil
}

func lock(dir string) (*os.File, error) {
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err == nil {
		err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	}
	return file, err
}

var swept sync.Map // of folders

// sweepPrivate removes the private folders that a killed server left in parent. The lock decides,
// since process ids get reused, and mean nothing across pid namespaces.
func sweepPrivate(parent string) {
	if _, done := swept.LoadOrStore(parent, true); done {
		return
	}
	folder, err := os.Open(parent)
	if err != nil {
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(1 << 16)
	for _, name := range names {
		var pid int
		var info unix.Stat_t
		if !strings.HasPrefix(name, privatePrefix) {
			continue
		}
		dir := filepath.Join(parent, name)
		_, _ = fmt.Sscanf(name, privatePrefix+"%d-", &pid)
		if pid <= 0 || unix.Lstat(dir, &info) != nil || int(info.Uid) != os.Geteuid() {
			continue
		}
		// A new folder may not be locked yet.
		if !paths.Exists(procfs.File(pid, "stat")) || time.Since(time.Unix(info.Mtim.Unix())) > 2*time.Second {
			held, err := lock(dir)
			if !errors.Is(err, unix.EWOULDBLOCK) {
				removePrivate(dir)
			}
			held.Close()
		}
	}
}

// furnishPrivate makes the call's own folders, and returns its variables and where it runs.
func (l *launch) furnishPrivate(b *sysprog.Block) (env sandbox.Environment, workDir string) {
	if l.plan.privateShm {
		b.Call("make "+l.private, unix.SYS_MKDIRAT, unix.AT_FDCWD, l.private, 0o700)
	}
	private := openExact(b, l.private)
	folder := func(name string, mode int) string {
		b.Call("make "+name, unix.SYS_MKDIRAT, private, name, mode)
		return l.private + "/" + name
	}
	temp := folder("tmp", 0o700)
	home := paths.Home()
	workDir = l.Policy.Dir
	if l.ThrowAwayHome {
		home = folder("home", 0o700)
		l.linkInstallation(b, private)
	}
	if home == "" || workDir == "" {
		unwritable := folder("empty", 0o500) // what a program saved here would vanish with the call
		home = cmp.Or(home, unwritable)
		workDir = cmp.Or(workDir, unwritable)
	}
	return l.Env.With("HOME=" + home).WithTemp(temp), workDir
}

// furnishRoots gives the call its own copy of the authorities to trust, and returns its path.
func (l *launch) furnishRoots(b *sysprog.Block) (string, error) {
	const name = "roots.pem"
	roots, err := l.roots()
	if err != nil {
		return "", fmt.Errorf("making the proxy's authority: %w", err)
	}
	file := b.Call("make "+name, unix.SYS_OPENAT, openExact(b, l.private), name,
		unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o400)
	b.Call("write "+name, unix.SYS_WRITE, file, unsafe.Pointer(&roots[0]), len(roots))
	return l.private + "/" + name, nil
}

// linkInstallation shows in a throw-away home what the program is installed with in the real one,
// since version managers find it through HOME.
func (l *launch) linkInstallation(b *sysprog.Block, private *sysprog.Step) {
	home := paths.Resolve(paths.Home())
	for _, path := range l.Policy.Installed {
		name, inHome := strings.CutPrefix(path, home+"/")
		if !inHome {
			continue
		}
		for i, char := range name {
			if char == '/' {
				b.Call("mkdir", unix.SYS_MKDIRAT, private, "home/"+name[:i], 0o700).OnError(nil)
			}
		}
		b.Call("link "+path, unix.SYS_SYMLINKAT, path, private, "home/"+name).OnError(nil)
	}
}

// removePrivate deletes a call's folder, even if the call took away its own permissions.
func removePrivate(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	if root, err := os.OpenRoot(dir); err == nil {
		defer root.Close()
		_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = root.Chmod(name, 0o700)
			}
			return nil
		})
	}
	_ = os.RemoveAll(dir)
}
