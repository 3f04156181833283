//go:build linux && (amd64 || arm64)

package keeper

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/gate"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// knownFlags are those that open heeds. It ignores the rest, which openat2 would refuse.
const knownFlags = unix.O_ACCMODE | unix.O_CREAT | unix.O_EXCL | unix.O_NOCTTY | unix.O_TRUNC | unix.O_APPEND |
	unix.O_NONBLOCK | unix.O_SYNC | unix.O_ASYNC | unix.O_DIRECT | unix.O_DIRECTORY | unix.O_NOFOLLOW |
	unix.O_NOATIME | unix.O_CLOEXEC | unix.O_TMPFILE | unix.O_PATH

// opening is one open, from the caller's arguments to the file that it gets.
type opening struct {
	*request
	flags int
	mode  uint32
	place *locate.Place
	// file is the result. closeFirst is set where the server's copy must be gone before the caller goes on.
	file       int
	closeFirst bool
}

func newOpening(r *request) *opening {
	if r.call.Operation == seccomp.Creat {
		return &opening{request: r, flags: unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC, mode: uint32(r.rest(0)) & 0o7777}
	}
	return &opening{request: r, flags: int(r.rest(0)) & knownFlags, mode: uint32(r.rest(1)) & 0o7777}
}

func (o *opening) has(flags int) bool { return o.flags&flags == flags }

// hasBadFlags reports whether the kernel would refuse the open without looking at its path.
func (o *opening) hasBadFlags() bool {
	const unnamed = unix.O_TMPFILE &^ unix.O_DIRECTORY
	badUnnamed := o.has(unnamed) && (!o.has(unix.O_DIRECTORY) || o.flags&unix.O_ACCMODE == unix.O_RDONLY)
	return !o.has(unix.O_PATH) && (badUnnamed || o.has(unix.O_CREAT|unix.O_DIRECTORY))
}

// alters reports whether the open could change a file that exists.
func (o *opening) alters() bool { return o.flags&(unix.O_ACCMODE|unix.O_TRUNC) != 0 }

func (o *opening) access() sandbox.Access {
	if o.alters() || o.has(unix.O_CREAT) {
		return sandbox.Write
	}
	return sandbox.Read
}

// mayProceed reports whether Landlock would stop this open wherever the keeper would.
func (k *Keeper) mayProceed(o *opening) bool {
	if access := o.flags & unix.O_ACCMODE; access == unix.O_WRONLY || access == unix.O_RDWR {
		return true
	}
	return !k.Filter.Reads && !o.has(unix.O_TRUNC)
}

func (k *Keeper) open(r *request) error {
	o := newOpening(r)
	writes := o.access() == sandbox.Write
	if o.has(unix.O_PATH) || !writes && !k.Filter.Reads {
		k.trace(r)
		return notify.ErrProceed
	}
	if err := k.findAndOpen(o, writes); err != nil {
		return err
	}
	r.AnswerWithFile(o.file, o.has(unix.O_CLOEXEC), o.closeFirst && writes)
	return notify.ErrAnswered
}

func (k *Keeper) findAndOpen(o *opening, writes bool) error {
	if writes {
		k.lock()
		defer grants.Unlock()
	}
	follow := !o.has(unix.O_NOFOLLOW) && !o.has(unix.O_CREAT|unix.O_EXCL)
	if strings.HasSuffix(o.request.file.Path, "/") {
		follow = !o.has(unix.O_CREAT)
	}
	for {
		var err error
		o.place, err = k.find(o.request, o.request.file, follow)
		k.reportTooDeep(err, o.access())
		if err != nil && k.mayProceed(o) {
			return unfound(err)
		} else if err != nil {
			return err
		}
		err = k.openPlace(o)
		o.place.Close()
		// Something outside may have made the file since it was looked for.
		if !errors.Is(err, unix.EEXIST) || o.has(unix.O_EXCL) {
			return err
		}
	}
}

func (k *Keeper) openPlace(o *opening) error {
	if err := o.failsAnyway(); err != nil {
		return err
	}
	path := o.place.Path
	writes := o.alters() || !o.place.Exists
	switch zone := k.zoneOf(path); {
	case writes && zone == gated:
		return k.openGated(o)
	case k.mayProceed(o):
		if zone == outside {
			k.lacksToOpen(o)
		}
		return notify.ErrProceed
	case zone == ungated && !o.place.Exists:
		return k.create(o)
	case zone == ungated, slices.Contains(installed.WritableDevices, path):
		return k.openExisting(o)
	case writes:
		k.lacks(path, advice.WriteOrCreate)
		return unix.EACCES
	}
	if err := k.checkReading(o.place); err != nil {
		return err
	}
	return k.openExisting(o)
}

