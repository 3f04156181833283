package audit

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// reserve sets disk space aside past the end of a file, so that a full disk shows before a call runs.
func reserve(file *os.File, size int64) error {
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil && uint64(info.Size()+size) > limit.Cur {
		return unix.EFBIG
	}
	if err := unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, info.Size(), size); errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return err
	}
	return nil
}
