package mcpcc

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
	"github.com/cli2mcp/cli2mcp/core/paths"
)

// serverImage is what a server holds: the running binary, and then a trailer that may be empty.
type serverImage struct {
	self    *os.File
	info    fs.FileInfo
	trailer string
}

// openImage returns the image of the program's server. The caller closes its file.
func (a artifacts) openImage() (serverImage, error) {
	path, err := os.Executable()
	if err != nil {
		return serverImage{}, err
	}
	self, err := os.Open(path)
	if err != nil {
		return serverImage{}, err
	}
	info, err := self.Stat()
	if err != nil {
		self.Close()
		return serverImage{}, err
	}
	return serverImage{self, info, driver.Trailer(a.Server, relativeTo(a.Server, a.Bundle))}, nil
}

// stageServer makes the server a hard link to one of others that has the right bytes, or else a copy of the
// running binary. It is never a link to that binary, which a write to the server would then change.
func (a artifacts) stageServer(image serverImage, others []string) (staged, error) {
	if !paths.Exists(a.Server) || driver.IsFile(a.Server) {
		for _, other := range others {
			if s, linked := image.link(other, a.Server); linked {
				return s, nil
			}
		}
	}
	s, err := stage(a.Server, 0o777, image.self, strings.NewReader(image.trailer))
	_ = os.Chtimes(s.temporary, time.Time{}, image.info.ModTime()) // without it, the next link copies again
	return s, err
}

// link stages a hard link to other, if that holds the image and the file system allows one.
func (image serverImage) link(other, path string) (s staged, linked bool) {
	if !image.mayBeAt(other) {
		return staged{}, false
	}
	s = stagedFor(path)
	if err := os.Link(other, s.temporary); err != nil {
		return staged{}, false
	}
	// The new name is judged, since the old one may have been given to another file meanwhile.
	if !image.isAt(s.temporary) {
		s.discard()
		return staged{}, false
	}
	return s, true
}

// mayBeAt goes by a file's status alone.
func (image serverImage) mayBeAt(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || !isOwn(info) || os.SameFile(info, image.info) {
		return false
	}
	sameMode := info.Mode()&0o100 == image.info.Mode()&0o100
	sameSize := info.Size() == image.info.Size()+int64(len(image.trailer))
	sameTime := info.ModTime().Unix() == image.info.ModTime().Unix()
	return sameMode && sameSize && sameTime
}

// isAt compares every byte, so that damage to one server does not spread to the next.
func (image serverImage) isAt(path string) bool {
	if !image.mayBeAt(path) {
		return false
	}
	file, err := paths.OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	wanted := io.MultiReader(io.NewSectionReader(image.self, 0, image.info.Size()), strings.NewReader(image.trailer))
	_, err = io.Copy(&comparison{rest: file}, wanted)
	return err == nil
}

// comparison is a writer that fails at the first bytes that are not the next ones of rest.
type comparison struct {
	rest   io.Reader
	buffer bytes.Buffer
}

func (c *comparison) Write(wanted []byte) (int, error) {
	c.buffer.Reset()
	_, err := io.CopyN(&c.buffer, c.rest, int64(len(wanted)))
	if err != nil || !bytes.Equal(c.buffer.Bytes(), wanted) {
		return 0, fs.ErrInvalid
	}
	return len(wanted), nil
}
