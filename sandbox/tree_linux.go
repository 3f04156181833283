//go:build amd64 || arm64

package sandbox

import (
	"bytes"
	"iter"
	"os"
	"strconv"
	"sync"
	"syscall"
)

// processInfo is part of /proc/PID/stat.
type processInfo struct {
	pid, parent, group int
	// cpuTicks includes the children that it has waited for.
	cpuTicks int
	// started tells a process from a later one with the same id.
	started int
}

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func inspect(pid int) (info processInfo, ok bool) {
	stat, _ := os.ReadFile(procFile(pid, "stat"))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // the name may hold anything
	if len(fields) < 20 {
		return processInfo{}, false
	}
	field := func(number int) int { // as proc(5) counts them
		value, _ := strconv.Atoi(string(fields[number-3]))
		return value
	}
	return processInfo{pid, field(4), field(5), field(14) + field(15) + field(16) + field(17), field(22)}, true
}

// statusSum adds up fields of /proc/PID/status.
func statusSum(pid int, names ...string) int {
	sum, _ := fieldSum(procFile(pid, "status"), names...)
	return sum
}

// fieldSum adds up the "Name: number" lines of a file, and reports whether it has them all.
func fieldSum(file string, names ...string) (sum int, complete bool) {
	text, _ := os.ReadFile(file)
	for _, name := range names {
		_, rest, _ := bytes.Cut(text, []byte("\n"+name+":"))
		words := bytes.Fields(rest[:min(len(rest), 32)])
		if len(words) == 0 {
			return sum, false
		}
		value, _ := strconv.Atoi(string(words[0]))
		sum += value
	}
	return sum, true
}

var kernelListsChildren = sync.OnceValue(func() bool { return exists("/proc/thread-self/children") })

// childLister returns a way to list children: the kernel's own lists, or else one pass over /proc.
func childLister() func(pid int) []int {
	if kernelListsChildren() {
		return listedChildren
	}
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			info, _ := inspect(pid)
			children[info.parent] = append(children[info.parent], pid)
		}
	}
	return func(pid int) []int { return children[pid] }
}

func listedChildren(pid int) (children []int) {
	threads, _ := os.ReadDir(procFile(pid, "task"))
	for _, thread := range threads {
		list, _ := os.ReadFile(procFile(pid, "task/"+thread.Name()+"/children"))
		for word := range bytes.FieldsSeq(list) {
			child, _ := strconv.Atoi(string(word))
			children = append(children, child)
		}
	}
	return children
}

// descendants yields the processes below root, parents first.
func descendants(root int) iter.Seq[processInfo] {
	return func(yield func(processInfo) bool) {
		childrenOf, seen := childLister(), map[int]bool{root: true}
		for pending := childrenOf(root); len(pending) > 0; pending = pending[1:] {
			info, ok := inspect(pending[0])
			if !ok || seen[info.pid] || !seen[info.parent] {
				continue
			}
			seen[info.pid] = true
			pending = append(pending, childrenOf(info.pid)...)
			if !yield(info) {
				return
			}
		}
	}
}

// signalDescendants returns how many processes it found.
func signalDescendants(root int, signals ...syscall.Signal) (found int) {
	for info := range descendants(root) {
		found++
		// The handle is taken before the check, so a reused process id is never signalled.
		handle, _ := os.FindProcess(info.pid)
		if now, ok := inspect(info.pid); ok && now.started == info.started {
			for _, signal := range signals {
				_ = handle.Signal(signal)
			}
		}
		_ = handle.Release()
	}
	return found
}
