//go:build linux && (amd64 || arm64)

package keeper

import (
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

// hasFreeDescriptor reports whether a thread may open another file. If in doubt, it may.
func hasFreeDescriptor(thread int) bool {
	var limit unix.Rlimit
	if unix.Prlimit(thread, unix.RLIMIT_NOFILE, nil, &limit) != nil {
		return true
	}
	// The highest number is the last to be taken, so one look is nearly always enough.
	for number := limit.Cur; number > 0; number-- {
		link := procfs.File(thread, "fd/"+strconv.FormatUint(number-1, 10))
		if unix.Lstat(link, &unix.Stat_t{}) != nil {
			return true
		}
	}
	return false
}
