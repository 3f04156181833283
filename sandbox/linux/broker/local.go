//go:build linux && (amd64 || arm64)

package broker

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/keeper"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

// pathOf returns the path in a Unix socket's address, or "".
func pathOf(raw []byte) string {
	path, _, _ := bytes.Cut(raw[2:], []byte{0})
	return string(path)
}

func (b *Broker) ownsAbstract(socket int, raw []byte) bool {
	wanted := abstractName{typeOf(socket), string(raw[2:])}
	b.own.Lock()
	defer b.own.Unlock()
	_, owns := b.own.find(func(own ownSocket) bool { return wanted.name != "" && own.abstract == wanted })
	return owns
}

// connectLocally connects to the file that it checked, not to the path again.
func (b *Broker) connectLocally(r *notify.Request, socket int, path string) error {
	return b.withGranted(r, path, func(file int) error {
		checked := &unix.SockaddrUnix{Name: procfs.OwnDescriptor(file)}
		return b.blocking(socket, func() error { return unix.Connect(socket, checked) })
	})
}

// noteUngranted only watches a connect that Landlock will judge.
func (b *Broker) noteUngranted(r *notify.Request, raw []byte) {
	if familyOf(raw) == unix.AF_UNIX && pathOf(raw) != "" {
		_ = b.withGranted(r, pathOf(raw), func(int) error { return nil })
	}
}

// optionalSockets are tried by the C library, which does as well without them.
var optionalSockets = []string{"/run/nscd", "/run/systemd", "/var/lib/sss", "/dev/log"}

// withGranted runs action on a granted socket file, or one of the call's own.
func (b *Broker) withGranted(r *notify.Request, path string, action func(file int) error) error {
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
		if place.Type() != unix.S_IFSOCK {
			return unix.ECONNREFUSED
		}
		rule := sandbox.Rule{Kind: sandbox.Socket, Path: place.Path}
		if slices.Contains(b.Policy.Rules, rule) || b.keeper.HasBound(file) || b.madeByCall(r, file, place.Path) {
			return action(file)
		}
		mayBeOwn := b.kernelJudgesUnix() && paths.WithinAny(place.Path, b.Policy.Ungated())
		if !mayBeOwn && (b.Filter.Trace || !paths.WithinAny(place.Path, optionalSockets)) {
			b.lacks(place.Path, rule)
		}
		return unix.EACCES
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
