//go:build unix

package advice

import (
	"errors"
	"os"
	"strings"
	"syscall"
)

// The modes of access(2).
const (
	mayRead  = 4
	mayWrite = 2
)

// userMay reports whether a file's own modes allow an access. Where they do not, no rule would.
func userMay(path string, mode uint32) bool {
	return !errors.Is(syscall.Access(path, mode), syscall.EACCES)
}

// HidesOwner reports whether calls can read a file, but not see who owns it.
func (a Advisor) HidesOwner(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !a.reads(path, path) {
		return false
	}
	inUserNamespace := os.Geteuid() != 0 && strings.Contains(a.Traits.Mechanisms.Tree, "namespace")
	return inUserNamespace && int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid()
}
