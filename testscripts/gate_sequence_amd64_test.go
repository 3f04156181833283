//go:build linux

package testscripts

import "golang.org/x/sys/unix"

func init() {
	oldForms = map[string]uintptr{
		"open": unix.SYS_OPEN, "creat": unix.SYS_CREAT, "mkdir": unix.SYS_MKDIR, "mknod": unix.SYS_MKNOD,
		"symlink": unix.SYS_SYMLINK, "link": unix.SYS_LINK, "unlink": unix.SYS_UNLINK, "rmdir": unix.SYS_RMDIR,
		"rename": unix.SYS_RENAME, "chmod": unix.SYS_CHMOD, "chown": unix.SYS_CHOWN, "lchown": unix.SYS_LCHOWN,
	}
}
