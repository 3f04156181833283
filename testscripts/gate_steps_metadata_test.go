//go:build linux

package testscripts

import (
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"
)

// isOnlyAPath spots an O_PATH descriptor. The kernel's fchmod and the like refuse one; the keeper takes it.
func isOnlyAPath(fd int) bool {
	status, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	return err == nil && status&unix.O_PATH != 0
}

// subject returns the arguments of an *at call that changes metadata.
func (s sequence) subject() (dir int, path string, flags octal) {
	dir = s.dir()
	switch s.IntN(6) {
	case 0:
		return dir, "", unix.AT_EMPTY_PATH
	case 1:
		return dir, s.path(dir), unix.AT_SYMLINK_NOFOLLOW | s.some(8, unix.AT_EMPTY_PATH)
	}
	if s.oneIn(30) {
		return dir, s.top, unknownFlag
	}
	return dir, s.file(dir), 0
}

func (s sequence) chmod() {
	dir, path, flags := s.subject()
	mode := pick(s, s.mode(), s.mode(), 0, 0o300, 0o500, 0o600)
	if typeOf(dir, path, int(flags)) == unix.S_IFDIR {
		mode |= s.some(4, unix.S_ISGID)
	}
	switch {
	case flags == unix.AT_EMPTY_PATH && s.oneIn(2) && !isOnlyAPath(dir):
		s.call("fchmod", unix.SYS_FCHMOD, dir, mode)
	case flags != 0 && hasFchmodat2():
		s.call("fchmodat2", unix.SYS_FCHMODAT2, dir, path, mode, flags)
	case flags != 0:
	case s.mayUseOldForm(dir):
		s.callOld("chmod", path, mode)
	default:
		s.call("fchmodat", unix.SYS_FCHMODAT, dir, path, mode)
	}
	s.noteState(dir, path)
}

func hasFchmodat2() bool {
	_, _, errno := unix.Syscall6(unix.SYS_FCHMODAT2, 0, 0, 0, unknownFlag, 0, 0)
	return errno != unix.ENOSYS
}

func (s sequence) chown() {
	dir, path, flags := s.subject()
	switch owner := pick(s, -1, os.Getuid(), ordinaryID+1); {
	case flags == unix.AT_EMPTY_PATH && s.oneIn(2) && !isOnlyAPath(dir): // a user namespace knows no other owner
		s.call("fchown", unix.SYS_FCHOWN, dir, pick(s, -1, os.Getuid()), pick(s, -1, os.Getgid()))
	case flags == 0 && s.mayUseOldForm(dir):
		s.callOld("chown", path, owner, -1)
	case flags == unix.AT_SYMLINK_NOFOLLOW && s.mayUseOldForm(dir):
		s.callOld("lchown", path, owner, -1)
	default:
		s.call("fchownat", unix.SYS_FCHOWNAT, dir, path, owner, pick(s, -1, os.Getgid(), ordinaryID+1), flags)
	}
}

func (s sequence) setTimes() {
	dir, path, flags := s.subject()
	accessed := unix.Timespec{Sec: s.Int64N(longAgo), Nsec: pick[int64](s, 0, 7, unix.UTIME_NOW, unix.UTIME_OMIT)}
	modified := unix.Timespec{Sec: s.Int64N(longAgo), Nsec: pick[int64](s, 0, 7, unix.UTIME_NOW, unix.UTIME_OMIT)}
	if accessed.Nsec == unix.UTIME_OMIT && modified.Nsec == unix.UTIME_OMIT {
		return // the kernel would not even look at the path
	}
	times := pick[any](s, 0, must(binary.Append(nil, binary.NativeEndian, []unix.Timespec{accessed, modified})))
	if flags == unix.AT_EMPTY_PATH && s.oneIn(2) && !isOnlyAPath(dir) {
		s.call("utimensat", unix.SYS_UTIMENSAT, dir, 0, times, s.some(10, unix.AT_SYMLINK_NOFOLLOW))
	} else {
		s.call("utimensat", unix.SYS_UTIMENSAT, dir, path, times, flags)
	}
	s.noteState(dir, path)
}

// onAttribute uses one of a call's three forms, whose numbers are consecutive.
func (s sequence) onAttribute(name string, number uintptr, args ...any) {
	switch slot := s.slot(); {
	case s.oneIn(4):
		s.call("l"+name, number+1, append([]any{s.path(unix.AT_FDCWD)}, args...)...)
	case s.oneIn(3) && !isOnlyAPath(slot):
		s.call("f"+name, number+2, append([]any{slot}, args...)...)
	default:
		s.call(name, number, append([]any{s.file(unix.AT_FDCWD)}, args...)...)
	}
}

func (s sequence) attributeName() string {
	if s.oneIn(6) {
		return pick(s, "user.", "trusted.a", "unknown.a")
	}
	return pick(s, "user.a", "user.b")
}

func (s sequence) setAttribute() {
	value := pick(s, "", "one", "two")
	if s.oneIn(15) { // kernels differ on whether a bad path or a bad argument comes first
		name := pick(s, "", "user."+longName, "user.a")
		s.call("setxattr", unix.SYS_SETXATTR, s.top, name, value, len(value), s.some(2, unknownFlag))
	}
	flags := s.some(5, unix.XATTR_CREATE, unix.XATTR_REPLACE)
	s.onAttribute("setxattr", unix.SYS_SETXATTR, s.attributeName(), value, len(value), flags)
}

var aclNames = []string{"system.posix_acl_default", "system.posix_acl_default", "system.posix_acl_access"}

func (s sequence) removeAttribute() {
	s.onAttribute("removexattr", unix.SYS_REMOVEXATTR, pick(s, s.attributeName(), pick(s, aclNames...)))
}

func (s sequence) setACL() {
	type entry struct {
		Tag, Rights uint16
		ID          uint32
	}
	const version, owner, namedUser, group, mask, others = 2, 0x01, 0x02, 0x04, 0x10, 0x20
	rights := func() uint16 { return pick[uint16](s, 7, 7, 7, 5, 6, 0) }
	entries := []entry{
		{owner, rights(), 0}, {namedUser, rights(), uint32(os.Getuid())}, {group, rights(), 0},
		{mask, rights(), 0}, {others, rights(), 0},
	}
	acl := must(binary.Append([]byte{version, 0, 0, 0}, binary.LittleEndian, entries))
	s.onAttribute("setxattr", unix.SYS_SETXATTR, pick(s, aclNames...), acl, len(acl), 0)
}
