package changes

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime is when a file last changed. Unlike its modification time, no program can set it.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}

// ownerOf returns a file's user and group.
func ownerOf(info fs.FileInfo) [2]uint32 {
	status := info.Sys().(*syscall.Stat_t)
	return [2]uint32{status.Uid, status.Gid}
}
