//go:build linux && (amd64 || arm64)

package keeper

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

const inUse sandbox.Reason = "it is the socket of a program that runs outside the call"

// keepLiveSocket refuses to remove the socket of another's running program. A client that may not connect
// to its agent takes the socket for stale and replaces it, and the agent then ends.
func (k *Keeper) keepLiveSocket(place *locate.Place) *sandbox.Denial {
	if place.Type() != unix.S_IFSOCK {
		return nil
	}
	rule := sandbox.Rule{Kind: sandbox.Socket, Path: place.Path}
	_, isOwn := k.bound.Load(fileID{place.Info.Dev, place.Info.Ino})
	if isOwn || slices.Contains(k.Policy.Rules, rule) || !hasListener(place) {
		return nil
	}
	return &sandbox.Denial{Access: sandbox.Write, Target: place.Path, Rule: rule, Reason: inUse}
}

// hasListener asks with a socket of the wrong type, so the listener notices nothing.
func hasListener(place *locate.Place) bool {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(socket)
	err = unix.Connect(socket, &unix.SockaddrUnix{Name: procfs.OwnDescriptor(place.Dir) + "/" + place.Entry})
	return errors.Is(err, unix.EPROTOTYPE)
}
