package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

var oldTimeCalls = []uint32{unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT}

// These are the forms without a directory descriptor, which newer architectures leave out.
func init() {
	metadataCalls[unix.SYS_CHMOD] = metadataCall{byPath(0), none, changeMode(1)}
	metadataCalls[unix.SYS_CHOWN] = metadataCall{byPath(0), none, changeOwner(1)}
	metadataCalls[unix.SYS_LCHOWN] = metadataCall{byPath(0), neverFollow, changeOwner(1)}

	tracedCalls[unix.SYS_OPEN] = []tracedPath{{byPath(0), opening(1)}}
	tracedCalls[unix.SYS_CREAT] = []tracedPath{{byPath(0), using(WriteOrCreate)}}
	tracedCalls[unix.SYS_MKDIR] = []tracedPath{{byPath(0), using(Create)}}
	tracedCalls[unix.SYS_SYMLINK] = []tracedPath{{byPath(1), using(Create)}}
	tracedCalls[unix.SYS_LINK] = []tracedPath{{byPath(1), using(Create)}}
	tracedCalls[unix.SYS_UNLINK] = []tracedPath{{byPath(0), using(Remove)}}
	tracedCalls[unix.SYS_RMDIR] = []tracedPath{{byPath(0), using(Remove)}}
	tracedCalls[unix.SYS_RENAME] = []tracedPath{{byPath(0), using(Remove)}, {byPath(1), using(Replace)}}
}

// openFlagArguments gives the position of the flags in each call that opens a file.
var openFlagArguments = map[uint32]uint32{unix.SYS_OPEN: 1, unix.SYS_OPENAT: 2}

// modeArguments gives the position of the mode in each call that changes one.
var modeArguments = map[uint32]uint32{unix.SYS_CHMOD: 1, unix.SYS_FCHMOD: 1, unix.SYS_FCHMODAT: 2, unix.SYS_FCHMODAT2: 2}

// newModeArguments does the same for the calls, besides open, that make a file.
var newModeArguments = map[uint32]uint32{unix.SYS_CREAT: 1, unix.SYS_MKNOD: 1, unix.SYS_MKNODAT: 2}
