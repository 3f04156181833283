//go:build linux && (amd64 || arm64)

package keeper

import (
	"cmp"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/gate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
)

func (k *Keeper) rename(r *request) error {
	switch flags := r.flags(); {
	case flags&unix.RENAME_WHITEOUT != 0:
		return unix.EPERM // it makes a device
	case flags != 0 && flags != unix.RENAME_NOREPLACE && flags != unix.RENAME_EXCHANGE:
		return unix.EINVAL
	}
	from, err := k.findToWrite(r, r.file, false)
	if err != nil {
		return unfound(err)
	}
	defer from.Close()
	to, err := k.findToWrite(r, r.to, false)
	if err != nil {
		return unfound(err)
	}
	defer to.Close()
	fromZone := k.zoneOfName(from)
	toZone := k.zoneOfName(to)
	if err := renameFailsAnyway(from, to, r.flags()); err != nil {
		return err
	}
	switch {
	case fromZone == outside || toZone == outside:
		k.lacks(from.Path, advice.Remove)
		k.lacks(to.Path, advice.Replace)
		return notify.ErrProceed
	case fromZone == ungated && toZone == ungated:
		return notify.ErrProceed
	case fromZone != toZone:
		return unix.EXDEV // the call could change the ungated side between the judgement and the move
	case to.Exists && from.Info.Dev == to.Info.Dev && from.Info.Ino == to.Info.Ino && !onlyChangesCase(from, to):
		return renameAt(from, to, r.flags()) // between two names of one file, it does nothing
	}
	return k.renameGated(from, to, r.flags())
}

// onlyChangesCase reports whether two names may be one, on a file system that folds case.
func onlyChangesCase(from, to *locate.Place) bool {
	return from.Path != to.Path && paths.Fold(from.Path) == paths.Fold(to.Path)
}

func renameAt(from, to *locate.Place, flags int) error {
	return unix.Renameat2(from.Dir, from.Entry, to.Dir, to.Entry, uint(flags))
}

// renameFailsAnyway returns the error that the rename would get with no sandbox, where judging it
// would make no sense.
func renameFailsAnyway(from, to *locate.Place, flags int) error {
	switch {
	case isDot(from), isDot(to) && flags != unix.RENAME_NOREPLACE:
		return unix.EBUSY
	case isDot(to):
		return unix.EEXIST
	case !from.Exists, !to.Exists && flags == unix.RENAME_EXCHANGE:
		return unix.ENOENT
	case to.Exists && flags == unix.RENAME_NOREPLACE:
		return unix.EEXIST
	}
	return nil
}

func isDot(place *locate.Place) bool {
	entry := strings.TrimRight(place.Entry, "/")
	return entry == "." || entry == ".."
}

func (k *Keeper) renameGated(from, to *locate.Place, flags int) error {
	exchanges := flags == unix.RENAME_EXCHANGE
	if !exchanges && from.Type() == unix.S_IFREG && to.Type() != unix.S_IFDIR && k.judge.Checks(to.Path) {
		return k.renameChecked(from, to)
	}
	denial := k.judgeMove(from, to)
	if exchanges {
		denial = cmp.Or(denial, k.judgeMove(to, from))
	} else if to.Exists {
		denial = cmp.Or(denial, k.judge.Remove(to.Path, kindOf(to)))
	}
	if err := k.refuse(denial); err != nil {
		return err
	}
	kind := sandbox.Move
	err := k.prepareMove(from, to)
	if exchanges {
		kind = sandbox.Exchange
		err = cmp.Or(err, k.prepareMove(to, from))
	}
	if err != nil {
		return err
	}
	err = k.observe(kind, from.Path, to.Path, func() error { return renameAt(from, to, flags) })
	if err == nil && !to.Exists && k.view.MadeByCall(from.Path) && from.Type() == unix.S_IFDIR {
		k.view.noteMade(to.Path)
	}
	return err
}

func (k *Keeper) judgeMove(from, to *locate.Place) *sandbox.Denial {
	kind := kindOf(from)
	if kind == gate.Folder {
		return k.judge.MoveFolder(from.Path, to.Path)
	}
	return cmp.Or(k.judge.Remove(from.Path, kind), k.judge.Write(to.Path, kind), k.judge.Unchecked(to.Path))
}

func (k *Keeper) prepareMove(from, to *locate.Place) error {
	kind := kindOf(from)
	if kind == gate.Folder || gate.Reshapes(from.Path, kind) || gate.Reshapes(to.Path, kindOf(to)) {
		reshaped()
	}
	if kind == gate.Folder && paths.Fold(filepath.Base(to.Path)) == ".git" {
		return k.detachConfig(from.Path, to.Path)
	}
	return k.prepareFor(to, kind)
}

// renameChecked puts a judged copy in place, since the call may still hold the original open.
func (k *Keeper) renameChecked(from, to *locate.Place) error {
	denial := cmp.Or(k.judge.Remove(from.Path, gate.File), k.judge.Write(to.Path, gate.File))
	if err := k.refuse(denial); err != nil {
		return err
	}
	content, err := k.view.ReadFile(from.Path)
	if err != nil {
		return err
	}
	if err := k.install(to, content, from.Info.Mode); err != nil {
		return err
	}
	return k.observe(sandbox.Remove, from.Path, "", func() error { return unix.Unlinkat(from.Dir, from.Entry, 0) })
}
