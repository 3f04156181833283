//go:build unix

package inside

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func duplicate(from, to int) error {
	if from == to {
		return nil
	}
	return unix.Dup2(from, to)
}

// become returns only if it fails.
func become(path string, argv []string) error { return syscall.Exec(path, argv, os.Environ()) }
