package seccomp

import (
	"maps"

	"golang.org/x/sys/unix"
)

const auditArch = unix.AUDIT_ARCH_X86_64

var oldTimeCalls = []uint32{unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT}

// withOldForms adds the calls without a directory descriptor, which newer architectures leave out.
func withOldForms(calls map[uint32]FileCall) map[uint32]FileCall {
	maps.Copy(calls, map[uint32]FileCall{
		unix.SYS_OPEN:    {Operation: Open, File: byPath(0), Rest: 1},
		unix.SYS_CREAT:   {Operation: Creat, File: byPath(0), Rest: 1},
		unix.SYS_MKDIR:   {Operation: Mkdir, File: byPath(0), Rest: 1},
		unix.SYS_MKNOD:   {Operation: Mknod, File: byPath(0), Rest: 1},
		unix.SYS_SYMLINK: {Operation: Symlink, File: byPath(1), Rest: 0},
		unix.SYS_LINK:    {Operation: Link, File: byPath(0), To: byPath(1)},
		unix.SYS_UNLINK:  {Operation: Unlink, File: byPath(0)},
		unix.SYS_RMDIR:   {Operation: Rmdir, File: byPath(0)},
		unix.SYS_RENAME:  {Operation: Rename, File: byPath(0), To: byPath(1)},
		unix.SYS_CHMOD:   {Operation: Chmod, File: byPath(0), Rest: 1},
		unix.SYS_CHOWN:   {Operation: Chown, File: byPath(0), Rest: 1},
		unix.SYS_LCHOWN:  {Operation: Chown, File: byPath(0), Rest: 1, NoFollow: true},
	})
	return calls
}
