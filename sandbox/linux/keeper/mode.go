//go:build linux && (amd64 || arm64)

package keeper

import (
	"cmp"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

const setIDBits = unix.S_ISUID | unix.S_ISGID

var serversUmask = sync.OnceValue(func() uint32 {
	var reader procfs.UmaskReader
	defer reader.Close()
	mask, _ := reader.Read(os.Getpid())
	return mask
})

// newMode is the mode that the caller would have given something new.
type newMode struct {
	bits uint32
	// needsChmod is set where the server's own umask takes away more than the caller's.
	needsChmod bool
}

// newMode applies the caller's umask to a mode, unless the folder has a default ACL, which takes its place.
func (k *Keeper) newMode(r *request, folder int, asked uint32) (newMode, error) {
	mask, err := k.umasks.Read(r.Thread())
	if err := cmp.Or(err, r.StillWaiting()); err != nil {
		return newMode{}, err
	}
	// Where both umasks do the same, the kernel does what is right.
	if asked&mask == asked&serversUmask() || hasDefaultACL(folder) {
		return newMode{bits: asked}, nil
	}
	bits := asked &^ mask
	return newMode{bits: bits, needsChmod: bits&serversUmask() != 0}, nil
}

// socketMode is newMode for bind, which applies both the umask and a default ACL.
func (k *Keeper) socketMode(r *request, folder int, asked uint32) (newMode, error) {
	mask, err := k.umasks.Read(r.Thread())
	bits := asked &^ mask
	if bits&serversUmask() != 0 && hasDefaultACL(folder) {
		bits &^= removedByACL(folder)
	}
	return newMode{bits: bits, needsChmod: bits&serversUmask() != 0}, err
}

// removedByACL returns the bits that a folder's default ACL takes from a new file. If in doubt, it is the umask.
func removedByACL(folder int) uint32 {
	trial, err := unix.Openat(folder, ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o777)
	if err != nil {
		return serversUmask()
	}
	defer unix.Close(trial)
	var info unix.Stat_t
	if unix.Fstat(trial, &info) != nil {
		return serversUmask()
	}
	return 0o777 &^ info.Mode
}

func hasDefaultACL(folder int) bool {
	size, err := unix.Getxattr(procfs.OwnDescriptor(folder), "system.posix_acl_default", nil)
	return err == nil && size > 0
}

// apply gives a new name its whole mode, and keeps a set-group-ID bit that it inherited.
func (m newMode) apply(folder int, name string) {
	if !m.needsChmod {
		return
	}
	file, err := unix.Openat(folder, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(file)
	var info unix.Stat_t
	if unix.Fstat(file, &info) == nil && info.Mode&unix.S_IFMT != unix.S_IFLNK {
		_ = unix.Chmod(procfs.OwnDescriptor(file), info.Mode&0o7777|m.bits&0o777) // some file systems have no modes
	}
}
