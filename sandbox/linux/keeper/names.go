//go:build linux && (amd64 || arm64)

package keeper

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/gate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// nameChanges serve the operations that are neither an open nor a change of metadata. They run locked.
var nameChanges = map[seccomp.Operation]func(*Keeper, *request) error{
	seccomp.Mkdir:    (*Keeper).mkdir,
	seccomp.Mknod:    (*Keeper).mknod,
	seccomp.Symlink:  (*Keeper).symlink,
	seccomp.Link:     (*Keeper).link,
	seccomp.Unlink:   (*Keeper).remove,
	seccomp.Rmdir:    (*Keeper).remove,
	seccomp.Rename:   (*Keeper).rename,
	seccomp.Truncate: (*Keeper).truncate,
}

// zoneOfName is the zone that decides whether a name may be made or removed: its folder's.
func (k *Keeper) zoneOfName(place *locate.Place) zone {
	if k.isOtherCalls(place.Path) && !k.IsPrivate(place.Path) {
		return outside
	}
	return k.zoneOf(filepath.Dir(place.Path))
}

// withNewName judges a name that is new, and has create make it. What is not gated goes to the kernel.
func (k *Keeper) withNewName(r *request, name locate.Name, kind gate.Kind, create func(*locate.Place) error) error {
	place, err := k.findToWrite(r, name, false)
	if err != nil {
		return unfound(err)
	}
	defer place.Close()
	if place.Exists {
		return unix.EEXIST
	}
	if kind != gate.Folder && strings.HasSuffix(place.Entry, "/") {
		return unix.ENOENT
	}
	if k.zoneOfName(place) != gated {
		k.lacks(place.Path, advice.Create)
		return notify.ErrProceed
	}
	denial := k.judge.Write(place.Path, kind)
	if kind == gate.File && denial == nil {
		denial = k.judge.Unchecked(place.Path)
	}
	if err := k.refuse(denial); err != nil {
		return err
	}
	return k.makeName(place, kind, func() error { return create(place) })
}

// makeName has act make a name that has been judged.
func (k *Keeper) makeName(place *locate.Place, kind gate.Kind, act func() error) error {
	if err := k.prepareFor(place, kind); err != nil {
		return err
	}
	// git fills an empty folder, such as a submodule's, as it does a new one. The call could have remade it anyway.
	if filepath.Base(place.Path) == ".git" && isEmpty(place.Dir) {
		k.view.noteMade(filepath.Dir(place.Path))
	}
	return k.observe(sandbox.Create, place.Path, "", act)
}

// prepareFor comes before a name is made, or something is moved there.
func (k *Keeper) prepareFor(place *locate.Place, kind gate.Kind) error {
	if gate.Reshapes(place.Path, kind) {
		reshaped()
	}
	if k.judge.Adopts(place.Path) {
		folder := filepath.Dir(place.Path)
		return k.detachConfig(folder, folder)
	}
	return nil
}

func (k *Keeper) mkdir(r *request) error {
	return k.withNewName(r, r.file, gate.Folder, func(place *locate.Place) error {
		mode, err := k.newMode(r, place.Dir, uint32(r.rest(0))&0o1777)
		if err == nil {
			err = unix.Mkdirat(place.Dir, place.Entry, mode.bits)
		}
		if err == nil {
			mode.apply(place.Dir, strings.TrimRight(place.Entry, "/"))
			k.view.noteMade(place.Path)
		}
		return err
	})
}

func (k *Keeper) mknod(r *request) error {
	kind := uint32(r.rest(0)) & unix.S_IFMT
	if kind == unix.S_IFDIR || kind == unix.S_IFLNK {
		return notify.ErrProceed // it fails, whatever the name
	}
	return k.withNewName(r, r.file, gate.File, func(place *locate.Place) error {
		if kind == unix.S_IFCHR || kind == unix.S_IFBLK {
			return unix.EPERM
		}
		mode, err := k.newMode(r, place.Dir, uint32(r.rest(0))&0o1777)
		if err == nil {
			err = unix.Mknodat(place.Dir, place.Entry, kind|mode.bits, 0)
		}
		if err == nil {
			mode.apply(place.Dir, place.Entry)
		}
		return err
	})
}

func (k *Keeper) symlink(r *request) error {
	target, err := r.Text(r.call.Rest)
	if err == nil && target == "" {
		err = unix.ENOENT
	}
	if err != nil {
		return err
	}
	return k.withNewName(r, r.file, gate.Link, func(place *locate.Place) error {
		return unix.Symlinkat(target, place.Dir, place.Entry)
	})
}

