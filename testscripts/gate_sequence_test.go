//go:build linux

package testscripts

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() { fileActions["sequences"] = runSequences }

// batch is some random sequences of system calls. Each works in a folder of its own, named by its seed.
type batch struct {
	Grant, Transcripts string
	First, Count       int
}

func (b batch) folder(seed int) string { return filepath.Join(b.Grant, strconv.Itoa(seed)) }

const stepsInSequence = 80

// runSequences is `attempt sequences BATCH`. It writes a transcript for each seed.
func runSequences(argument string) error {
	var b batch
	fatalIf(json.Unmarshal([]byte(argument), &b))
	var noCapabilities [2]unix.CapUserData
	fatalIf(unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &noCapabilities[0]))
	for seed := b.First; seed < b.First+b.Count; seed++ {
		unix.Umask(0o022)
		file := must(os.Create(filepath.Join(b.Transcripts, strconv.Itoa(seed))))
		transcript := bufio.NewWriter(file)
		s := sequence{rand.New(rand.NewPCG(uint64(seed), 0)), b.folder(seed) + "/top", transcript}
		s.run()
		fatalIf(transcript.Flush(), file.Close())
	}
	return nil
}

// sequence makes calls that name things in top. Links and .. reach top's parent, and never further.
type sequence struct {
	*rand.Rand
	top        string
	transcript io.Writer
}

// The sequence's descriptors have fixed numbers, so that paths can name them.
var slots = []int{100, 101, 102, 103}

func (s sequence) run() {
	fatalIf(unix.Chdir(s.top))
	for i, name := range []string{".", "a", "b"} {
		keep(must(unix.Open(name, unix.O_RDONLY, 0)), slots[i])
	}
	for range stepsInSequence {
		s.leaveHiddenPlaces()
		pick(s, steps...)(s)
	}
	for _, slot := range slots {
		_ = unix.Close(slot)
	}
}

func keep(fd, slot int) { fatalIf(unix.Dup3(fd, slot, 0), unix.Close(fd)) }

func descriptorPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

// leaveHiddenPlaces lets go of what lies under a folder that cannot be searched. The gate cannot see
// what is protected there, and refuses.
func (s sequence) leaveHiddenPlaces() {
	for _, folder := range []string{filepath.Dir(s.top), s.top} {
		if unix.Access(folder, unix.X_OK) != nil {
			s.call("fchmodat", unix.SYS_FCHMODAT, unix.AT_FDCWD, folder, octal(0o755))
		}
	}
	isHidden := func(link string) bool {
		path, _ := os.Readlink(link)
		return errors.Is(errorOf(os.Lstat(path)), unix.EACCES)
	}
	for _, slot := range slots {
		if isHidden(descriptorPath(slot)) {
			s.call("close", unix.SYS_CLOSE, slot)
		}
	}
	if isHidden("/proc/self/cwd") {
		s.call("chdir", unix.SYS_CHDIR, s.top)
	}
}

func pick[T any](s sequence, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s sequence) oneIn(n int) bool { return s.IntN(n) == 0 }

// some sets each flag one time in n.
func (s sequence) some(n int, flags ...int) (set octal) {
	for _, flag := range flags {
		if s.oneIn(n) {
			set |= octal(flag)
		}
	}
	return set
}

func (s sequence) slot() int { return pick(s, slots...) }

var longName = strings.Repeat("n", unix.NAME_MAX)

func (s sequence) name() string {
	if s.oneIn(25) {
		return pick(s, longName, longName+"n", "a (deleted)", "..a", "self")
	}
	return pick(s, "a", "a", "a", "b", "b", "c", "d", "e", "f")
}

func (s sequence) start() string {
	if !s.oneIn(4) {
		return ""
	}
	return pick(s, s.top, s.top, ".", "..", descriptorPath(s.slot()), "/proc/self/cwd") + "/"
}

func (s sequence) ending() string {
	if !s.oneIn(10) {
		return ""
	}
	return pick(s, "/", "/", "//", "/.")
}

// linkText has .. only at its start, so that links cannot add up to a way out.
func (s sequence) linkText() string {
	if s.oneIn(8) {
		return pick(s, "", ".", "..", descriptorPath(s.slot()))
	}
	return s.start() + pick(s, "", "", s.name()+"/") + s.name() + s.ending()
}

