//go:build linux && (amd64 || arm64)

package linux

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/sysprog"
)

func (l *launch) choosePrivate() (err error) {
	if l.plan.privateShm {
		l.private = "/dev/shm/call-" + strconv.FormatUint(uint64(rand.Uint32()), 10)
		return nil
	}
	l.private, err = os.MkdirTemp(l.layout.parent, privatePrefix+strconv.Itoa(os.Getpid())+"-")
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

// furnishPrivate makes the call's TMPDIR and HOME, and returns the latter.
func (l *launch) furnishPrivate(b *sysprog.Block) string {
	layout := l.layout
	if l.plan.privateShm {
		b.Call("make "+l.private, unix.SYS_MKDIRAT, unix.AT_FDCWD, l.private, 0o700)
	}
	dir := openExact(b, l.private)
	b.Call("make TMPDIR", unix.SYS_MKDIRAT, dir, "tmp", 0o700)
	if layout.realHome != "" {
		return layout.realHome
	}
	b.Call("make HOME", unix.SYS_MKDIRAT, dir, "home", 0o700)
	for _, link := range layout.links {
		for i, char := range link.name {
			if char == '/' {
				b.Call("mkdir", unix.SYS_MKDIRAT, dir, "home/"+link.name[:i], 0o700).OnError(nil)
			}
		}
		b.Call("link "+link.target, unix.SYS_SYMLINKAT, link.target, dir, "home/"+link.name)
	}
	return l.private + "/home"
}
