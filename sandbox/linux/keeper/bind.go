//go:build linux && (amd64 || arm64)

package keeper

import (
	"bytes"
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/gate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

const maxSocketPath = len(unix.RawSockaddrUnix{}.Path)

// fileID tells one file from every other.
type fileID struct {
	device, inode uint64
}

// bind makes the name of a Unix socket in a gated grant. Any other address is the kernel's to judge.
func (k *Keeper) bind(r *request) error {
	size := r.Int(2)
	if size <= 2 || size > unix.SizeofSockaddrUnix {
		return notify.ErrProceed
	}
	address, err := r.Bytes(1, size)
	if err != nil || binary.NativeEndian.Uint16(address) != unix.AF_UNIX || address[2] == 0 {
		return notify.ErrProceed
	}
	path, _, _ := bytes.Cut(address[2:], []byte{0})
	name := locate.Name{Thread: r.Thread(), Dir: unix.AT_FDCWD, Path: string(path)}
	k.lock()
	defer grants.Unlock()
	err = k.withNewName(r, name, gate.File, func(place *locate.Place) error { return k.bindAt(r, place) })
	if errors.Is(err, unix.EEXIST) {
		return unix.EADDRINUSE
	}
	return err
}

func (k *Keeper) bindAt(r *request, place *locate.Place) error {
	socket, err := k.CopySocket(r.Request)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	var info unix.Stat_t
	if err := unix.Fstat(socket, &info); err != nil {
		return err
	}
	mode, err := k.socketMode(r, place.Dir, info.Mode&0o1777)
	if err := errors.Join(err, r.StillWaiting()); err != nil {
		return err
	}
	if _, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN); err != nil {
		return err // it is no socket
	}
	// Programs read the address back, so it is the real path wherever that fits.
	path := place.Path
	if len(path) >= maxSocketPath {
		path = procfs.OwnDescriptor(place.Dir) + "/" + place.Entry
	}
	_ = unix.Fchmod(socket, mode.bits) // the name takes its mode from the socket
	err = unix.Bind(socket, &unix.SockaddrUnix{Name: path})
	_ = unix.Fchmod(socket, info.Mode&0o1777)
	if err != nil {
		return err
	}
	mode.apply(place.Dir, place.Entry)
	if unix.Fstatat(place.Dir, place.Entry, &info, unix.AT_SYMLINK_NOFOLLOW) == nil {
		k.bound.Store(fileID{info.Dev, info.Ino}, true)
	}
	return nil
}

// HasBound reports whether a file is a socket that the call made in a gated grant.
func (k *Keeper) HasBound(file int) bool {
	var info unix.Stat_t
	if unix.Fstat(file, &info) != nil {
		return false
	}
	_, bound := k.bound.Load(fileID{info.Dev, info.Ino})
	return bound
}
