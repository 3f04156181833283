//go:build amd64 || arm64

package sandbox

import (
	"sync"

	"golang.org/x/sys/unix"
)

// lastKnownCall is the newest system call that this filter was written against. Later ones, and
// the x32 range, fail as they would on an older kernel.
const lastKnownCall = unix.SYS_FILE_SETATTR

// absentCalls hide their arguments from seccomp. Programs fall back when they seem not to exist.
var absentCalls = []uint32{unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP}

// deniedCalls reach state that is shared with the rest of the machine and has no path.
var deniedCalls = []uint32{
	unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL,
	unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
	unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_KEYCTL, unix.SYS_SYSLOG,
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SETNS,
}

var metadataCalls = append([]uint32{
	unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT,
	unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT, unix.SYS_FILE_SETATTR,
	unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
}, legacyMetadataCalls...)

// pidCalls take a process id first, where 0 is the caller.
var pidCalls = []uint32{
	unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR,
}

const (
	fsIocSetXattr    = 0x401c5820 // FS_IOC_FSSETXATTR
	ioprioWhoProcess = 1
	socketTypeMask   = 0xf
)

var compiledFilters sync.Map // of filter to *unix.SockFprog

func (f filter) compiled() *unix.SockFprog {
	if known, ok := compiledFilters.Load(f); ok {
		return known.(*unix.SockFprog)
	}
	code := assemble(f.rules())
	program := &unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	compiledFilters.Store(f, program)
	return program
}

func (f filter) rules() callRules {
	denied, absent := fail(unix.EPERM), fail(unix.ENOSYS)
	rules := callRules{}
	rules.add(absentCalls, always(absent))
	rules.add(deniedCalls, always(denied))
	// A new user namespace opens much of the kernel to an unprivileged process.
	rules.add([]uint32{unix.SYS_CLONE, unix.SYS_UNSHARE}, when(denied, argument{0, unix.CLONE_NEWUSER, unix.CLONE_NEWUSER}))
	requests := []uint32{unix.TIOCSTI, unix.TIOCLINUX}
	if f.denyMetadata {
		rules.add(metadataCalls, always(denied))
		requests = append(requests, unix.FS_IOC_SETFLAGS, fsIocSetXattr)
	}
	for _, request := range requests {
		rules.add([]uint32{unix.SYS_IOCTL}, when(denied, equals(1, request)))
	}
	if f.denyTruncate {
		rules.add([]uint32{unix.SYS_TRUNCATE}, always(fail(unix.EACCES)))
		rules.add([]uint32{unix.SYS_OPENAT2}, always(absent))
		for call, flags := range openFlagArguments {
			for _, mode := range []uint32{unix.O_RDONLY, unix.O_ACCMODE} {
				rules.add([]uint32{call}, when(fail(unix.EACCES), argument{flags, unix.O_ACCMODE | unix.O_TRUNC, mode | unix.O_TRUNC}))
			}
		}
	}
	if f.denyOtherPids {
		rules.add(pidCalls, when(allow, equals(0, 0)), always(denied))
		rules.add([]uint32{unix.SYS_SETPRIORITY}, when(allow, equals(0, unix.PRIO_PROCESS), equals(1, 0)), always(denied))
		rules.add([]uint32{unix.SYS_IOPRIO_SET}, when(allow, equals(0, ioprioWhoProcess), equals(1, 0)), always(denied))
	}
	f.addSocketRules(rules)
	return rules
}

// addSocketRules allows sockets by kind. That leaves out MPTCP, SCTP, netlink, vsock and packet
// sockets, none of which Landlock sees.
func (f filter) addSocketRules(rules callRules) {
	socket, refused := []uint32{unix.SYS_SOCKET}, always(fail(unix.EACCES))
	ofType := func(kind uint32) argument { return argument{1, socketTypeMask, kind} }
	local := equals(0, unix.AF_UNIX)
	if f.unixSockets {
		rules.add([]uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR}, when(allow, local))
	} else {
		// One end of a datagram pair can be pointed at any socket.
		rules.add([]uint32{unix.SYS_SOCKETPAIR}, when(allow, local, ofType(unix.SOCK_STREAM)), when(allow, local, ofType(unix.SOCK_SEQPACKET)))
	}
	if f.inet {
		for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
			for _, kind := range [][2]uint32{{unix.SOCK_STREAM, unix.IPPROTO_TCP}, {unix.SOCK_DGRAM, unix.IPPROTO_UDP}} {
				rules.add(socket,
					when(allow, equals(0, family), ofType(kind[0]), equals(2, 0)),
					when(allow, equals(0, family), ofType(kind[0]), equals(2, kind[1])))
			}
		}
		rules.add([]uint32{unix.SYS_LISTEN}, refused)
	}
	rules.add([]uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR}, refused)
}
