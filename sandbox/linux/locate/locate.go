//go:build linux && (amd64 || arm64)

// Package locate finds the file that a system call names, as its caller would.
//
// It first works out a path that has no link in it, and then opens exactly that, following none. So a
// Place is what its Path says, whatever the caller swaps meanwhile.
package locate

import (
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

// Call is what the threads of one call have in common.
type Call struct {
	Supervisor int
	// PrivateProc and PrivateShm say that the call has its own /proc and /dev/shm. It sees every
	// other mount as the server does.
	PrivateProc, PrivateShm bool
}

// Name is a file as a system call gives it: a path, and the descriptor at which a relative one starts.
// With no Path, it is that descriptor's own file.
type Name struct {
	Thread, Dir int
	Path        string
}

// Place is a name in a folder, or a file that was reached through a descriptor. It must be closed.
type Place struct {
	// Path has no links. For a pipe, a socket or a memfd it is not absolute.
	Path string
	// Dir and Entry are the arguments that an *at system call takes for the name. Dir is -1 for a descriptor.
	Dir   int
	Entry string
	// Exists says whether Info describes something.
	Exists bool
	Info   unix.Stat_t
	// Nameless is set for a descriptor whose file can no longer be found at Path, or never could.
	Nameless bool

	file int
}

// Close releases the place's descriptors.
func (p *Place) Close() {
	for _, fd := range [...]int{p.Dir, p.file} {
		if fd >= 0 {
			_ = unix.Close(fd)
		}
	}
}

// Type returns the S_IF bits of what is there, or 0.
func (p *Place) Type() uint32 { return p.Info.Mode & unix.S_IFMT }

// File returns an O_PATH descriptor for what is there, which stays the place's.
func (p *Place) File() (int, error) {
	if strings.HasSuffix(p.Entry, "/") && p.Exists && p.Type() != unix.S_IFDIR {
		return -1, unix.ENOTDIR
	}
	var err error
	if p.file < 0 {
		p.file, err = unix.Openat2(p.Dir, p.Entry, &unix.OpenHow{Flags: pathOnly | unix.O_NOFOLLOW, Resolve: noLinks})
	}
	return p.file, err
}

// Open opens what is there, or creates it. The flags must be ones that openat2 knows.
func (p *Place) Open(flags int, mode uint32) (int, error) {
	flags |= unix.O_CLOEXEC | unix.O_NOCTTY
	if p.Dir < 0 {
		return unix.Open(procfs.OwnDescriptor(p.file), flags&^unix.O_NOFOLLOW, mode)
	}
	return unix.Openat2(p.Dir, p.Entry, &unix.OpenHow{Flags: uint64(flags), Mode: uint64(mode), Resolve: noLinks})
}

const (
	pathOnly = unix.O_PATH | unix.O_CLOEXEC
	noLinks  = unix.RESOLVE_NO_SYMLINKS
)

// Find returns the place of a name, whose last part need not exist. With follow, a link there is followed.
func (c Call) Find(name Name, follow bool) (*Place, error) {
	if name.Path == "" {
		return byDescriptor(descriptorLink(name))
	}
	start := "/"
	if !filepath.IsAbs(name.Path) {
		var err error
		start, err = folderOf(name)
		if err != nil {
			return nil, err
		}
	}
	finder := finder{Call: c, thread: name.Thread}
	if strings.HasSuffix(start, deletedMark) {
		return finder.walkFrom(descriptorLink(name), name.Path, follow, 0)
	}
	// Most paths have no link and no .. in them, and the kernel checks that in one step.
	if !strings.Contains(name.Path, "..") {
		place, err := finder.exactly(strings.TrimSuffix(start, "/") + "/" + name.Path)
		if err == nil && follow && place.Type() == unix.S_IFLNK {
			place.Close()
		} else if !errors.Is(err, unix.ELOOP) && !finder.mayBeOwnProc(name.Path, err) {
			return place, err
		}
	}
	place, err := finder.walk(start, name.Path, follow, 0)
	if err != nil && !filepath.IsAbs(name.Path) && isLink(finder.seen(start)) {
		return nil, unix.ENOTDIR // the descriptor is of the link itself
	}
	return place, err
}

func isLink(path string) bool {
	_, err := readLink(path)
	return err == nil
}

func descriptorLink(name Name) string {
	if name.Dir == unix.AT_FDCWD {
		return procfs.File(name.Thread, "cwd")
	}
	return procfs.File(name.Thread, "fd/"+strconv.Itoa(name.Dir))
}

func readLink(path string) (string, error) {
	var buffer [unix.PathMax]byte
	size, err := unix.Readlink(path, buffer[:])
	if err != nil {
		return "", explainLength(path, err)
	}
	return string(buffer[:size]), nil
}

func folderOf(name Name) (string, error) {
	path, err := readLink(descriptorLink(name))
	switch {
	case errors.Is(err, unix.ENOENT):
		return "", unix.EBADF
	case errors.Is(err, unix.ENAMETOOLONG):
		return "", tooDeepAt(descriptorLink(name))
	case err == nil && !filepath.IsAbs(path):
		return "", unix.ENOTDIR
	}
	return path, err
}

// deletedMark is what /proc adds to the last path of a file that has lost it. A real name may end so too.
const deletedMark = " (deleted)"

// byDescriptor returns the file behind one of /proc's links.
func byDescriptor(link string) (*Place, error) {
	file, err := unix.Open(link, pathOnly, 0)
	if errors.Is(err, unix.ENOENT) {
		return nil, unix.EBADF
	} else if err != nil {
		return nil, err
	}
	place := &Place{Dir: -1, Exists: true, file: file}
	place.Path, err = readLink(procfs.OwnDescriptor(file))
	if err == nil {
		err = unix.Fstat(file, &place.Info)
	}
	if err != nil {
		place.Close()
		return nil, err
	}
	place.Nameless = !filepath.IsAbs(place.Path)
	if lastName, deleted := strings.CutSuffix(place.Path, deletedMark); deleted && !place.isAtPath() {
		place.Nameless = true
		place.Path = lastName
		if place.Info.Nlink == 0 && strings.HasPrefix(lastName, "/memfd:") {
			place.Path = lastName[1:]
		}
	}
	return place, nil
}

func (p *Place) isAtPath() bool {
	var named unix.Stat_t
	return unix.Lstat(p.Path, &named) == nil && named.Dev == p.Info.Dev && named.Ino == p.Info.Ino
}

// finder looks for one thread's files.
type finder struct {
	Call
	thread int
}

// ownMount reports whether the server sees something else at a path than the caller does.
func (f finder) ownMount(path string) bool {
	return f.PrivateProc && paths.Within(path, "/proc") || f.PrivateShm && paths.Within(path, "/dev/shm")
}

// mayBeOwnProc spots a failure that may come from /proc/self, which means nothing to the server in the call's /proc.
func (f finder) mayBeOwnProc(path string, err error) bool {
	return err != nil && f.PrivateProc && strings.Contains(path, "self")
}

// exactly opens a path whose folders must be no links. Only its last part may be "..".
func (f finder) exactly(path string) (*Place, error) {
	trimmed := strings.TrimRight(path, "/")
	split := strings.LastIndexByte(trimmed, '/')
	place := &Place{Path: filepath.Clean(path), Entry: path[split+1:], file: -1}
	dir := filepath.Clean("/" + trimmed[:max(split, 0)])
	last := trimmed[split+1:]
	// A mount of the call's own is reached from inside, and the root has no folder.
	if last == "" || f.ownMount(place.Path) && !f.ownMount(dir) {
		dir = place.Path
		last = "."
		place.Entry = "."
	}
	var err error
	place.Dir, err = f.openFolder(dir)
	if err != nil {
		return nil, explainLength(dir, err)
	}
	err = unix.Fstatat(place.Dir, last, &place.Info, unix.AT_SYMLINK_NOFOLLOW)
	place.Exists = err == nil
	if err != nil && !errors.Is(err, unix.ENOENT) {
		place.Close()
		return nil, err
	}
	return place, nil
}

func (f finder) openFolder(dir string) (int, error) {
	if f.ownMount(dir) {
		return OpenAsSeen(f.thread, dir, unix.O_PATH|unix.O_DIRECTORY)
	}
	return unix.Openat2(unix.AT_FDCWD, dir, &unix.OpenHow{Flags: pathOnly | unix.O_DIRECTORY, Resolve: noLinks})
}

// OpenAsSeen opens exactly a path, following no link, on a thread's own mounts.
func OpenAsSeen(thread int, path string, flags int) (int, error) {
	root, err := unix.Open(procfs.File(thread, "root"), pathOnly, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(root)
	return unix.Openat2(root, "."+path, &unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Resolve: noLinks})
}
