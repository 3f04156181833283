package plugins

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// prepareHeap readies the part of the heap that interpreting a module will use. Page faults otherwise
// take half of the time that it takes to load. Another core, if one is idle, takes those that are left.
func prepareHeap(moduleSize int) {
	const hugePage, bytesPerModuleByte = 2 << 20, 20
	heap := make([]byte, 160<<20)
	_ = unix.Madvise(heap, unix.MADV_HUGEPAGE)
	start := uintptr(unsafe.Pointer(&heap[0]))
	end := start + uintptr(min(len(heap), bytesPerModuleByte*moduleSize))
	runtime.GC() // frees it, still marked, for the allocations that follow
	go func() {
		for page := start; page < end; page += hugePage {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, page, hugePage, unix.MADV_POPULATE_WRITE) // it changes no content
		}
	}()
}
