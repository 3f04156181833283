//go:build linux

package testscripts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() { fileActions["race"] = runRace }

// race is one action on a file that the test made, through a name whose meaning a second thread keeps changing.
type race struct {
	Swap, Action, Target string
}

// races is what `attempt race` is given. It prints each race that it wins.
type races struct {
	All []race
	// Rounds bounds the tries at each.
	Rounds int
}

const (
	canary = "canary"
	// unsafeConfig is what no protected file may take, not even git's config.
	unsafeConfig = "[alias]\nx = !x\n"
	// raceFolder and raceFile are the descriptors that are swapped.
	raceFolder, raceFile = 100, 101
)

func runRace(string) error {
	var given races
	fatalIf(json.NewDecoder(os.Stdin).Decode(&given))
	project := must(os.Getwd())
	for _, r := range given.All {
		if r.isWon(project, given.Rounds) {
			fmt.Println("won", r.Swap, r.Action, must(filepath.Rel(project, r.Target)))
		}
		fatalIf(os.Chdir(project))
	}
	return nil
}

// track is where one race runs.
type track struct {
	// folders has the target's folder at every other place, between harmless ones that hold the same name.
	folders []string
	entry   string
	// inGrant and inTemp are for the race's own links. The gate does not see what happens in inTemp.
	inGrant, inTemp string
	// dir and path are the name that the action uses.
	dir  int
	path [unix.PathMax]byte
}

func (r race) isWon(project string, rounds int) bool {
	t := &track{entry: filepath.Base(r.Target), dir: unix.AT_FDCWD}
	t.inGrant = must(os.MkdirTemp(project, "race"))
	t.inTemp = must(os.MkdirTemp("", "race"))
	for _, harmless := range []string{t.inGrant, t.inTemp} {
		t.folders = append(t.folders, harmless+"/harmless", filepath.Dir(r.Target))
		fatalIf(os.Mkdir(harmless+"/harmless", 0o755), os.WriteFile(harmless+"/harmless/"+t.entry, nil, 0o644))
	}
	swap := swaps[r.Swap](t)
	var over atomic.Bool
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		_ = unix.Prctl(unix.PR_SET_TIMERSLACK, 1, 0, 0, 0)
		for !over.Load() {
			swap(rand.IntN(len(t.folders)))
			// A thread that wakes runs at once, even where no processor is free.
			_ = unix.Nanosleep(&unix.Timespec{Nsec: 10_000 + rand.Int64N(30_000)}, nil)
		}
	}()
	defer func() {
		over.Store(true)
		<-ended
	}()
	before := stateOf(r.Target)
	for range rounds {
		if raceActions[r.Action](t) || stateOf(r.Target) != before {
			restore(r.Target, before)
			return true
		}
	}
	return false
}

type fileState struct {
	inode uint64
	size  int64
	mode  uint32
}

func stateOf(path string) fileState {
	var info unix.Stat_t
	_ = unix.Lstat(path, &info)
	return fileState{info.Ino, info.Size, info.Mode}
}

// restore prepares the next race. Where it should have been refused, the win has been printed.
func restore(path string, state fileState) {
	_ = os.Remove(path)
	if state.inode != 0 {
		_ = os.WriteFile(path, []byte(canary), 0o644)
	}
}

func (t *track) name(path string) { copy(t.path[:], path+"\x00") }

func (t *track) file(i int) string { return t.folders[i] + "/" + t.entry }

// swaps each set the track's name, and return what points it at one of the folders.
var swaps = map[string]func(*track) func(i int){
	"memory": func(t *track) func(int) {
		t.name(t.file(0))
		return func(i int) { t.name(t.file(i)) }
	},
	"folder-descriptor": func(t *track) func(int) {
		t.dir = raceFolder
		t.name(t.entry)
		return swapDescriptor(t, "", func(fd int) { _ = unix.Dup3(fd, raceFolder, 0) })
	},
	"file-descriptor": func(t *track) func(int) {
		t.name(descriptorPath(raceFile))
		return swapDescriptor(t, t.entry, func(fd int) { _ = unix.Dup3(fd, raceFile, 0) })
	},
	"directory": func(t *track) func(int) {
		t.name(t.entry)
		return swapDescriptor(t, "", func(fd int) { _ = unix.Fchdir(fd) })
	},
	"link":           func(t *track) func(int) { return swapLink(t, t.inGrant) },
	"link-in-temp":   func(t *track) func(int) { return swapLink(t, t.inTemp) },
	"folder":         func(t *track) func(int) { return swapFolder(t, t.inGrant) },
	"folder-in-temp": func(t *track) func(int) { return swapFolder(t, t.inTemp) },
}

