//go:build linux && (amd64 || arm64)

package broker

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// readLocation returns the directory and the path, which is empty where the descriptor is the file.
func readLocation(r *notify.Request, at seccomp.Location) (dir int, path string, err error) {
	dir = unix.AT_FDCWD
	if at.Dir != seccomp.None {
		dir = r.Int(at.Dir)
	}
	if at.Path != seccomp.None && r.Args[at.Path] != 0 {
		path, err = r.Text(at.Path)
	}
	return dir, path, err
}

// baseOf returns the server's name for the caller's directory, and the path relative to it.
func baseOf(r *notify.Request, dir int, path string) (base, relative string) {
	for _, descriptors := range []string{"/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/"} {
		rest, ok := strings.CutPrefix(path, descriptors)
		number, rest, _ := strings.Cut(rest, "/")
		if _, err := strconv.Atoi(number); ok && err == nil {
			return procfs.File(r.Thread(), "fd/"+number), strings.TrimLeft(rest, "/")
		}
	}
	switch {
	case filepath.IsAbs(path):
		return procfs.File(r.Thread(), "root"), "." + path
	case dir == unix.AT_FDCWD:
		return procfs.File(r.Thread(), "cwd"), path
	}
	return procfs.File(r.Thread(), "fd/"+strconv.Itoa(dir)), path
}

// openAsCaller finds a file as the caller would, and says where it really is. It follows no other link
// of /proc, which would lead to the server's own files or into another process's mounts.
func openAsCaller(r *notify.Request, dir int, path string, follow bool) (file int, resolved string, err error) {
	how := &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	name, relative := baseOf(r, dir, path)
	file, err = unix.Open(name, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err == nil && relative != "" {
		defer unix.Close(file)
		file, err = unix.Openat2(file, relative, how)
	}
	if err != nil {
		return 0, "", err
	}
	resolved, err = os.Readlink(descriptorPath(file))
	err = errors.Join(err, r.StillWaiting())
	if err != nil {
		_ = unix.Close(file)
	}
	return file, resolved, err
}

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// withoutCapabilities acts with no more authority than the caller has, though the server be root.
func withoutCapabilities(action func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	header := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(header, &held[0]); err != nil {
		return err
	}
	if held[0].Effective|held[1].Effective == 0 {
		return action()
	}
	lowered := held
	lowered[0].Effective = 0
	lowered[1].Effective = 0
	if err := unix.Capset(header, &lowered[0]); err != nil {
		return err
	}
	defer unix.Capset(header, &held[0]) //nolint:errcheck // raising what is permitted cannot fail
	return action()
}
