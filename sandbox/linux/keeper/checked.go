//go:build linux && (amd64 || arm64)

package keeper

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/gate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

// A call never holds a file whose content is checked. It writes a draft, and the keeper puts a copy of
// that in place if the judge agrees.

// maxStaged bounds the drafts that one call has open.
const maxStaged = 64

// stagedFile is a draft that the call may still be writing.
type stagedFile struct {
	draft *os.File
	path  string
	// isNew is set where the keeper made an inert file to hold the name meanwhile.
	isNew bool
}

// stage answers an open with a draft in memory. It is installed at the first request after the call has
// closed it, or when the call ends.
func (k *Keeper) stage(o *opening) error {
	place := o.place
	content := gate.ContentOf(place.Path)
	// git replaces a config whole, and whoever writes into one should learn at once that it failed.
	if place.Exists && (content == gate.GitConfig || place.Type() != unix.S_IFREG || !o.has(unix.O_TRUNC)) ||
		place.Nameless || len(k.staged) == maxStaged {
		return k.refuse(k.judge.Unchecked(place.Path))
	}
	if !place.Exists {
		if err := k.holdName(o, content); err != nil {
			return err
		}
	}
	draft, err := unix.MemfdCreate("draft", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	k.staged = append(k.staged, stagedFile{os.NewFile(uintptr(draft), "draft"), place.Path, !place.Exists})
	o.file, err = unix.Open(procfs.OwnDescriptor(draft), o.flags&(unix.O_ACCMODE|unix.O_APPEND)|unix.O_CLOEXEC, 0)
	if err == nil {
		_ = unix.Flock(o.file, unix.LOCK_SH) // it is released when the call has closed every copy
		o.closeFirst = true
	}
	return err
}

// holdName makes the file. A commondir gets its content at once, since git reads it back with no write between.
func (k *Keeper) holdName(o *opening, content gate.Content) error {
	placeholder := *o
	placeholder.flags = unix.O_CREAT | unix.O_WRONLY
	if err := k.makeName(o.place, gate.File, func() error { return k.create(&placeholder) }); err != nil {
		return err
	}
	defer unix.Close(placeholder.file)
	if content != gate.CommonDir {
		return nil
	}
	_, err := unix.Write(placeholder.file, []byte(gate.CommonDirText))
	return err
}

// settle installs the drafts that the call has closed, or with all every one.
func (k *Keeper) settle(all bool) {
	k.staged = slices.DeleteFunc(k.staged, func(file stagedFile) bool {
		if !all && unix.Flock(int(file.draft.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
			return false
		}
		defer file.draft.Close()
		k.lock()
		defer grants.Unlock()
		k.installDraft(file)
		return true
	})
}

func (k *Keeper) installDraft(file stagedFile) {
	place, err := k.Find(locate.Name{Path: file.path}, false)
	if err != nil {
		return // it has been removed or moved, as it could have been outside
	}
	defer place.Close()
	if place.Path != file.path || place.Type() != unix.S_IFREG {
		return
	}
	content, err := readChecked(io.NewSectionReader(file.draft, 0, gate.MaxChecked+1))
	if err != nil {
		err = k.refuse(k.judge.Unchecked(place.Path))
	}
	err = cmp.Or(err, k.refuse(k.judge.Write(place.Path, gate.File)))
	if err == nil {
		err = k.install(place, content, place.Info.Mode)
	}
	if err != nil && file.isNew {
		_ = k.observe(sandbox.Remove, place.Path, "", func() error { return unix.Unlinkat(place.Dir, place.Entry, 0) })
	}
}

// install replaces a checked file, if the judge takes the new content.
func (k *Keeper) install(place *locate.Place, content []byte, mode uint32) error {
	var old []byte
	if place.Exists {
		var err error
		old, err = k.view.ReadFile(place.Path)
		if err != nil || place.Type() != unix.S_IFREG {
			return k.refuse(k.judge.Unchecked(place.Path))
		}
	}
	if err := k.refuse(k.judge.Install(place.Path, old, content)); err != nil {
		return err
	}
	reshaped()
	kind := sandbox.Create
	if place.Exists {
		kind = sandbox.Modify
	}
	if place.Exists && bytes.Equal(old, content) {
		return nil
	}
	return k.observe(kind, place.Path, "", func() error { return replace(place, content, mode) })
}

// detachConfig replaces the config of a folder that is about to become the repository at gitDir. It is
// judged again, because the call may have written to it since.
func (k *Keeper) detachConfig(folder, gitDir string) error {
	place, err := k.Find(locate.Name{Path: filepath.Join(folder, "config")}, false)
	if err != nil {
		return err
	}
	defer place.Close()
	if !place.Exists || place.Type() == unix.S_IFDIR {
		return nil
	}
	content, err := k.view.ReadFile(place.Path)
	if err != nil {
		return err
	}
	if err := k.refuse(k.judge.Install(filepath.Join(gitDir, "config"), nil, content)); err != nil {
		return err
	}
	return k.observe(sandbox.Modify, place.Path, "", func() error { return replace(place, content, place.Info.Mode) })
}

// replace puts a new file at a name, in one step.
func replace(place *locate.Place, content []byte, mode uint32) error {
	name := ".cli2mcp-" + rand.Text()
	fd, err := unix.Openat(place.Dir, name, unix.O_CREAT|unix.O_EXCL|unix.O_WRONLY|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	_ = unix.Fchmod(fd, mode&0o777) // some file systems have no modes
	_, err = file.Write(content)
	err = errors.Join(err, file.Close())
	if err == nil {
		err = unix.Renameat(place.Dir, name, place.Dir, place.Entry)
	}
	if err != nil {
		_ = unix.Unlinkat(place.Dir, name, 0)
	}
	return err
}