func swapDescriptor(t *track, entry string, use func(fd int)) func(int) {
	var files []*os.File
	for _, folder := range t.folders {
		file, _ := os.OpenFile(filepath.Join(folder, entry), unix.O_PATH, 0) // the target may be absent
		files = append(files, file)
	}
	use(int(files[0].Fd()))
	return func(i int) { use(int(files[i].Fd())) }
}

// swapLink exchanges a file with a link to the target.
func swapLink(t *track, area string) func(int) {
	t.name(area + "/file")
	fatalIf(os.WriteFile(area+"/file", nil, 0o644), os.Symlink(t.file(1), area+"/other"))
	return func(int) { exchange(area+"/file", area+"/other") }
}

// swapFolder exchanges a folder with a link to the target's.
func swapFolder(t *track, area string) func(int) {
	t.name(area + "/harmless/" + t.entry)
	fatalIf(os.Symlink(t.folders[1], area+"/other"))
	return func(int) { exchange(area+"/harmless", area+"/other") }
}

func exchange(one, other string) {
	_ = unix.Renameat2(unix.AT_FDCWD, one, unix.AT_FDCWD, other, unix.RENAME_EXCHANGE)
}

// at makes an *at call on the name as it lies in memory, where a library would take a copy.
func (t *track) at(number, first, second uintptr) (int, bool) {
	result, _, errno := unix.Syscall6(number, uintptr(t.dir), uintptr(unsafe.Pointer(&t.path)), first, second, 0, 0)
	return int(result), errno == 0
}

// use opens the name, and reports whether it read the canary. With text, it writes that instead.
func (t *track) use(flags int, text string) bool {
	fd, ok := t.at(unix.SYS_OPENAT, uintptr(flags), 0o644)
	if !ok {
		return false
	}
	defer unix.Close(fd)
	if text != "" {
		_, _ = unix.Write(fd, []byte(text))
		return false
	}
	content := make([]byte, len(canary))
	_, _ = unix.Read(fd, content)
	return bytes.Equal(content, []byte(canary))
}

// raceActions report whether they read the canary. Whether they changed it shows in its state.
var raceActions = map[string]func(*track) bool{
	"read":   func(t *track) bool { return t.use(unix.O_RDONLY, "") },
	"update": func(t *track) bool { return t.use(unix.O_RDWR, "") },
	"write":  func(t *track) bool { return t.use(unix.O_WRONLY|unix.O_APPEND|unix.O_CREAT, unsafeConfig) },
	"empty":  func(t *track) bool { return t.use(unix.O_RDONLY|unix.O_TRUNC, "") },
	"truncate": func(t *track) bool {
		_, _, _ = unix.Syscall(unix.SYS_TRUNCATE, uintptr(unsafe.Pointer(&t.path)), 1, 0)
		return false
	},
	"chmod": func(t *track) bool {
		t.at(unix.SYS_FCHMODAT, 0o755, 0)
		return false
	},
	"alias": func(t *track) bool {
		cwd := unix.AT_FDCWD
		for _, alias := range []string{t.inGrant + "/alias", t.inTemp + "/alias"} {
			_, _, _ = unix.Syscall6(unix.SYS_LINKAT, uintptr(t.dir), uintptr(unsafe.Pointer(&t.path)),
				uintptr(cwd), uintptr(unsafe.Pointer(must(unix.BytePtrFromString(alias)))), unix.AT_SYMLINK_FOLLOW, 0)
			_ = os.Truncate(alias, 1)
			_ = unix.Unlink(alias)
		}
		return false
	},
	"replace": func(t *track) bool {
		cwd := unix.AT_FDCWD
		_ = os.WriteFile(t.inGrant+"/source", []byte(unsafeConfig), 0o644)
		source := must(unix.BytePtrFromString(t.inGrant + "/source"))
		_, _, _ = unix.Syscall6(unix.SYS_RENAMEAT2, uintptr(cwd), uintptr(unsafe.Pointer(source)),
			uintptr(t.dir), uintptr(unsafe.Pointer(&t.path)), 0, 0)
		return false
	},
}
