//go:build linux && (amd64 || arm64)

package broker

import (
	"encoding/binary"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// trace notes the rules that a call lacks. It decides nothing: the kernel still does.
func (b *Broker) trace(r *notify.Request, call seccomp.FileCall) {
	switch call.Operation {
	case seccomp.Link:
		b.tracePath(r, call.To, advice.Create)
	case seccomp.Rename:
		b.tracePath(r, call.File, advice.Remove)
		b.tracePath(r, call.To, advice.Replace)
	default:
		b.tracePath(r, call.File, useOf(r, call))
	}
}

func (b *Broker) tracePath(r *notify.Request, at seccomp.Location, use advice.Use) {
	dir, path, err := readLocation(r, at)
	if err == nil && !filepath.IsAbs(path) {
		base, _ := baseOf(r, dir, path)
		base, err = os.Readlink(base)
		path = filepath.Join(base, path)
	}
	if err != nil || !filepath.IsAbs(path) || b.isPrivate(path) {
		return
	}
	if rule, ok := b.ForPath(path, use); ok {
		b.lacks(rule)
	}
}

func useOf(r *notify.Request, call seccomp.FileCall) advice.Use {
	switch call.Operation {
	case seccomp.Open:
		return useOfFlags(r.Int(call.Rest))
	case seccomp.OpenHow:
		flags, err := r.Bytes(call.Rest, 8)
		if err != nil {
			return advice.Look
		}
		return useOfFlags(int(binary.NativeEndian.Uint64(flags)))
	case seccomp.Creat:
		return advice.WriteOrCreate
	case seccomp.Execute:
		return advice.Read
	case seccomp.Mkdir, seccomp.Mknod, seccomp.Symlink:
		return advice.Create
	case seccomp.Unlink, seccomp.Rmdir:
		return advice.Remove
	}
	return advice.Write
}

func useOfFlags(flags int) advice.Use {
	switch {
	case flags&unix.O_PATH != 0:
		return advice.Look
	case flags&unix.O_CREAT != 0:
		return advice.WriteOrCreate
	case flags&(unix.O_ACCMODE|unix.O_TRUNC) != 0:
		return advice.Write
	}
	return advice.Read
}