func (s sequence) anyPath() string {
	if s.oneIn(60) {
		return pick(s, "", strings.Repeat("./", unix.PathMax/2-1)+pick(s, "a", "ab"))
	}
	parts := make([]string, pick(s, 1, 1, 1, 1, 2, 2, 3))
	for i := range parts {
		parts[i] = s.name()
		if s.oneIn(10) {
			parts[i] = pick(s, ".", "..")
		}
	}
	return s.start() + strings.Join(parts, "/") + s.ending()
}

// path returns a name whose folder is within top, or cannot be reached at all.
func (s sequence) path(dir int) string {
	for {
		path := s.anyPath()
		folder, _ := filepath.Split(strings.TrimRight(path, "/"))
		fd, err := unix.Openat(dir, folder+".", unix.O_PATH, 0)
		if err != nil {
			return path
		}
		reached := must(os.Readlink(descriptorPath(fd)))
		fatalIf(unix.Close(fd))
		if strings.HasPrefix(reached+"/", s.top+"/") {
			return path
		}
	}
}

// file is path, or now and then the link in /proc of something open.
func (s sequence) file(dir int) string {
	if s.oneIn(7) {
		folder := pick(s, "/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/")
		return folder + strconv.Itoa(s.slot()) + pick(s, "", "", "", "/")
	}
	return s.path(dir)
}

func (s sequence) dir() int { return pick(s, unix.AT_FDCWD, unix.AT_FDCWD, s.slot()) }

// octal is a mode or some flags.
type octal int

func (o octal) String() string { return fmt.Sprintf("%#o", int(o)) }

func (s sequence) mode() octal {
	if s.oneIn(4) {
		return octal(s.IntN(0o2000))
	}
	return pick[octal](s, 0o777, 0o777, 0o755, 0o700, 0o666)
}

// call makes a system call with no library in between, and notes its outcome.
func (s sequence) call(name string, number uintptr, args ...any) (result int, ok bool) {
	var registers [6]uintptr
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pointTo := func(data []byte) uintptr {
		terminated := slices.Concat(data, []byte{0})
		pinner.Pin(&terminated[0])
		return uintptr(unsafe.Pointer(&terminated[0]))
	}
	shown := make([]string, len(args))
	for i, arg := range args {
		shown[i] = fmt.Sprint(arg)
		switch arg := arg.(type) {
		case int:
			registers[i] = uintptr(arg)
		case octal:
			registers[i] = uintptr(arg)
		case string:
			registers[i] = pointTo([]byte(arg))
			shown[i] = strconv.Quote(arg)
		case []byte:
			registers[i] = pointTo(arg)
			shown[i] = fmt.Sprintf("%x", arg)
		}
	}
	r := registers
	value, _, errno := unix.Syscall6(number, r[0], r[1], r[2], r[3], r[4], r[5])
	s.note("%s(%s) %s", name, strings.Join(shown, ", "), unix.ErrnoName(errno))
	return int(value), errno == 0
}

// oldForms holds the calls with no folder descriptor, where the processor has them.
var oldForms map[string]uintptr

// mayUseOldForm says whether to use such a call in place of one with these folders.
func (s sequence) mayUseOldForm(dirs ...int) bool {
	for _, dir := range dirs {
		if dir != unix.AT_FDCWD {
			return false
		}
	}
	return s.oneIn(2) && oldForms != nil
}

func (s sequence) callOld(name string, args ...any) (int, bool) {
	return s.call(name, oldForms[name], args...)
}

func (s sequence) note(format string, args ...any) {
	short := strings.NewReplacer(s.top, "TOP", longName, "LONG", strings.Repeat("./", 2000), "./…/")
	fmt.Fprintln(s.transcript, short.Replace(fmt.Sprintf(format, args...)))
}

// noteState reads back what a call has done.
func (s sequence) noteState(dir int, path string) {
	var info unix.Stat_t
	if unix.Fstatat(dir, path, &info, unix.AT_EMPTY_PATH) == nil {
		s.note("  is %s", describeInode(&info))
	}
}