func (k *Keeper) lacksToOpen(o *opening) {
	if denial, ok := k.DenialOf(o.place.Path, useOfFlags(o.flags)); ok {
		denial.Tentative = o.place.Exists && o.flags&(unix.O_ACCMODE|unix.O_TRUNC|unix.O_APPEND) == unix.O_RDWR
		k.Deny(denial)
	}
}

// failsAnyway returns the error that the open would get with no sandbox.
func (o *opening) failsAnyway() error {
	place := o.place
	wantsFolder := o.has(unix.O_DIRECTORY) || strings.HasSuffix(place.Entry, "/")
	switch {
	case o.has(unix.O_CREAT) && wantsFolder && !isDot(place):
		return unix.EISDIR
	case !place.Exists && (!o.has(unix.O_CREAT) || paths.Within(place.Path, "/proc")):
		return unix.ENOENT
	case !place.Exists:
		return nil
	case o.has(unix.O_CREAT | unix.O_EXCL):
		return unix.EEXIST
	case wantsFolder && place.Type() != unix.S_IFDIR:
		return unix.ENOTDIR
	case place.Type() == unix.S_IFLNK:
		return unix.ELOOP
	case place.Type() == unix.S_IFDIR && (o.alters() || o.has(unix.O_CREAT)) && !o.has(unix.O_TMPFILE):
		return unix.EISDIR
	}
	return nil
}

func (k *Keeper) openGated(o *opening) error {
	place := o.place
	if o.has(unix.O_TMPFILE) {
		// It has no name until it is linked, which is judged then.
		if err := k.refuse(k.judge.Write(place.Path+"/#unnamed", gate.File)); err != nil {
			return err
		}
		return k.create(o)
	}
	if err := k.refuse(k.judge.Write(place.Path, gate.File)); err != nil {
		return err
	}
	switch {
	case k.judge.Checks(place.Path):
		return k.stage(o)
	case !place.Exists:
		return k.makeName(place, gate.File, func() error { return k.create(o) })
	case place.Type() != unix.S_IFREG || place.Nameless:
		return k.openExisting(o)
	case place.Info.Mode&setIDBits != 0: // writing through a mapping would leave the bits set
		return k.refuse(&sandbox.Denial{Access: sandbox.Write, Target: place.Path, Reason: sandbox.SetID})
	case o.has(unix.O_TRUNC) && place.Info.Size > 0 && !hasFreeDescriptor(o.Thread()):
		return unix.EMFILE // handing over the file would fail too, but only once it is empty
	}
	return k.observe(sandbox.Modify, place.Path, "", func() error { return k.openExisting(o) })
}

func (k *Keeper) create(o *opening) error {
	flags := o.flags
	folder := o.place.Dir
	if o.has(unix.O_TMPFILE) {
		folder, _ = o.place.File() // a failure shows again when it is opened
	} else {
		flags |= unix.O_EXCL
	}
	mode, err := k.newMode(o.request, folder, o.mode)
	if err != nil {
		return err
	}
	o.file, err = o.place.Open(flags, mode.bits)
	o.closeFirst = mode.bits&0o111 != 0
	if err == nil && mode.needsChmod {
		_ = unix.Fchmod(o.file, mode.bits) // a file system that refuses this has no modes
	}
	return err
}

// controllingTerminal is /dev/tty, which would be the server's.
var controllingTerminal = unix.Mkdev(5, 0)

// needsOwnMount reports whether a file must be opened on the call's mounts. The server's are not read-only,
// and a folder on one of them is out of the call's root: getcwd fails there, and a rename gives EXDEV.
func (k *Keeper) needsOwnMount(o *opening) bool {
	return !k.Filter.NoNamespaces && !o.alters() && o.place.Dir >= 0 && !o.place.Nameless
}

func (k *Keeper) openExisting(o *opening) (err error) {
	flags := o.flags &^ (unix.O_CREAT | unix.O_NOFOLLOW)
	switch {
	case o.place.Type() == unix.S_IFCHR && o.place.Info.Rdev == controllingTerminal:
		return unix.ENXIO
	case o.place.Type() == unix.S_IFIFO && !o.has(unix.O_NONBLOCK):
		return k.openAside(o, flags)
	}
	// Nothing may hold up the keeper: not a device, a lease, or a FIFO that has just taken the file's place.
	if k.needsOwnMount(o) {
		o.file, err = locate.OpenAsSeen(o.Thread(), o.place.Path, flags|unix.O_NONBLOCK|unix.O_NOCTTY)
	} else {
		o.file, err = o.place.Open(flags|unix.O_NONBLOCK, 0)
	}
	o.closeFirst = o.place.Info.Mode&0o111 != 0
	if err == nil && !o.has(unix.O_NONBLOCK) {
		_, _ = unix.FcntlInt(uintptr(o.file), unix.F_SETFL, flags)
	}
	return err
}
