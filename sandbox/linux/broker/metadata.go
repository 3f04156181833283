//go:build linux && (amd64 || arm64)

package broker

import (
	"errors"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

// changeMetadata stands in for read-only mounts where there are no namespaces.
func (b *Broker) changeMetadata(r *notify.Request, call seccomp.FileCall) error {
	dir, path, err := readLocation(r, call.File)
	if err != nil {
		return err
	}
	apply, err := readChange(r, call)
	if err != nil {
		return err
	}
	if path == "" && dir == unix.AT_FDCWD {
		return unix.ENOENT
	}
	follow := !call.NoFollow && (call.Flags == 0 || r.Int(call.Flags)&unix.AT_SYMLINK_NOFOLLOW == 0)
	return withoutCapabilities(func() error {
		file, resolved, err := openAsCaller(r, dir, path, follow)
		if err != nil {
			return err
		}
		defer unix.Close(file)
		if asksForSetID(r, call) && !isFolder(file) {
			b.refuse("No call can make a file set-user-ID or set-group-ID.")
			return unix.EPERM
		}
		if b.isPrivate(resolved) || b.Policy.Writes(resolved) {
			return apply(file)
		}
		if rule, ok := b.ForPath(resolved, advice.Write); ok && filepath.IsAbs(resolved) && paths.Exists(resolved) {
			b.lacks(rule)
		}
		return unix.EPERM
	})
}

func asksForSetID(r *notify.Request, call seccomp.FileCall) bool {
	return call.Operation == seccomp.Chmod && r.Args[call.Rest]&(unix.S_ISUID|unix.S_ISGID) != 0
}

func isFolder(file int) bool {
	var info unix.Stat_t
	return unix.Fstat(file, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR
}

// change acts on a file that was opened with O_PATH.
type change func(file int) error

// readChange reads the operation's own arguments.
func readChange(r *notify.Request, call seccomp.FileCall) (change, error) {
	switch first := call.Rest; call.Operation {
	case seccomp.Chmod:
		return func(file int) error { return unix.Chmod(descriptorPath(file), uint32(r.Args[first])) }, nil
	case seccomp.Chown:
		return func(file int) error {
			return unix.Fchownat(file, "", r.Int(first), r.Int(first+1), unix.AT_EMPTY_PATH)
		}, nil
	case seccomp.SetTimes:
		return readTimes(r, first)
	case seccomp.SetAttribute:
		return readAttribute(r, first)
	default:
		name, err := r.Text(first)
		return func(file int) error { return unix.Removexattr(descriptorPath(file), name) }, err
	}
}

func readTimes(r *notify.Request, index int) (change, error) {
	var times []unix.Timespec
	if r.Args[index] != 0 {
		raw, err := r.Bytes(index, int(unsafe.Sizeof([2]unix.Timespec{})))
		if err != nil {
			return nil, err
		}
		times = unsafe.Slice((*unix.Timespec)(unsafe.Pointer(&raw[0])), 2)
	}
	return func(file int) error { return unix.UtimesNanoAt(file, "", times, unix.AT_EMPTY_PATH) }, nil
}

// readAttribute reads a name, a value, its size and flags.
func readAttribute(r *notify.Request, first int) (change, error) {
	const maxValue = 64 << 10
	size := r.Args[first+2]
	if size > maxValue {
		return nil, unix.E2BIG
	}
	name, badName := r.Text(first)
	value, badValue := r.Bytes(first+1, int(size))
	set := func(file int) error { return unix.Setxattr(descriptorPath(file), name, value, r.Int(first+3)) }
	return set, errors.Join(badName, badValue)
}
