//go:build linux && (amd64 || arm64)

package locate

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

// walk follows links one by one, from a folder that has none. Nothing rests on it being right, for
// its result is opened by exactly.
func (f finder) walk(dir, rest string, follow bool) (*Place, error) {
	for links := 0; ; {
		name, after, _ := strings.Cut(strings.TrimLeft(rest, "/"), "/")
		isLast := strings.Trim(after, "/") == ""
		unchanged := strings.TrimSuffix(dir, "/") + "/" + strings.TrimLeft(rest, "/")
		if isLast && (!follow || name == "" || name == "." || name == "..") {
			return f.exactly(unchanged)
		}
		path := filepath.Join(dir, name)
		link, err := f.readLink(dir, name)
		switch {
		case isLast && err != nil:
			return f.exactly(unchanged)
		case errors.Is(err, unix.EINVAL): // no link
			dir = path
			rest = after
			continue
		case err != nil:
			return nil, err
		case links == paths.MaxLinks:
			return nil, unix.ELOOP
		}
		links++
		if pid, inProcess := ProcessIn(path); inProcess {
			// Such a link leads to an open file, whatever it says.
			if !f.Owns(pid) {
				return nil, unix.EACCES
			}
			if isLast {
				return byDescriptor(f.seen(path))
			}
		}
		if filepath.IsAbs(link) {
			dir = "/"
		}
		rest = link + strings.TrimLeft(rest, "/")[len(name):]
	}
}

// seen returns the server's name for one of the caller's paths.
func (f finder) seen(path string) string {
	if f.ownMount(path) {
		return procfs.File(f.thread, "root") + path
	}
	return path
}

func (f finder) readLink(dir, name string) (string, error) {
	if dir != "/proc" || name != "self" && name != "thread-self" {
		return readLink(strings.TrimSuffix(f.seen(dir), "/") + "/" + name)
	}
	process, thread := procfs.IDsOf(f.thread, f.PrivateProc)
	if name == "self" {
		return strconv.Itoa(process), nil
	}
	return strconv.Itoa(process) + "/task/" + strconv.Itoa(thread), nil
}

// ProcessIn returns the process that a path under /proc belongs to.
func ProcessIn(path string) (pid int, ok bool) {
	rest, ok := strings.CutPrefix(path, "/proc/")
	number, _, _ := strings.Cut(rest, "/")
	pid, err := strconv.Atoi(number)
	return pid, ok && err == nil
}

// Owns reports whether a process, as the call's /proc numbers it, is the call's. The supervisor is
// not: it shares the server's memory.
func (c Call) Owns(pid int) bool {
	if c.PrivateProc {
		return pid != 1
	}
	return procfs.Descends(pid, c.Supervisor)
}
