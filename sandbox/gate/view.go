package gate

import (
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// Kind is what a name stands for.
type Kind int

// The kinds. File is anything but a folder or a symbolic link.
const (
	Absent Kind = iota
	File
	Folder
	Link
)

// View is all that a Judge knows of the file system. Its paths are absolute, and it follows no link
// at the end of one. An error for a path that is not there holds fs.ErrNotExist or ENOTDIR.
type View interface {
	Lstat(path string) (Kind, error)
	ReadLink(path string) (string, error)
	// ReadFile returns a regular file of at most MaxChecked bytes.
	ReadFile(path string) ([]byte, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	// MadeByCall reports whether the call that is being judged made a folder, or one above it.
	MadeByCall(dir string) bool
}

// MaxChecked is the size of the largest file whose content is judged.
const MaxChecked = 1 << 20

// see notes a failure to look, unless no call could have caused it. The judge then refuses.
func (j *Judge) see(path string, err error) {
	absent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	if err != nil && !absent && j.unseen == "" && j.policy.Gates(path) {
		j.unseen = path
	}
}

func (j *Judge) kind(path string) Kind {
	kind, err := j.view.Lstat(path)
	j.see(path, err)
	return kind
}

func (j *Judge) has(dir, name string) bool { return j.kind(filepath.Join(dir, name)) != Absent }

func (j *Judge) read(path string) []byte {
	data, err := j.view.ReadFile(path)
	j.see(path, err)
	return data
}

func (j *Judge) list(dir string) []fs.DirEntry {
	entries, err := j.view.ReadDir(dir)
	j.see(dir, err)
	return entries
}

// trace resolves a path that is given in a resolved folder.
func (j *Judge) trace(dir, path string) (target string, passed []string) {
	return paths.TraceFrom(dir, path, func(step string) (string, error) {
		link, err := j.view.ReadLink(step)
		if !errors.Is(err, syscall.EINVAL) { // it is there, and is no link
			j.see(step, err)
		}
		return link, err
	})
}

func (j *Judge) resolve(dir, path string) string {
	target, _ := j.trace(dir, path)
	return target
}
