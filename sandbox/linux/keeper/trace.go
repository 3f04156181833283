//go:build linux && (amd64 || arm64)

package keeper

import (
	"encoding/binary"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// trace notes the rules that a call lacks, under --explain. It decides nothing: the kernel still does.
func (k *Keeper) trace(r *request) {
	if !k.Filter.Trace {
		return
	}
	switch r.call.Operation {
	case seccomp.Link:
		k.traceName(r.to, advice.Create)
	case seccomp.Rename:
		k.traceName(r.file, advice.Remove)
		k.traceName(r.to, advice.Replace)
	default:
		k.traceName(r.file, useOf(r))
	}
}

func (k *Keeper) traceName(name locate.Name, use advice.Use) {
	if filepath.IsAbs(name.Path) {
		k.lacks(name.Path, use) // as it was named, since a system file may be granted through its link
		return
	}
	if place, err := k.Find(name, false); err == nil {
		k.lacks(place.Path, use)
		place.Close()
	}
}

func useOf(r *request) advice.Use {
	switch r.call.Operation {
	case seccomp.Open:
		return useOfFlags(r.Int(r.call.Rest))
	case seccomp.OpenHow:
		flags, err := r.Bytes(r.call.Rest, 8)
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
