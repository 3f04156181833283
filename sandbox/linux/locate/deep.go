//go:build linux && (amd64 || arm64)

package locate

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

// TooDeepError is for a name that its caller can reach, but whose full path is too long for a system call.
type TooDeepError struct {
	// Above is a path on the way to the name.
	Above string
}

func (*TooDeepError) Error() string { return "the full path is too long" }

func (*TooDeepError) Unwrap() error { return unix.ENAMETOOLONG }

// explainLength tells a path that is too long as a whole from one with a part that is.
func explainLength(path string, err error) error {
	if errors.Is(err, unix.ENAMETOOLONG) && len(path) >= unix.PathMax {
		return &TooDeepError{Above: path}
	}
	return err
}

// maxClimbed bounds the search for a folder whose path is short enough.
const maxClimbed = 4096

// tooDeepAt returns the error for one of /proc's links, to a folder whose path is too long to be read.
func tooDeepAt(link string) error {
	folder, err := unix.Open(link, pathOnly, 0)
	for climbed := 0; err == nil; climbed++ {
		below := folder
		path, unread := readLink(procfs.OwnDescriptor(below))
		if unread == nil {
			unix.Close(below)
			return &TooDeepError{Above: path}
		}
		err = unread
		if climbed < maxClimbed {
			folder, err = unix.Openat(below, "..", pathOnly, 0)
		}
		unix.Close(below)
	}
	return unix.ENAMETOOLONG
}
