//go:build linux

// Package procfs reads what /proc says of processes. A process may be gone at any time, so each
// answer is a snapshot, and one that has vanished reads as absent and never as an error.
package procfs

import (
	"bytes"
	"os"
	"strconv"
)

// Process is part of /proc/PID/stat.
type Process struct {
	PID, Parent, Group int
	// CPUTicks includes the children that it has waited for.
	CPUTicks int
	// started tells a process from a later one with the same id.
	started int
}

// File returns the path of one of a process's files.
func File(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// Inspect reads one process or thread.
func Inspect(pid int) (process Process, alive bool) {
	stat, _ := os.ReadFile(File(pid, "stat"))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // the name may hold anything
	if len(fields) < 20 {
		return Process{}, false
	}
	field := func(number int) int { // as proc(5) counts them
		value, _ := strconv.Atoi(string(fields[number-3]))
		return value
	}
	return Process{
		PID:      pid,
		Parent:   field(4),
		Group:    field(5),
		CPUTicks: field(14) + field(15) + field(16) + field(17),
		started:  field(22),
	}, true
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

// Memory returns the bytes that processes hold. Unless exact, which is slow, pages that forks share count for each.
func Memory(pids []int, exact bool) (total uint64) {
	for _, pid := range pids {
		size, ok := kibibytesIn(File(pid, "."), exact)
		if !ok { // a process whose first thread has exited shows its memory only in the others
			threads, _ := os.ReadDir(File(pid, "task"))
			for i := 0; i < len(threads) && !ok; i++ {
				size, ok = kibibytesIn(File(pid, "task/"+threads[i].Name()), exact)
			}
		}
		total += uint64(size) << 10
	}
	return total
}

func kibibytesIn(dir string, exact bool) (int, bool) {
	if exact {
		if size, ok := fieldSum(dir+"/smaps_rollup", "Pss_Anon", "Pss_Shmem", "SwapPss"); ok {
			return size, true
		}
	}
	return fieldSum(dir+"/status", "RssAnon", "RssShmem", "VmSwap")
}
