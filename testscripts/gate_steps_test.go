//go:build linux

package testscripts

import (
	"strings"

	"golang.org/x/sys/unix"
)

// steps are what a sequence chooses from. They leave out what the gate refuses on purpose: set-ID
// bits on files, device nodes, openat2, and the calls for times and attributes that have a twin here.
var steps = []func(sequence){
	sequence.open, sequence.open, sequence.open, sequence.open, sequence.openUnnamed, sequence.useDescriptor,
	sequence.mkdir, sequence.mkdir, sequence.mknod, sequence.symlink, sequence.symlink, sequence.link,
	sequence.remove, sequence.remove, sequence.rename, sequence.rename, sequence.truncate, sequence.bind,
	sequence.chmod, sequence.chown, sequence.setTimes, sequence.setAttribute, sequence.removeAttribute,
	sequence.setACL, sequence.changeSurroundings, sequence.changeSurroundings,
}

const (
	// unknownFlag means nothing to any call.
	unknownFlag   = 1 << 30
	halfOfTmpfile = unix.O_TMPFILE &^ unix.O_DIRECTORY
)

func typeOf(dir int, path string, flags int) uint32 {
	var info unix.Stat_t
	_ = unix.Fstatat(dir, path, &info, flags)
	return info.Mode & unix.S_IFMT
}

func (s sequence) open() {
	dir := s.dir()
	path := s.file(dir)
	flags := pick[octal](s, unix.O_RDONLY, unix.O_RDONLY, unix.O_WRONLY, unix.O_WRONLY, unix.O_RDWR, unix.O_ACCMODE)
	flags |= s.some(2, unix.O_CREAT, unix.O_CLOEXEC)
	flags |= s.some(6, unix.O_EXCL, unix.O_TRUNC, unix.O_APPEND, unix.O_NOFOLLOW)
	flags |= s.some(16, unix.O_DIRECTORY, unix.O_PATH, unix.O_NONBLOCK, unix.O_NOCTTY, unix.O_NOATIME, unix.O_ASYNC)
	flags |= s.some(40, unix.O_DIRECT, unix.O_SYNC, unix.O_DSYNC, unix.O_TMPFILE, halfOfTmpfile, unknownFlag)
	if flags&unix.O_CREAT != 0 && strings.HasSuffix(path, "/") { // in a deleted folder, the keeper would say ENOENT
		flags = flags&^unix.O_ACCMODE | unix.O_WRONLY
	}
	if flags&unix.O_PATH != 0 && strings.Contains(path, "/fd/") { // the link itself is outside the grant
		flags &^= unix.O_NOFOLLOW
	}
	isFIFO := typeOf(dir, path, 0) == unix.S_IFIFO
	if isFIFO && flags&unix.O_ACCMODE != unix.O_RDWR {
		flags |= unix.O_NONBLOCK
	}
	switch {
	case !s.mayUseOldForm(dir):
		s.opened(s.call("openat", unix.SYS_OPENAT, dir, path, flags, s.mode()))
	case s.oneIn(4) && !isFIFO:
		s.opened(s.callOld("creat", path, s.mode()))
	default:
		s.opened(s.callOld("open", path, flags, s.mode()))
	}
}

func (s sequence) opened(fd int, ok bool) (slot int) {
	slot = s.slot()
	if ok {
		status := must(unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0))
		status &^= unix.O_NOFOLLOW // it means nothing by now, and the keeper does not pass it on
		s.note("  is %d, with flags %#o and %d", slot, status, must(unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)))
		keep(fd, slot)
		s.noteState(slot, "")
		s.readAndWrite(slot)
	}
	return slot
}

func (s sequence) readAndWrite(fd int) {
	status, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if typeOf(fd, "", unix.AT_EMPTY_PATH) != unix.S_IFREG || status&unix.O_DIRECT != 0 {
		return
	}
	content := make([]byte, 64)
	size, err := unix.Pread(fd, content, 0)
	s.note("  holds %q, %v", content[:max(size, 0)], err)
	s.call("write", unix.SYS_WRITE, fd, pick(s, "one", "two", "six"), 3)
}

func (s sequence) useDescriptor() { s.readAndWrite(s.slot()) }

func (s sequence) openUnnamed() {
	dir := s.dir()
	flags := unix.O_TMPFILE | pick[octal](s, unix.O_WRONLY, unix.O_RDWR) | s.some(5, unix.O_EXCL, unix.O_NOFOLLOW)
	slot := s.opened(s.call("openat", unix.SYS_OPENAT, dir, pick(s, s.top, s.file(dir)), flags, s.mode()))
	s.call("linkat", unix.SYS_LINKAT, dir, descriptorPath(slot), dir, s.path(dir), octal(unix.AT_SYMLINK_FOLLOW))
}

func (s sequence) mkdir() {
	dir := s.dir()
	path := s.path(dir)
	mode := s.mode() | s.some(10, unix.S_ISGID)
	if s.mayUseOldForm(dir) {
		s.callOld("mkdir", path, mode)
	} else {
		s.call("mkdirat", unix.SYS_MKDIRAT, dir, path, mode)
	}
	s.noteState(dir, path)
}

