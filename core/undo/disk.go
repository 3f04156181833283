package undo

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// disk looks at the real files behind a tree, also where their modes forbid it.
type disk struct {
	system
	*tree
	// unlocked holds the true modes of the folders that have been opened up.
	unlocked map[*node]fs.FileMode
	buffer   []byte
}

func newDisk(t *tree) *disk {
	return &disk{tree: t, unlocked: map[*node]fs.FileMode{}, buffer: make([]byte, 128<<10)}
}

// visit returns the status of a node. If that is a folder, its owner can then use it until relock.
func (d *disk) visit(n *node, needs fs.FileMode) (status, error) {
	path := n.path()
	now, err := d.look(path)
	if err != nil || !now.Mode.IsDir() {
		return now, err
	}
	actual := now.Mode
	if mode, isUnlocked := d.unlocked[n]; isUnlocked {
		now.Mode = mode
	}
	if actual&needs == needs || int(now.UID) != os.Geteuid() || !paths.WithinAny(path, d.grants) {
		return now, nil
	}
	if err := d.chmod(path, actual|needs); err != nil {
		return now, err
	}
	d.unlocked[n] = now.Mode
	return now, nil
}

// The rights that a folder's owner needs.
const (
	toLook   fs.FileMode = 0o500
	toChange fs.FileMode = 0o700
)

// relock gives each folder below a node its true mode again.
func (d *disk) relock(n *node) (err error) {
	if len(d.unlocked) == 0 {
		return nil
	}
	for _, child := range n.holds {
		err = errors.Join(err, d.relock(child))
	}
	return errors.Join(err, d.relockOne(n))
}

func (d *disk) relockOne(n *node) error {
	mode, isUnlocked := d.unlocked[n]
	if !isUnlocked {
		return nil
	}
	delete(d.unlocked, n)
	return d.chmod(n.path(), mode)
}

func (d *disk) close() error {
	defer d.forget()
	return d.relock(d.root)
}

// openAnyway opens a regular file, even one whose mode keeps out its owner.
func (s *system) openAnyway(path string, flags int, mode fs.FileMode) (*os.File, error) {
	file, err := s.open(path, flags)
	if !errors.Is(err, fs.ErrPermission) || mode&0o600 == 0o600 || s.chmod(path, mode|0o600) != nil {
		return file, err
	}
	file, err = s.open(path, flags)
	_ = s.chmod(path, mode) // it worked a moment ago
	return file, err
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// addSum completes the state of a link, or of a file that can be read.
func (d *disk) addSum(path string, now *state) {
	sum := crc32.New(castagnoli)
	switch now.Mode.Type() {
	case fs.ModeSymlink:
		target, err := d.readLink(path)
		now.HasSum = err == nil
		_, _ = io.WriteString(sum, target)
	case 0:
		file, err := d.openAnyway(path, os.O_RDONLY, now.Mode)
		if err != nil {
			return
		}
		defer file.Close()
		_, err = io.CopyBuffer(sum, io.LimitReader(file, now.Size), d.buffer)
		now.HasSum = err == nil
	}
	now.Sum = sum.Sum32()
}

// list returns the paths of what a folder holds.
func (s *system) list(folder string) ([]string, error) {
	file, err := s.open(folder, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(-1)
	for i, name := range names {
		names[i] = filepath.Join(folder, name)
	}
	return names, err
}
