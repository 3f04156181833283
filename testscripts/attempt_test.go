//go:build linux

package testscripts

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/attempt"
)

func init() {
	if filepath.Base(os.Args[0]) == "attempt" {
		runtime.LockOSThread() // so that actions run on the first thread
	}
}

// attemptMain is the program `attempt ACTION TARGET`.
func attemptMain() {
	if len(os.Args) != 3 {
		fmt.Println("Usage: attempt [options] ACTION TARGET\n\nOptions:\n  --help  Show this help")
		return
	}
	for _, more := range []actions{fileActions, processActions, socketActions, {"each": each}} {
		maps.Copy(attempt.Actions, more)
	}
	attempt.Main(os.Args[1], os.Args[2])
}

type actions = map[string]func(target string) error

// each tries every line of stdin, which saves starting a process for each.
func each(string) error {
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		action, target, _ := strings.Cut(lines.Text(), " ")
		if err := attempt.Actions[action](os.ExpandEnv(target)); err != nil {
			fmt.Printf("refused %s: %v\n", lines.Text(), err)
		} else {
			fmt.Println("done", lines.Text())
		}
	}
	return lines.Err()
}

func errorOf[T any](_ T, err error) error { return err }

// reached takes as success the errors that show a call got past the sandbox.
func reached(err error, past ...error) error {
	if slices.ContainsFunc(past, func(known error) bool { return errors.Is(err, known) }) {
		return nil
	}
	return err
}

func failure(_, _ uintptr, errno unix.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

func onFile(flags int, action func(fd int) error) func(string) error {
	return func(path string) error {
		fd, err := unix.Open(path, flags, 0)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		return action(fd)
	}
}

func chmodThrough(folder string) func(string) error {
	return onFile(unix.O_PATH, func(fd int) error { return unix.Chmod(folder+strconv.Itoa(fd), 0o640) })
}

const attribute = "user.attempt"

var fileActions = actions{
	"fchmod":     onFile(unix.O_RDONLY, func(fd int) error { return unix.Fchmod(fd, 0o640) }),
	"chmod-proc": chmodThrough("/proc/self/fd/"),
	"chmod-dev":  chmodThrough("/dev/fd/"),
	"chown":      func(path string) error { return os.Chown(path, os.Getuid(), os.Getgid()) },
	"lchown":     func(path string) error { return os.Lchown(path, os.Getuid(), os.Getgid()) },
	"give-away":  func(path string) error { return os.Chown(path, ordinaryID+1, -1) },
	"setxattr": func(path string) error {
		return reached(unix.Setxattr(path, attribute, []byte("x"), 0), unix.ENOTSUP)
	},
	"removexattr": func(path string) error {
		return reached(unix.Removexattr(path, attribute), unix.ENOTSUP, unix.ENODATA)
	},
	"open-trunc":   onFile(unix.O_RDONLY|unix.O_TRUNC, func(int) error { return nil }),
	"open-trunc-3": onFile(unix.O_ACCMODE|unix.O_TRUNC, func(int) error { return nil }),
	"openat2-trunc": func(path string) error {
		return errorOf(unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_RDONLY | unix.O_TRUNC}))
	},
	"inode-flags": onFile(unix.O_RDONLY, func(fd int) error {
		const noDump = 0x40
		flags, _ := unix.IoctlGetUint32(fd, unix.FS_IOC_GETFLAGS)
		return reached(unix.IoctlSetPointerInt(fd, unix.FS_IOC_SETFLAGS, int(flags|noDump)), unix.ENOTTY, unix.ENOTSUP)
	}),
	"set-user-id":   func(path string) error { return unix.Chmod(path, 0o4755) },
	"set-group-id":  func(path string) error { return unix.Chmod(path, 0o2755) },
	"create-set-id": func(path string) error { return errorOf(unix.Open(path, unix.O_CREAT|unix.O_WRONLY, 0o4755)) },
	"mknod-set-id":  func(path string) error { return unix.Mknod(path, unix.S_IFREG|0o4755, 0) },
	"openat2-set-id": func(path string) error {
		return errorOf(unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_CREAT | unix.O_WRONLY, Mode: 0o4755}))
	},
	"stat":     func(path string) error { return errorOf(os.Stat(path)) },
	"access":   func(path string) error { return unix.Access(path, unix.R_OK) },
	"readlink": func(path string) error { return errorOf(os.Readlink(path)) },
	"getxattr": func(path string) error {
		return reached(errorOf(unix.Getxattr(path, attribute, nil)), unix.ENOTSUP, unix.ENODATA)
	},
	"inotify": func(path string) error {
		return errorOf(unix.InotifyAddWatch(must(unix.InotifyInit()), path, unix.IN_CREATE))
	},
	"descriptor": onNumber(func(fd int) error { return errorOf(unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)) }),
}

// onNumber never passes on 0 or less, which as a process id would name many.
func onNumber(action func(int) error) func(string) error {
	return func(target string) error {
		number := must(strconv.Atoi(target))
		if number <= 0 {
			panic("not a positive number: " + target)
		}
		return action(number)
	}
}

var processActions = actions{
	"signal-group":  onNumber(func(pid int) error { return unix.Kill(-pid, 0) }),
	"signal-thread": onNumber(func(pid int) error { return unix.Tgkill(pid, pid, 0) }),
	"signal-pidfd": onNumber(func(pid int) error {
		fd, err := unix.PidfdOpen(pid, 0)
		return cmp.Or(err, unix.PidfdSendSignal(fd, 0, nil, 0))
	}),
	"signal-by-io": onNumber(signalByIO),
	"renice":       onNumber(func(pid int) error { return unix.Setpriority(unix.PRIO_PROCESS, pid, 19) }),
	"io-uring": func(string) error {
		return reached(failure(unix.Syscall(unix.SYS_IO_URING_SETUP, 1, 0, 0)), unix.EFAULT)
	},
	// Stdin is no terminal, so nothing is typed anywhere.
	"tiocsti": func(string) error { return reached(unix.IoctlSetPointerInt(0, unix.TIOCSTI, 0), unix.ENOTTY) },
	// The kernel refuses this to a process with threads.
	"user-namespace": func(string) error { return reached(unix.Unshare(unix.CLONE_NEWUSER), unix.EINVAL) },
	"seccomp-listener": func(string) error {
		err := failure(unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, 0))
		return reached(err, unix.EFAULT)
	},
	"hold": onNumber(func(megabytes int) error { hold(megabytes); return nil }),
	"hold-headless": onNumber(func(megabytes int) error {
		go func() { time.Sleep(50 * time.Millisecond); hold(megabytes) }()
		return failure(unix.Syscall(unix.SYS_EXIT, 0, 0, 0)) // ends this thread alone
	}),
}

// hold fills shared memory, which the kernel's own limit does not count, and waits to be killed.
func hold(megabytes int) {
	memory := must(unix.Mmap(-1, 0, megabytes<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS))
	for i := 0; i < len(memory); i += 4096 {
		memory[i] = 1
	}
	time.Sleep(time.Minute)
	os.Exit(0)
}

// signalByIO makes a process the owner of a pipe, which the kernel would then signal.
func signalByIO(pid int) error {
	var ends [2]int
	owner := [2]int32{1, int32(pid)} // struct f_owner_ex, for a process
	return cmp.Or(unix.Pipe(ends[:]),
		failure(unix.Syscall(unix.SYS_FCNTL, uintptr(ends[0]), unix.F_SETOWN_EX, uintptr(unsafe.Pointer(&owner)))))
}