// link joins only names that are both gated. Through any other, the file could be changed unjudged.
func (k *Keeper) link(r *request) error {
	if r.flags()&^(unix.AT_SYMLINK_FOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return unix.EINVAL
	}
	follow := r.flags()&unix.AT_SYMLINK_FOLLOW != 0 || strings.HasSuffix(r.file.Path, "/")
	source, err := k.findToWrite(r, r.file, follow)
	if err != nil {
		return unfound(err)
	}
	defer source.Close()
	file, err := source.File()
	if err != nil {
		return err
	}
	return k.withNewName(r, r.to, kindOf(source), func(place *locate.Place) error {
		if source.Type() == unix.S_IFDIR && isFolder(file) {
			return linkAt(r, file, place) // it fails
		}
		if k.zoneOf(source.Path) != gated {
			k.lacks(source.Path, advice.Write)
			return unix.EXDEV
		}
		if err := k.refuse(k.judge.Alias(source.Path)); err != nil {
			return err
		}
		return linkAt(r, file, place)
	})
}

// linkAt gives a file a new name. One that the caller opened itself lies on the call's own mount.
func linkAt(r *request, file int, place *locate.Place) error {
	linkIn := func(folder int) error {
		return unix.Linkat(unix.AT_FDCWD, procfs.OwnDescriptor(file), folder, place.Entry, unix.AT_SYMLINK_FOLLOW)
	}
	if err := linkIn(place.Dir); !errors.Is(err, unix.EXDEV) {
		return err
	}
	folder, err := locate.OpenAsSeen(r.Thread(), filepath.Dir(place.Path), unix.O_PATH)
	if err != nil {
		return err
	}
	defer unix.Close(folder)
	if err := r.StillWaiting(); err != nil {
		return err
	}
	return linkIn(folder)
}

func (k *Keeper) remove(r *request) error {
	flags := r.flags()
	if r.call.Operation == seccomp.Rmdir {
		flags = unix.AT_REMOVEDIR
	}
	if flags&^unix.AT_REMOVEDIR != 0 {
		return unix.EINVAL
	}
	place, err := k.findToWrite(r, r.file, false)
	if err != nil {
		return unfound(err)
	}
	defer place.Close()
	// Programs try both calls in turn, and the wrong one is no denial.
	mismatched := (place.Type() == unix.S_IFDIR) != (flags == unix.AT_REMOVEDIR)
	act := func() error { return unix.Unlinkat(place.Dir, place.Entry, flags) }
	switch {
	case !place.Exists:
		return unix.ENOENT
	case isDot(place):
		return act() // it fails
	case k.zoneOfName(place) != gated:
		k.lacks(place.Path, advice.Remove)
		return notify.ErrProceed
	case mismatched && k.judge.Remove(place.Path, kindOf(place)) == nil:
		return act() // it fails, and the kernel knows which error comes first
	case mismatched && flags == 0:
		return unix.EISDIR
	case mismatched:
		return unix.ENOTDIR
	}
	if err := k.refuse(k.judge.Remove(place.Path, kindOf(place))); err != nil {
		return err
	}
	if err := k.refuse(k.keepLiveSocket(place)); err != nil {
		return err
	}
	if gate.Reshapes(place.Path, kindOf(place)) {
		reshaped()
	}
	return k.observe(sandbox.Remove, place.Path, "", act)
}

// truncate is never handed back: before ABI 3, Landlock does not see it.
func (k *Keeper) truncate(r *request) error {
	size := int64(r.rest(0))
	if size < 0 {
		return unix.EINVAL
	}
	place, err := k.findToWrite(r, r.file, true)
	if err != nil {
		return err
	}
	defer place.Close()
	file, err := place.File()
	switch zone := k.zoneOf(place.Path); {
	case err != nil:
		return err
	case place.Type() == unix.S_IFDIR:
		return unix.EISDIR
	case zone == outside:
		k.lacks(place.Path, advice.Write)
		return unix.EACCES
	case k.MaxFileSize > 0 && uint64(size) > k.MaxFileSize && size > place.Info.Size:
		return unix.EFBIG
	case zone == gated:
		denial := cmp.Or(k.judge.Write(place.Path, gate.File), k.judge.Unchecked(place.Path))
		if err := k.refuse(denial); err != nil {
			return err
		}
	}
	act := func() error { return unix.Truncate(procfs.OwnDescriptor(file), size) }
	if k.zoneOf(place.Path) == ungated || place.Nameless || place.Type() != unix.S_IFREG {
		return act()
	}
	return k.observe(sandbox.Modify, place.Path, "", act)
}
