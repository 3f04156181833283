package mcpcc

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// staged is a file that waits beside its path. A rename puts it in place, so that no reader sees
// half of it and a running server keeps its own. The zero value has nothing to put in place.
type staged struct{ temporary, path string }

func stagedFor(path string) staged {
	return staged{filepath.Join(filepath.Dir(located(path)), ".mcpcc-"+rand.Text()), path}
}

// stage writes contents beside path. It does not sync: like the program itself, an artifact can be built again.
func stage(path string, mode fs.FileMode, contents ...io.Reader) (staged, error) {
	if path == os.DevNull {
		return staged{}, nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return staged{}, fmt.Errorf("%s is in the way, and is not a regular file", path)
	}
	s := stagedFor(path)
	file, err := os.OpenFile(s.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		for i := 0; i < len(contents) && err == nil; i++ {
			_, err = io.Copy(file, contents[i]) // from a file this is copy_file_range, which reflinks where it can
		}
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		s.discard()
		return staged{}, fmt.Errorf("writing %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	return s, nil
}

func (s staged) commit() error {
	if s.temporary == "" {
		return nil
	}
	return os.Rename(s.temporary, s.path)
}

// discard does nothing to a file that was committed.
func (s staged) discard() { _ = os.Remove(s.temporary) }
