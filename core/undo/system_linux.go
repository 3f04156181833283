package undo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// system acts on absolute paths, and follows no link in any part of one.
type system struct {
	// folder is the last one that was used, and folderPath its path.
	folder     int
	folderPath string
}

// forget must follow whatever may have moved a folder. It also releases the system.
func (s *system) forget() {
	if s.folderPath != "" {
		unix.Close(s.folder)
		s.folderPath = ""
	}
}

// in calls act with the folder and the last name of a path.
func (s *system) in(path string, act func(folder int, name string) error) error {
	if dir := filepath.Dir(path); dir != s.folderPath {
		folder, err := openFolder(dir)
		if err != nil {
			return &fs.PathError{Op: "reach", Path: path, Err: err}
		}
		s.forget()
		s.folder = folder
		s.folderPath = dir
	}
	if err := act(s.folder, filepath.Base(path)); err != nil {
		return &fs.PathError{Op: "change", Path: path, Err: err}
	}
	return nil
}

func openFolder(dir string) (int, error) {
	const flags = unix.O_PATH | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	folder, err := unix.Openat2(unix.AT_FDCWD, dir, &unix.OpenHow{Flags: flags, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == nil {
		return folder, nil
	}
	// A sandbox may lack that call, and a path may be too long for it.
	folder, err = unix.Open("/", flags, 0)
	for _, name := range strings.FieldsFunc(dir, func(r rune) bool { return r == '/' }) {
		if err != nil {
			break
		}
		above := folder
		folder, err = unix.Openat(above, name, flags, 0)
		unix.Close(above)
	}
	return folder, err
}

// look returns the zero status if nothing is at path, or a link or a file is on the way.
func (s *system) look(path string) (status, error) {
	var info unix.Stat_t
	err := s.in(path, func(folder int, name string) error {
		return unix.Fstatat(folder, name, &info, unix.AT_SYMLINK_NOFOLLOW)
	})
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) {
		return status{}, nil
	} else if err != nil {
		return status{}, err
	}
	return status{
		state: state{
			Exists: true, Mode: modeOf(info.Mode), UID: info.Uid, GID: info.Gid,
			Size: info.Size, ModTime: info.Mtim.Nano(),
		},
		identity:   identity{uint64(info.Dev), info.Ino}, //nolint:unconvert // its size depends on the machine
		Links:      uint64(info.Nlink),                   //nolint:unconvert // so does this one's
		ChangeTime: info.Ctim.Nano(),
	}, nil
}

var (
	types = map[uint32]fs.FileMode{
		unix.S_IFDIR: fs.ModeDir, unix.S_IFLNK: fs.ModeSymlink, unix.S_IFIFO: fs.ModeNamedPipe,
		unix.S_IFSOCK: fs.ModeSocket, unix.S_IFBLK: fs.ModeDevice, unix.S_IFCHR: fs.ModeDevice,
	}
	specialBits = map[uint32]fs.FileMode{
		unix.S_ISUID: fs.ModeSetuid, unix.S_ISGID: fs.ModeSetgid, unix.S_ISVTX: fs.ModeSticky,
	}
)

func modeOf(bits uint32) fs.FileMode {
	return fs.FileMode(bits&0o777) | types[bits&unix.S_IFMT] |
		specialBits[bits&unix.S_ISUID] | specialBits[bits&unix.S_ISGID] | specialBits[bits&unix.S_ISVTX]
}

// open never blocks. What it creates is private.
func (s *system) open(path string, flags int) (file *os.File, err error) {
	err = s.in(path, func(folder int, name string) error {
		fd, err := unix.Openat(folder, name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o600)
		if err == nil {
			file = os.NewFile(uintptr(fd), path)
		}
		return err
	})
	return file, err
}

func (s *system) readLink(path string) (target string, err error) {
	err = s.in(path, func(folder int, name string) error {
		buffer := make([]byte, unix.PathMax)
		size, err := unix.Readlinkat(folder, name, buffer)
		target = string(buffer[:max(size, 0)])
		return err
	})
	return target, err
}

func (s *system) chmod(path string, mode fs.FileMode) error {
	return s.pinned(path, func(pin string) error { return errors.Unwrap(os.Chmod(pin, mode)) })
}

// pinned calls act with a path that leads to the very thing at path, even if that is a link.
func (s *system) pinned(path string, act func(pin string) error) error {
	return s.in(path, func(folder int, name string) error {
		file, err := unix.Openat(folder, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer unix.Close(file)
		return act("/proc/self/fd/" + strconv.Itoa(file))
	})
}

func (s *system) chown(path string, to state) error {
	return s.in(path, func(folder int, name string) error {
		return unix.Fchownat(folder, name, int(to.UID), int(to.GID), unix.AT_SYMLINK_NOFOLLOW)
	})
}

func (s *system) setModTime(path string, nanoseconds int64) error {
	modified, err := unix.TimeToTimespec(time.Unix(0, nanoseconds))
	if err != nil {
		return err
	}
	return s.in(path, func(folder int, name string) error {
		times := []unix.Timespec{{Nsec: unix.UTIME_OMIT}, modified}
		return unix.UtimesNanoAt(folder, name, times, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// create makes anything but a regular file or a device.
func (s *system) create(path string, kind fs.FileMode, target string) error {
	return s.in(path, func(folder int, name string) error {
		switch kind {
		case fs.ModeDir:
			return unix.Mkdirat(folder, name, 0o700)
		case fs.ModeSymlink:
			return unix.Symlinkat(target, folder, name)
		case fs.ModeNamedPipe:
			return unix.Mknodat(folder, name, unix.S_IFIFO|0o600, 0)
		}
		return unix.Mknodat(folder, name, unix.S_IFSOCK|0o600, 0)
	})
}

func (s *system) remove(path string, isFolder bool) error {
	flags := 0
	if isFolder {
		flags = unix.AT_REMOVEDIR
	}
	return s.in(path, func(folder int, name string) error { return unix.Unlinkat(folder, name, flags) })
}

func (s *system) rename(from, to string) error { return s.between(from, to, unix.Renameat) }

func (s *system) link(from, to string) error {
	return s.between(from, to, func(fromFolder int, fromName string, toFolder int, toName string) error {
		return unix.Linkat(fromFolder, fromName, toFolder, toName, 0)
	})
}

func (s *system) between(from, to string, act func(int, string, int, string) error) error {
	defer s.forget()
	fromFolder, err := openFolder(filepath.Dir(from))
	if err != nil {
		return &fs.PathError{Op: "reach", Path: from, Err: err}
	}
	defer unix.Close(fromFolder)
	return s.in(to, func(folder int, name string) error { return act(fromFolder, filepath.Base(from), folder, name) })
}

// tryLock holds a file until it is released, unless someone else holds it.
func tryLock(file *os.File) bool { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil }

// release unlocks a file and closes it. Closing is not enough: a call that is being launched has a copy for a moment.
func release(file *os.File) {
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
	file.Close()
}
