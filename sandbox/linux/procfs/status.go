//go:build linux

package procfs

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// OwnDescriptor returns a path for one of this process's descriptors.
func OwnDescriptor(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// numbersOf returns the words of one line of a status file.
func numbersOf(status []byte, name string) [][]byte {
	_, rest, _ := bytes.Cut(status, []byte("\n"+name+":"))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	return bytes.Fields(line)
}

// IDsOf returns the ids of a thread and of its process, as we see them or, with inner, as they do.
func IDsOf(thread int, inner bool) (processID, threadID int) {
	status, _ := os.ReadFile(File(thread, "status"))
	pick := func(outer, nested string) int {
		ids := numbersOf(status, outer)
		if inner {
			ids = numbersOf(status, nested)
		}
		if len(ids) == 0 {
			return 0
		}
		id, _ := strconv.Atoi(string(ids[len(ids)-1]))
		return id
	}
	return pick("Tgid", "NStgid"), pick("Pid", "NSpid")
}

// UmaskReader reads threads' umasks, keeping the latest thread's file open. The zero value is ready.
type UmaskReader struct {
	thread, file int
}

// Read returns the umask that a thread has now.
func (u *UmaskReader) Read(thread int) (uint32, error) {
	var head [256]byte // Umask is the second line
	if u.thread == thread {
		if size, err := unix.Pread(u.file, head[:], 0); err == nil {
			return parseUmask(head[:size])
		}
	}
	u.Close()
	file, err := unix.Open(File(thread, "status"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	*u = UmaskReader{thread, file}
	size, err := unix.Pread(file, head[:], 0)
	if err != nil {
		return 0, err
	}
	return parseUmask(head[:size])
}

func parseUmask(status []byte) (uint32, error) {
	mask, err := strconv.ParseUint(string(bytes.Join(numbersOf(status, "Umask"), nil)), 8, 32)
	return uint32(mask), err
}

// Close releases the open file.
func (u *UmaskReader) Close() {
	if u.thread != 0 {
		_ = unix.Close(u.file)
		u.thread = 0
	}
}