func (s sequence) mknod() {
	dir := s.dir()
	path := s.path(dir)
	mode := s.mode() | pick[octal](s, 0, unix.S_IFREG, unix.S_IFIFO, unix.S_IFSOCK, unix.S_IFDIR, unix.S_IFLNK)
	if s.mayUseOldForm(dir) {
		s.callOld("mknod", path, mode, 0)
	} else {
		s.call("mknodat", unix.SYS_MKNODAT, dir, path, mode, 0)
	}
	s.noteState(dir, path)
}

func (s sequence) symlink() {
	if dir := s.dir(); s.mayUseOldForm(dir) {
		s.callOld("symlink", s.linkText(), s.path(dir))
	} else {
		s.call("symlinkat", unix.SYS_SYMLINKAT, s.linkText(), dir, s.path(dir))
	}
}

func (s sequence) link() {
	from := s.dir()
	to := s.dir()
	switch {
	case s.mayUseOldForm(from, to):
		s.callOld("link", s.path(from), s.path(to))
	case s.oneIn(2):
		s.call("linkat", unix.SYS_LINKAT, from, s.file(from), to, s.path(to), octal(unix.AT_SYMLINK_FOLLOW))
	default:
		s.call("linkat", unix.SYS_LINKAT, from, s.path(from), to, s.path(to), s.some(20, unknownFlag))
	}
}

func (s sequence) remove() {
	if dir := s.dir(); s.mayUseOldForm(dir) {
		s.callOld(pick(s, "unlink", "rmdir"), s.path(dir))
	} else {
		s.call("unlinkat", unix.SYS_UNLINKAT, dir, s.path(dir), s.some(2, unix.AT_REMOVEDIR)|s.some(20, unknownFlag))
	}
}

func (s sequence) rename() {
	fromDir := s.dir()
	toDir := s.dir()
	from := s.path(fromDir)
	to := s.path(toDir)
	flags := s.some(4, unix.RENAME_NOREPLACE, unix.RENAME_EXCHANGE) | s.some(30, unknownFlag)
	// The gate refuses to move a folder that it cannot look into.
	isClosed := func(dir int, path string) bool {
		path = strings.TrimRight(path, "/")
		isFolder := typeOf(dir, path, unix.AT_SYMLINK_NOFOLLOW) == unix.S_IFDIR
		return isFolder && unix.Faccessat(dir, path, unix.X_OK, 0) != nil
	}
	switch {
	case isClosed(fromDir, from), flags == unix.RENAME_EXCHANGE && isClosed(toDir, to):
	case flags == 0 && s.mayUseOldForm(fromDir, toDir):
		s.callOld("rename", from, to)
	case flags == 0 && s.oneIn(2):
		s.call("renameat", unix.SYS_RENAMEAT, fromDir, from, toDir, to)
	default:
		s.call("renameat2", unix.SYS_RENAMEAT2, fromDir, from, toDir, to, flags)
	}
}

func (s sequence) truncate() {
	switch size := pick(s, 0, 0, 2, 9, 5000); {
	case s.oneIn(20):
		s.call("truncate", unix.SYS_TRUNCATE, s.top, -1)
	case s.oneIn(4):
		s.call("ftruncate", unix.SYS_FTRUNCATE, s.slot(), size)
	default:
		s.call("truncate", unix.SYS_TRUNCATE, s.file(unix.AT_FDCWD), size)
	}
}

func (s sequence) bind() {
	socket := must(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0))
	defer unix.Close(socket)
	if s.oneIn(4) {
		s.note("fchmod(socket) %v", unix.Fchmod(socket, uint32(s.mode())))
	}
	for range pick(s, 1, 1, 2) {
		if path := s.path(unix.AT_FDCWD); path != "" {
			s.note("bind(%q) %v", path, unix.Bind(socket, &unix.SockaddrUnix{Name: path}))
			s.noteState(unix.AT_FDCWD, path)
		}
	}
}

func (s sequence) changeSurroundings() {
	switch s.IntN(8) {
	case 0, 1:
		s.call("umask", unix.SYS_UMASK, pick[octal](s, 0, 0o002, 0o022, 0o027, 0o077, 0o277))
	case 2:
		s.call("fchdir", unix.SYS_FCHDIR, s.slot())
		directory, err := unix.Getwd()
		s.note("  is in %q, %v", directory, err)
	case 3:
		s.call("chdir", unix.SYS_CHDIR, s.path(unix.AT_FDCWD))
	case 4:
		s.opened(s.call("openat", unix.SYS_OPENAT, unix.AT_FDCWD, s.path(unix.AT_FDCWD), octal(unix.O_DIRECTORY), 0))
	case 5:
		doomed := s.top + "/" + s.name()
		s.call("mkdirat", unix.SYS_MKDIRAT, unix.AT_FDCWD, doomed, octal(0o755))
		s.opened(s.call("openat", unix.SYS_OPENAT, unix.AT_FDCWD, doomed, octal(unix.O_DIRECTORY), 0))
		s.call("unlinkat", unix.SYS_UNLINKAT, unix.AT_FDCWD, doomed, octal(unix.AT_REMOVEDIR))
	default:
		s.call("chdir", unix.SYS_CHDIR, s.top)
	}
}
