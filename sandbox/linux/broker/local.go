//go:build linux && (amd64 || arm64)

package broker

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/keeper"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

// connectLocally allows a granted socket, or one of the call's own. It connects to the file that
// it checked, not to the path again.
func (b *Broker) connectLocally(r *notify.Request, socket int, path string) error {
	if path == "" {
		return unix.EPERM // an abstract name belongs to no file, so no rule can grant it
	}
	return keeper.WithoutCapabilities(func() error {
		place, err := b.Find(locate.Name{Thread: r.Thread(), Dir: unix.AT_FDCWD, Path: path}, true)
		if err != nil {
			return err
		}
		defer place.Close()
		file, err := place.File()
		if err := errors.Join(err, r.StillWaiting()); err != nil {
			return err
		}
		rule := sandbox.Rule{Kind: sandbox.Socket, Path: place.Path}
		if !slices.Contains(b.Policy.Rules, rule) && !b.keeper.HasBound(file) && !b.madeByCall(r, file, place.Path) {
			b.lacks(place.Path, rule)
			return unix.EACCES
		}
		checked := &unix.SockaddrUnix{Name: procfs.OwnDescriptor(file)}
		return b.blocking(socket, func() error { return unix.Connect(socket, checked) })
	})
}

// madeByCall reports whether a socket file is the call's own. Its path does not tell: a link can lead
// to the machine's /dev/shm, and without mounts a socket can be moved in from a writable grant.
func (b *Broker) madeByCall(r *notify.Request, file int, resolved string) bool {
	folder := b.Private
	if b.PrivateShm {
		folder = procfs.File(r.Thread(), "root/dev/shm")
	}
	var socket, private unix.Statx_t
	err := errors.Join(
		unix.Statx(file, "", unix.AT_EMPTY_PATH, unix.STATX_BTIME, &socket),
		unix.Statx(unix.AT_FDCWD, folder, 0, unix.STATX_BTIME, &private),
		r.StillWaiting())
	if err != nil || !b.keeper.IsPrivate(resolved) {
		return false
	}
	if b.PrivateShm {
		return socket.Dev_major == private.Dev_major && socket.Dev_minor == private.Dev_minor
	}
	return !birthOf(socket).Before(birthOf(private))
}

func birthOf(info unix.Statx_t) time.Time { return time.Unix(info.Btime.Sec, int64(info.Btime.Nsec)) }
