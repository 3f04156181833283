//go:build amd64 || arm64

package sandbox

import (
	"maps"
	"slices"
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

// rareMetadataCalls are the newest and the oldest forms, which the broker does not serve.
var rareMetadataCalls = append([]uint32{unix.SYS_SETXATTRAT, unix.SYS_REMOVEXATTRAT, unix.SYS_FILE_SETATTR}, oldTimeCalls...)

// inodeRequests change a file through a descriptor that is open only for reading.
var inodeRequests = []uint32{
	unix.FS_IOC_SETFLAGS, unix.FS_IOC_ENABLE_VERITY, unix.FS_IOC_SET_ENCRYPTION_POLICY,
	0x401c5820, 0x40087602, 0x40086604, // FS_IOC_FSSETXATTR, FS_IOC_SETVERSION, EXT4_IOC_SETVERSION
}

// pidCalls take a process id first, where 0 is the caller.
var pidCalls = []uint32{
	unix.SYS_PRLIMIT64, unix.SYS_SCHED_SETAFFINITY, unix.SYS_SCHED_SETSCHEDULER, unix.SYS_SCHED_SETPARAM, unix.SYS_SCHED_SETATTR,
}

const (
	fioSetOwn        = 0x8901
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
	denyRequests := func(requests ...uint32) {
		for _, request := range requests {
			rules.add([]uint32{unix.SYS_IOCTL}, when(denied, equals(1, request)))
		}
	}
	denyRequests(unix.TIOCSTI, unix.TIOCLINUX)
	if f.needsBroker() {
		// Once the server's listener is closed, a newer one could let the brokered calls through.
		const listener = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
		rules.add([]uint32{unix.SYS_SECCOMP}, when(denied, argument{1, listener, listener}))
	}
	if f.setID != allowed {
		f.addSetIDRules(rules)
	}
	if f.metadata != allowed {
		rules.add(slices.Collect(maps.Keys(metadataCalls)), always(f.metadata.verdict()))
		rules.add(rareMetadataCalls, always(absent))
	}
	if f.signal != allowed {
		rules.add(signalCalls, always(f.signal.verdict()))
		rules.add([]uint32{unix.SYS_PIDFD_SEND_SIGNAL}, always(absent))
		// The owner of a descriptor is sent a signal of the caller's choice.
		rules.add([]uint32{unix.SYS_FCNTL}, when(denied, equals(1, unix.F_SETOWN)), when(denied, equals(1, unix.F_SETOWN_EX)))
		denyRequests(fioSetOwn, unix.SIOCSPGRP)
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
	if f.noNamespaces {
		denyRequests(inodeRequests...)
		rules.add(pidCalls, when(allow, equals(0, 0)), always(denied))
		rules.add([]uint32{unix.SYS_SETPRIORITY}, when(allow, equals(0, unix.PRIO_PROCESS), equals(1, 0)), always(denied))
		rules.add([]uint32{unix.SYS_IOPRIO_SET}, when(allow, equals(0, ioprioWhoProcess), equals(1, 0)), always(denied))
	}
	f.addSocketRules(rules)
	if f.trace {
		rules.add(slices.Concat(slices.Collect(maps.Keys(tracedCalls)), slices.Collect(maps.Keys(metadataCalls))), always(notify))
	}
	return rules
}

// addSetIDRules keeps a call from leaving a program that runs as the server's user. Only the broker
// can tell a folder, where the bits are harmless.
func (f filter) addSetIDRules(rules callRules) {
	denied := fail(unix.EPERM)
	rules.add([]uint32{unix.SYS_OPENAT2}, always(fail(unix.ENOSYS))) // its mode is out of seccomp's sight
	for _, bit := range []uint32{unix.S_ISUID, unix.S_ISGID} {
		for call, mode := range modeArguments {
			rules.add([]uint32{call}, when(f.setID.verdict(), hasBits(mode, bit)))
		}
		for call, mode := range newModeArguments {
			rules.add([]uint32{call}, when(denied, hasBits(mode, bit)))
		}
		for call, flags := range openFlagArguments {
			rules.add([]uint32{call},
				when(denied, hasBits(flags, unix.O_CREAT), hasBits(flags+1, bit)),
				when(denied, hasBits(flags, unix.O_TMPFILE), hasBits(flags+1, bit)))
		}
	}
}

func (t treatment) verdict() verdict {
	return [...]verdict{allowed: allow, refused: fail(unix.EPERM), brokered: notify}[t]
}

// addSocketRules allows sockets by kind. That leaves out MPTCP, SCTP, netlink, vsock and packet
// sockets, none of which Landlock sees.
func (f filter) addSocketRules(rules callRules) {
	both := []uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR}
	ofType := func(kind uint32) argument { return argument{1, socketTypeMask, kind} }
	local := equals(0, unix.AF_UNIX)
	connected := []callRule{when(allow, local, ofType(unix.SOCK_STREAM)), when(allow, local, ofType(unix.SOCK_SEQPACKET))}
	switch f.unix {
	case allUnixSockets:
		rules.add(both, when(allow, local))
	case connectedUnixSockets:
		rules.add(both, connected...)
	case noUnixSockets:
		rules.add([]uint32{unix.SYS_SOCKETPAIR}, connected...)
	}
	allowInet := func(kind, protocol uint32) {
		for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
			rules.add([]uint32{unix.SYS_SOCKET},
				when(allow, equals(0, family), ofType(kind), equals(2, 0)),
				when(allow, equals(0, family), ofType(kind), equals(2, protocol)))
		}
	}
	if f.tcp {
		allowInet(unix.SOCK_STREAM, unix.IPPROTO_TCP)
	}
	if f.udp {
		allowInet(unix.SOCK_DGRAM, unix.IPPROTO_UDP)
	}
	rules.add(both, always(fail(unix.EACCES)))
	rules.add([]uint32{unix.SYS_CONNECT}, always(f.connect.verdict()))
	rules.add([]uint32{unix.SYS_LISTEN}, always(f.listen.verdict()))
	if f.tcp && !f.anyAddress {
		// Fast Open connects without connect, and a routing header picks the first hop.
		for call, flags := range map[uint32]uint32{unix.SYS_SENDTO: 3, unix.SYS_SENDMSG: 2, unix.SYS_SENDMMSG: 3} {
			rules.add([]uint32{call}, when(fail(unix.EOPNOTSUPP), argument{flags, unix.MSG_FASTOPEN, unix.MSG_FASTOPEN}))
		}
		rules.add([]uint32{unix.SYS_SETSOCKOPT},
			when(fail(unix.EPERM), equals(1, unix.SOL_IPV6), equals(2, unix.IPV6_RTHDR)),
			when(fail(unix.EPERM), equals(1, unix.SOL_IP), equals(2, unix.IP_OPTIONS)))
	}
}
