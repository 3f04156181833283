package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

var oldTimeCalls []uint32

// openFlagArguments gives the position of the flags in each call that opens a file.
var openFlagArguments = map[uint32]uint32{unix.SYS_OPENAT: 2}

// modeArguments gives the position of the mode in each call that changes one.
var modeArguments = map[uint32]uint32{unix.SYS_FCHMOD: 1, unix.SYS_FCHMODAT: 2, unix.SYS_FCHMODAT2: 2}

// newModeArguments does the same for the calls, besides open, that make a file.
var newModeArguments = map[uint32]uint32{unix.SYS_MKNODAT: 2}
