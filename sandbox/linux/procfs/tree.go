//go:build linux

package procfs

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"strconv"
	"sync"
	"syscall"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

var kernelListsChildren = sync.OnceValue(func() bool { return paths.Exists("/proc/thread-self/children") })

// childLister returns a way to list children: the kernel's own lists, or else one pass over /proc.
func childLister() func(pid int) []int {
	if kernelListsChildren() {
		return listedChildren
	}
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			process, _ := Inspect(pid)
			children[process.Parent] = append(children[process.Parent], pid)
		}
	}
	return func(pid int) []int { return children[pid] }
}

func listedChildren(pid int) (children []int) {
	threads, _ := os.ReadDir(File(pid, "task"))
	for _, thread := range threads {
		list, _ := os.ReadFile(File(pid, "task/"+thread.Name()+"/children"))
		for word := range bytes.FieldsSeq(list) {
			child, _ := strconv.Atoi(string(word))
			children = append(children, child)
		}
	}
	return children
}

// Descendants yields the processes below root, parents first.
func Descendants(root int) iter.Seq[Process] {
	return func(yield func(Process) bool) {
		childrenOf := childLister()
		seen := map[int]bool{root: true}
		for pending := childrenOf(root); len(pending) > 0; pending = pending[1:] {
			process, alive := Inspect(pending[0])
			if !alive || seen[process.PID] || !seen[process.Parent] {
				continue
			}
			seen[process.PID] = true
			pending = append(pending, childrenOf(process.PID)...)
			if !yield(process) {
				return
			}
		}
	}
}

// Descends reports whether a process or thread lies below root.
func Descends(pid, root int) bool {
	for process, alive := Inspect(pid); alive; process, alive = Inspect(process.Parent) {
		if process.Parent == root {
			return true
		}
	}
	return false
}

// SignalDescendants returns how many processes it found below root.
func SignalDescendants(root int, signals ...syscall.Signal) (found int) {
	for process := range Descendants(root) {
		found++
		// The handle is taken before the check, so a reused process id is never signalled.
		handle, _ := os.FindProcess(process.PID)
		if now, alive := Inspect(process.PID); alive && now.started == process.started {
			for _, signal := range signals {
				_ = handle.Signal(signal)
			}
		}
		_ = handle.Release()
	}
	return found
}

// SocketsBelow returns the inodes of the sockets that the processes below root have open.
func SocketsBelow(root int) map[uint64]bool {
	inodes := map[uint64]bool{}
	for process := range Descendants(root) {
		descriptors, _ := os.ReadDir(File(process.PID, "fd"))
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(File(process.PID, "fd/"+descriptor.Name()))
			var inode uint64
			if _, err := fmt.Sscanf(target, "socket:[%d]", &inode); err == nil {
				inodes[inode] = true
			}
		}
	}
	return inodes
}
