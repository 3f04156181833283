package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

var legacyMetadataCalls = []uint32{
	unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN, unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT,
}

// openFlagArguments gives the position of the flags in each call that opens a file.
var openFlagArguments = map[uint32]uint32{unix.SYS_OPEN: 1, unix.SYS_OPENAT: 2}
