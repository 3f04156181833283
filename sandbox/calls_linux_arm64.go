package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

var oldTimeCalls []uint32

// openFlagArguments gives the position of the flags in each call that opens a file.
var openFlagArguments = map[uint32]uint32{unix.SYS_OPENAT: 2}
