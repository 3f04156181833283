package seccomp

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

var oldTimeCalls []uint32

func withOldForms(calls map[uint32]FileCall) map[uint32]FileCall { return calls }
