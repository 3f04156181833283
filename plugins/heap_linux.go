package plugins

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages marks the part of the heap that loading a module will use. Page faults otherwise
// take half of that time.
func useHugePages() {
	_ = unix.Madvise(make([]byte, 160<<20), unix.MADV_HUGEPAGE)
	runtime.GC() // frees it, still marked, for the allocations that follow
}
