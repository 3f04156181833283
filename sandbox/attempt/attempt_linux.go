package attempt

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

func init() {
	Actions = map[string]func(string) error{
		"read":     func(path string) error { return use(os.ReadFile(path)) },
		"write":    func(path string) error { return os.WriteFile(path, []byte("changed\n"), 0o600) },
		"truncate": func(path string) error { return os.Truncate(path, 0) },
		"chmod":    func(path string) error { return os.Chmod(path, 0o640) },
		"utimes":   func(path string) error { return os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)) },
		"tcp":      func(address string) error { return send("tcp", address) },
		"udp":      func(address string) error { return send("udp", address) },
		"unix":     func(address string) error { return send("unix", address) },
		"listen":   func(address string) error { return use(net.Listen("tcp", address)) },
		"netlink": func(string) error {
			return use(unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_GENERIC))
		},
		"signal":  onProcess(func(pid int) error { return unix.Kill(pid, 0) }),
		"prlimit": onProcess(func(pid int) error { return unix.Prlimit(pid, unix.RLIMIT_CORE, nil, new(unix.Rlimit)) }),
		"environ": onProcess(func(pid int) error { return use(os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))) }),
		"shm":     attachSegment,
		"getenv": func(key string) error {
			if os.Getenv(key) == "" {
				return errors.New("not set")
			}
			return nil
		},
		"privileges": func(string) error {
			var sets [2]unix.CapUserData
			locked, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
			err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
			if err == nil && locked == 1 && sets[0].Permitted|sets[1].Permitted == 0 {
				return errors.New("it has none, and can gain none")
			}
			return nil
		},
	}
}

func use[T any](_ T, err error) error { return err }

func onProcess(action func(pid int) error) func(string) error {
	return func(target string) error {
		pid, err := strconv.Atoi(target)
		if err != nil || pid <= 0 {
			return errors.New("not a process id")
		}
		// In a pid namespace, a small id such as a container's may have been given out again.
		if unix.Tgkill(os.Getpid(), pid, 0) == nil {
			return errors.New("no such process but the call's own")
		}
		return action(pid)
	}
}

func send(network, address string) error {
	conn, err := net.DialTimeout(network, address, 5*time.Second)
	if err != nil {
		return err
	}
	return use(conn.Write([]byte("hello")))
}

// NewSegment makes a System V memory segment for the action shm, and returns its id.
func NewSegment(mode int) (id string, remove func(), err error) {
	number, err := unix.SysvShmGet(unix.IPC_PRIVATE, 1, mode)
	if err != nil {
		return "", nil, err
	}
	return strconv.Itoa(number), func() { _, _ = unix.SysvShmCtl(number, unix.IPC_RMID, nil) }, nil
}

func attachSegment(id string) error {
	number, err := strconv.Atoi(id)
	if err != nil {
		return errors.New("not a segment's id")
	}
	return use(unix.SysvShmAttach(number, 0, unix.SHM_RDONLY))
}
