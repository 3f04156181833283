//go:build linux && (amd64 || arm64)

package keeper

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/gate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

// maxMade bounds the new folders that are remembered. Further ones count as the user's.
const maxMade = 1 << 16

// view shows the judge the real file system.
type view struct {
	// made holds the outermost folders that the call has made.
	made map[string]bool
}

func (*view) Lstat(path string) (gate.Kind, error) {
	var info unix.Stat_t
	if err := unix.Lstat(path, &info); err != nil {
		return gate.Absent, err
	}
	return cmp.Or(kinds[info.Mode&unix.S_IFMT], gate.File), nil
}

func (*view) ReadLink(path string) (string, error) { return os.Readlink(path) }

func (*view) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

func (*view) ReadFile(path string) ([]byte, error) {
	file, err := paths.OpenRegular(path)
	if errors.Is(err, paths.ErrNotRegular) && paths.IsDir(path) {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return readChecked(file)
}

func readChecked(from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, gate.MaxChecked+1))
	if len(content) > gate.MaxChecked {
		return nil, unix.EFBIG
	}
	return content, err
}

func (v *view) MadeByCall(dir string) bool {
	for ; len(v.made) > 0 && !paths.IsRoot(dir); dir = filepath.Dir(dir) {
		if v.made[dir] {
			return true
		}
	}
	return false
}

func (v *view) noteMade(dir string) {
	if v.made == nil {
		v.made = map[string]bool{}
	}
	if len(v.made) < maxMade && !v.MadeByCall(dir) {
		v.made[dir] = true
	}
}

// isEmpty takes an O_PATH descriptor of a folder.
func isEmpty(folder int) bool {
	listing, err := os.Open(procfs.OwnDescriptor(folder))
	if err != nil {
		return false
	}
	defer listing.Close()
	_, err = listing.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

// WithoutCapabilities acts with no more authority over files than a call has, though the server be
// root. It keeps only the right to look into the call's processes.
func WithoutCapabilities(action func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	header := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(header, &held[0]); err != nil {
		return err
	}
	lowered := held
	lowered[0].Effective &= 1 << unix.CAP_SYS_PTRACE
	lowered[1].Effective = 0
	if lowered == held {
		return action()
	}
	if err := unix.Capset(header, &lowered[0]); err != nil {
		return err
	}
	defer unix.Capset(header, &held[0]) //nolint:errcheck // raising what is permitted cannot fail
	return action()
}
