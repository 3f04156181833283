package discover

import (
	"io/fs"
	"syscall"
)

// changeStamp tells apart two files of one size and time, which package managers do produce.
func changeStamp(info fs.FileInfo) [2]uint64 {
	stat := info.Sys().(*syscall.Stat_t)
	return [2]uint64{stat.Ino, uint64(stat.Ctim.Nano())}
}
