package mcpcc

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
	"github.com/cli2mcp/cli2mcp/core/paths"
)

// staged is a file that waits beside its path. A rename puts it in place, so that no reader sees
// half of it and a running server keeps its own. The zero value has nothing to put in place.
type staged struct{ temporary, path string }

// stage writes contents beside path. It does not sync: like the program itself, an artifact can be built again.
func stage(path string, mode fs.FileMode, contents ...io.Reader) (staged, error) {
	if path == os.DevNull {
		return staged{}, nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return staged{}, fmt.Errorf("%s is in the way, and is not a regular file", path)
	}
	s := staged{filepath.Join(filepath.Dir(located(path)), ".mcpcc-"+rand.Text()), path}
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

// stageServer copies the running binary, unless the server is such a copy already.
func (a artifacts) stageServer() (staged, error) {
	path, err := os.Executable()
	if err != nil {
		return staged{}, err
	}
	self, err := os.Open(path)
	if err != nil {
		return staged{}, err
	}
	defer self.Close()
	info, err := self.Stat()
	if err != nil {
		return staged{}, err
	}
	trailer := driver.Trailer(a.Server, relativeTo(a.Server, a.Bundle))
	if isCopy(a.Server, self, info, trailer) {
		return staged{}, nil
	}
	s, err := stage(a.Server, 0o777, self, strings.NewReader(trailer))
	_ = os.Chtimes(s.temporary, time.Time{}, info.ModTime()) // without it, the next link copies again
	return s, err
}

// isCopy reports whether path holds the original and then the trailer. It compares the size, the time
// and the two ends: the first page holds Go's build id, which is a hash of the rest.
func isCopy(path string, original io.ReaderAt, of fs.FileInfo, trailer string) bool {
	const page = 4096
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	sameMode := info.Mode()&0o100 == of.Mode()&0o100
	sameSize := info.Size() == of.Size()+int64(len(trailer))
	sameTime := info.ModTime().Unix() == of.ModTime().Unix()
	if !sameMode || !sameSize || !sameTime {
		return false
	}
	file, err := paths.OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	read := func(from io.ReaderAt, offset, length int64) []byte {
		data, _ := io.ReadAll(io.NewSectionReader(from, offset, length))
		return data
	}
	sameStart := bytes.Equal(read(file, 0, page), read(original, 0, page))
	return sameStart && string(read(file, of.Size(), int64(len(trailer)))) == trailer
}
