//go:build amd64 || arm64

package sandbox

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/sysprog"
)

func (l *launch) choosePrivate() (err error) {
	if l.plan.privateShm {
		l.private = "/dev/shm/call-" + strconv.FormatUint(uint64(rand.Uint32()), 10)
		return nil
	}
	l.private, err = os.MkdirTemp(l.layout.parent, privatePrefix)
	if err != nil {
		return fmt.Errorf("making the call's private folder: %w; set TMPDIR to a writable folder", err)
	}
	l.process.privateDir = l.private
	return nil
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
