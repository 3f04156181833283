//go:build amd64 || arm64

package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// none stands for an argument that a call does not have.
const none = -1

// location says which arguments of a call name its file.
type location struct {
	dir, path int
}

func byPath(path int) location { return location{none, path} }

// byDescriptor is for a call whose first argument is the open file.
var byDescriptor = location{0, none}

// at is for a directory descriptor that a path follows.
func at(dir int) location { return location{dir, dir + 1} }

// read returns the directory and the path, which is empty where the descriptor is the file.
func (l location) read(r *request) (dir int, path string, err error) {
	if dir = unix.AT_FDCWD; l.dir != none {
		dir = r.integer(l.dir)
	}
	if l.path != none && r.args[l.path] != 0 {
		path, err = r.text(l.path)
	}
	return dir, path, err
}

// base returns the server's name for the caller's directory, and the path relative to it.
func (r *request) base(dir int, path string) (base, relative string) {
	thread := int(r.thread)
	for _, descriptors := range []string{"/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/"} {
		rest, ok := strings.CutPrefix(path, descriptors)
		number, rest, _ := strings.Cut(rest, "/")
		if _, err := strconv.Atoi(number); ok && err == nil {
			return procFile(thread, "fd/"+number), strings.TrimLeft(rest, "/")
		}
	}
	switch {
	case filepath.IsAbs(path):
		return procFile(thread, "root"), "." + path
	case dir == unix.AT_FDCWD:
		return procFile(thread, "cwd"), path
	}
	return procFile(thread, "fd/"+strconv.Itoa(dir)), path
}

// open finds a file as the caller would, and says where it really is. It follows no other link
// of /proc, which would lead to the server's own files or into another process's mounts.
func (r *request) open(dir int, path string, follow bool) (file int, resolved string, err error) {
	how := &unix.OpenHow{Flags: following.Flags, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	name, relative := r.base(dir, path)
	if file, err = unix.Openat2(unix.AT_FDCWD, name, following); err == nil && relative != "" {
		defer unix.Close(file)
		file, err = unix.Openat2(file, relative, how)
	}
	if err != nil {
		return 0, "", err
	}
	resolved, err = os.Readlink(descriptorPath(file))
	if err = errors.Join(err, r.stillWaiting()); err != nil {
		_ = unix.Close(file)
	}
	return file, resolved, err
}

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func (b *broker) isPrivate(path string) bool {
	return within(path, b.private) || b.box.plan.privateShm && within(path, "/dev/shm")
}

// metadataCall changes a file in a way that Landlock does not see.
type metadataCall struct {
	at location
	// flags is the argument that may hold AT_SYMLINK_NOFOLLOW, or none, or neverFollow.
	flags  int
	change change
}

const neverFollow = -2

// change reads the rest of a call's arguments, and returns the action on the file.
type change func(r *request) (apply func(file int) error, err error)

var metadataCalls = map[uint32]metadataCall{
	unix.SYS_FCHMOD:       {byDescriptor, none, changeMode(1)},
	unix.SYS_FCHMODAT:     {at(0), none, changeMode(2)},
	unix.SYS_FCHMODAT2:    {at(0), 3, changeMode(2)},
	unix.SYS_FCHOWN:       {byDescriptor, none, changeOwner(1)},
	unix.SYS_FCHOWNAT:     {at(0), 4, changeOwner(2)},
	unix.SYS_UTIMENSAT:    {at(0), 3, changeTimes},
	unix.SYS_SETXATTR:     {byPath(0), none, setAttribute},
	unix.SYS_LSETXATTR:    {byPath(0), neverFollow, setAttribute},
	unix.SYS_FSETXATTR:    {byDescriptor, none, setAttribute},
	unix.SYS_REMOVEXATTR:  {byPath(0), none, removeAttribute},
	unix.SYS_LREMOVEXATTR: {byPath(0), neverFollow, removeAttribute},
	unix.SYS_FREMOVEXATTR: {byDescriptor, none, removeAttribute},
}

// changeMetadata stands in for read-only mounts where there are no namespaces.
func (b *broker) changeMetadata(r *request, call metadataCall) error {
	dir, path, err := call.at.read(r)
	if err != nil {
		return err
	}
	apply, err := call.change(r)
	if err != nil {
		return err
	}
	if path == "" && dir == unix.AT_FDCWD {
		return unix.ENOENT
	}
	follow := call.flags == none || call.flags != neverFollow && r.integer(call.flags)&unix.AT_SYMLINK_NOFOLLOW == 0
	return withoutCapabilities(func() error {
		file, resolved, err := r.open(dir, path, follow)
		if err != nil {
			return err
		}
		defer unix.Close(file)
		if asksForSetID(r) && !isFolder(file) {
			b.refuse("No call can make a file set-user-ID or set-group-ID.")
			return unix.EPERM
		}
		if b.isPrivate(resolved) || b.box.Policy.Writes(resolved) {
			return apply(file)
		}
		if rule, ok := b.box.Missing(Access{resolved, Write}); ok && filepath.IsAbs(resolved) && exists(resolved) {
			b.denied(rule)
		}
		return unix.EPERM
	})
}

const setIDBits = unix.S_ISUID | unix.S_ISGID

func asksForSetID(r *request) bool {
	mode, changesMode := modeArguments[r.call]
	return changesMode && r.args[mode]&setIDBits != 0
}

func isFolder(file int) bool {
	var info unix.Stat_t
	return unix.Fstat(file, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR
}

func changeMode(mode int) change {
	return func(r *request) (func(int) error, error) {
		return func(file int) error { return unix.Chmod(descriptorPath(file), uint32(r.args[mode])) }, nil
	}
}

func changeOwner(user int) change {
	return func(r *request) (func(int) error, error) {
		return func(file int) error {
			return unix.Fchownat(file, "", r.integer(user), r.integer(user+1), unix.AT_EMPTY_PATH)
		}, nil
	}
}

func changeTimes(r *request) (func(int) error, error) {
	var times []unix.Timespec
	if r.args[2] != 0 {
		raw, err := r.bytes(2, int(unsafe.Sizeof([2]unix.Timespec{})))
		if err != nil {
			return nil, err
		}
		times = unsafe.Slice((*unix.Timespec)(unsafe.Pointer(&raw[0])), 2)
	}
	return func(file int) error { return unix.UtimesNanoAt(file, "", times, unix.AT_EMPTY_PATH) }, nil
}

func setAttribute(r *request) (func(int) error, error) {
	const maxValue = 64 << 10
	if r.args[3] > maxValue {
		return nil, unix.E2BIG
	}
	name, badName := r.text(1)
	value, badValue := r.bytes(2, int(r.args[3]))
	return func(file int) error { return unix.Setxattr(descriptorPath(file), name, value, r.integer(4)) }, errors.Join(badName, badValue)
}

func removeAttribute(r *request) (func(int) error, error) {
	name, err := r.text(1)
	return func(file int) error { return unix.Removexattr(descriptorPath(file), name) }, err
}
