package audit

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func openWithoutLinks(path string, flags int) (*os.File, error) {
	how := unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_NO_SYMLINKS}
	if flags&os.O_CREATE != 0 {
		how.Mode = 0o600
	}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	switch {
	case err == nil:
		return os.NewFile(uintptr(fd), path), nil
	case errors.Is(err, unix.ENOSYS), errors.Is(err, unix.EPERM): // an old kernel, or a container's filter
		return openAfterCheck(path, flags|unix.O_NOFOLLOW)
	case errors.Is(err, unix.ELOOP):
		err = errLink
	}
	return nil, &fs.PathError{Op: "open", Path: path, Err: err}
}

// lock keeps other servers from writing between a look at the file's end and a write. Any reader can
// hold the lock too, so after a short wait the write goes ahead without it.
func lock(file *os.File) (unlock func()) {
	const tries, pause = 100, 2 * time.Millisecond
	fd := int(file.Fd())
	for range tries {
		if err := unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			break
		}
		time.Sleep(pause)
	}
	// Closing is not enough: a child that is being started shares the descriptor.
	return func() { _ = unix.Flock(fd, unix.LOCK_UN) }
}

// reserve sets disk space aside past the end of a file, so that a full disk shows before a write.
func reserve(file *os.File, end, size int64) error {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil && uint64(end+size) > limit.Cur {
		return unix.EFBIG
	}
	err := unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, end, size)
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return err
	}
	var disk unix.Statfs_t
	// Where nothing can be set aside, the room must at least be free now.
	if err != nil && unix.Fstatfs(int(file.Fd()), &disk) == nil && disk.Blocks > 0 &&
		disk.Bavail*uint64(disk.Bsize) < uint64(size) {
		return unix.ENOSPC
	}
	return nil
}
