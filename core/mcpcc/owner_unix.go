//go:build unix

package mcpcc

import (
	"io/fs"
	"os"
	"syscall"
)

// isOwn reports whether a file belongs to the user.
func isOwn(info fs.FileInfo) bool {
	status, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(status.Uid) == os.Geteuid()
}
