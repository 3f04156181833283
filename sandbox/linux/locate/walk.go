//go:build linux && (amd64 || arm64)

package locate

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

// walk follows links one by one, from a folder that has none. Nothing rests on it being right, for
// its result is opened by exactly.
func (f finder) walk(dir, rest string, follow bool, links int) (*Place, error) {
	for {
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
			if !isLast {
				return f.walkFrom(f.seen(path), after, follow, links)
			}
			place, err := byDescriptor(f.seen(path))
			if err == nil {
				place.Entry = strings.TrimLeft(rest, "/")
			}
			return place, err
		}
		if filepath.IsAbs(link) {
			dir = "/"
		}
		rest = link + strings.TrimLeft(rest, "/")[len(name):]
	}
}

// ErrDeleted is for a name in a deleted folder. Unlike any other that is missing, it can never appear.
var ErrDeleted = fmt.Errorf("the folder is deleted: %w", unix.ENOENT)

// walkFrom starts at the file behind one of /proc's links. A deleted folder has no path, but . and .. still work.
func (f finder) walkFrom(link, rest string, follow bool, links int) (*Place, error) {
	folder, err := byDescriptor(link)
	for err == nil && folder.Nameless && folder.Type() == unix.S_IFDIR {
		rest = strings.TrimLeft(rest, "/")
		name, after, _ := strings.Cut(rest, "/")
		var next *Place
		next, err = stepFromDeleted(folder.file, name)
		if err == nil && strings.Trim(after, "/") == "" {
			next.Dir = folder.file
			next.Entry = rest
			return next, nil
		}
		folder.Close()
		folder = next
		rest = after
	}
	if err != nil {
		return nil, err
	}
	folder.Close()
	if folder.Type() != unix.S_IFDIR {
		return nil, unix.ENOTDIR
	}
	return f.walk(folder.Path, rest, follow, links)
}

func stepFromDeleted(folder int, name string) (*Place, error) {
	if name == "." || name == ".." {
		return byDescriptor(procfs.OwnDescriptor(folder) + "/" + name)
	}
	if err := unix.Fstatat(folder, ".", &unix.Stat_t{}, 0); err != nil {
		return nil, err // it may not be searched
	}
	return nil, ErrDeleted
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
