//go:build linux && (amd64 || arm64)

package seccomp

import "golang.org/x/sys/unix"

// lastKnownCall is the newest system call that this filter was written against. Later ones, and
// the x32 range, fail as they would on an older kernel.
const lastKnownCall = unix.SYS_FILE_SETATTR

// absentCalls hide their arguments from seccomp. Programs fall back when they seem not to exist.
var absentCalls = []uint32{unix.SYS_CLONE3, unix.SYS_IO_URING_SETUP}

// deniedCalls reach state that is shared with the rest of the machine and has no path.
var deniedCalls = []uint32{
	unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_KEYCTL, unix.SYS_SYSLOG,
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SETNS,
}

// SignalCalls take their target first: a process, a thread, or a negated process group.
var SignalCalls = []uint32{
	unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO,
}

// PIDCalls set something of a process. Each maps to the argument that holds its id, where 0 is the caller.
var PIDCalls = map[uint32]int{
	unix.SYS_PRLIMIT64: 0, unix.SYS_SCHED_SETAFFINITY: 0, unix.SYS_SCHED_SETSCHEDULER: 0,
	unix.SYS_SCHED_SETPARAM: 0, unix.SYS_SCHED_SETATTR: 0, unix.SYS_SETPRIORITY: 1, unix.SYS_IOPRIO_SET: 1,
}

// ObjectCalls are System V's. Each maps to the call that makes the kind of object whose id it takes first.
var ObjectCalls = map[uint32]uint32{
	unix.SYS_SHMGET: unix.SYS_SHMGET, unix.SYS_SHMAT: unix.SYS_SHMGET, unix.SYS_SHMCTL: unix.SYS_SHMGET,
	unix.SYS_SEMGET: unix.SYS_SEMGET, unix.SYS_SEMOP: unix.SYS_SEMGET, unix.SYS_SEMCTL: unix.SYS_SEMGET,
	unix.SYS_MSGGET: unix.SYS_MSGGET, unix.SYS_MSGSND: unix.SYS_MSGGET, unix.SYS_MSGRCV: unix.SYS_MSGGET,
	unix.SYS_MSGCTL: unix.SYS_MSGGET, unix.SYS_SEMTIMEDOP: unix.SYS_SEMGET,
}

// newMetadataCalls are forms that the broker does not serve. Programs still fall back on the older ones.
var newMetadataCalls = []uint32{unix.SYS_SETXATTRAT, unix.SYS_REMOVEXATTRAT, unix.SYS_FILE_SETATTR}

// inodeRequests change a file through a descriptor that is open only for reading.
var inodeRequests = []uint32{
	unix.FS_IOC_SETFLAGS, unix.FS_IOC_ENABLE_VERITY, unix.FS_IOC_SET_ENCRYPTION_POLICY,
	0x401c5820, 0x40087602, 0x40086604, // FS_IOC_FSSETXATTR, FS_IOC_SETVERSION, EXT4_IOC_SETVERSION
}
