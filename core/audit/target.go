package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

const appendOnly = os.O_WRONLY | os.O_APPEND

var errLink = errors.New("a link has appeared in the path since the server started")

// target is where the log's path led at start-up.
type target struct {
	// path passes no link, unless isDescriptor is set.
	path string
	// isDescriptor is set for one of the server's own descriptors, which is what /dev/stderr names.
	isDescriptor bool
}

// resolve follows the links in an absolute path whose last part need not exist.
func resolve(path string) (target, error) {
	descriptors := "/proc/" + strconv.Itoa(os.Getpid()) + "/fd"
	if seen, err := filepath.EvalSymlinks("/proc/self/fd"); err == nil {
		descriptors = seen // /proc may belong to another pid namespace
	}
	for range paths.MaxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return target{}, err
		}
		found := target{path: filepath.Join(dir, name), isDescriptor: dir == descriptors}
		link, notLink := os.Readlink(found.path)
		if notLink == nil && !found.isDescriptor {
			path = link
			if !filepath.IsAbs(link) {
				path = dir + string(filepath.Separator) + link // Join would drop a link before ".."
			}
			continue
		}
		return found, nil
	}
	return target{}, fmt.Errorf("%s: too many links", path)
}

// open never waits for a pipe's reader.
func (t target) open(flags int) (*os.File, error) {
	flags |= syscall.O_NONBLOCK | syscall.O_NOCTTY
	if t.isDescriptor {
		return os.OpenFile(t.path, flags, 0)
	}
	return openWithoutLinks(t.path, flags)
}

// openAfterCheck refuses a link that is already there, for systems that cannot do so while opening.
func openAfterCheck(path string, flags int) (*os.File, error) {
	now, err := resolve(path)
	if err != nil {
		return nil, err
	}
	if now.path != path {
		return nil, &fs.PathError{Op: "open", Path: path, Err: errLink}
	}
	return os.OpenFile(path, flags, 0o600)
}

func openSink(path string) (sink, error) {
	target, err := resolve(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(target.path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		stream := &stream{target: target}
		return stream, stream.connect()
	case target.path == path:
		return file{target}, file{target}.append(nil, closingExtra)
	case errors.Is(err, fs.ErrNotExist):
		return file{target}, nil // the first line makes it
	}
	existing, err := target.open(appendOnly)
	if err != nil {
		return nil, err
	}
	return file{target}, existing.Close()
}
