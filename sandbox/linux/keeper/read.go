//go:build linux && (amd64 || arm64)

package keeper

import (
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"
)

// checkReading stands in for Landlock, which does not bind the server, and adds the denials by name.
func (k *Keeper) checkReading(place *locate.Place) error {
	if err := k.refuse(k.judge.Read(place.Path, kindOf(place))); err != nil {
		return err
	}
	granted := k.Policy.Reads(place.Path) || k.isAlwaysGranted(place.Path)
	if paths.Within(place.Path, "/proc") {
		granted = k.readsInProc(place.Path, granted)
	} else if granted && isOnProc(place) {
		granted = false // another mount of it, where no process is known to be the call's
	}
	if granted {
		return nil
	}
	if k.Filter.Trace {
		k.lacks(place.Path, advice.Read)
	}
	return unix.EACCES
}

var systemFiles = sync.OnceValue(func() []string { return resolveAll(installed.SystemFiles()) })

func resolveAll(all []string) (resolved []string) {
	for _, path := range all {
		resolved = append(resolved, paths.Resolve(path))
	}
	return resolved
}

func (k *Keeper) isAlwaysGranted(path string) bool {
	return paths.WithinAny(path, installed.SystemDirs()) || paths.WithinAny(path, k.Policy.Installed) ||
		paths.WithinAny(path, systemFiles())
}

// publicProcessFiles are those that the kernel shows to every user.
var publicProcessFiles = []string{"cgroup", "cmdline", "comm", "stat", "statm", "status", "task"}

// readsInProc keeps the server's own view of other processes, and of itself, from the call.
func (k *Keeper) readsInProc(path string, granted bool) bool {
	pid, ofProcess := locate.ProcessIn(path)
	switch {
	case !ofProcess:
		return granted || k.PrivateProc || k.Filter.AllOpens
	case k.Owns(pid):
		return true
	}
	isFolder := filepath.Dir(path) == "/proc"
	return granted && !k.PrivateProc && (isFolder || slices.Contains(publicProcessFiles, filepath.Base(path)))
}

func isOnProc(place *locate.Place) bool {
	if unix.Major(place.Info.Dev) != 0 { // it has no device of its own
		return false
	}
	var system unix.Statfs_t
	file, err := place.File()
	return err != nil || unix.Fstatfs(file, &system) != nil || system.Type == unix.PROC_SUPER_MAGIC
}

// execute refuses to run a denied program. Only the kernel can run one, so a caller that races can
// still start it; it cannot open it.
func (k *Keeper) execute(r *request) error {
	place, err := k.Find(r.file, true)
	if err != nil {
		return notify.ErrProceed
	}
	defer place.Close()
	if place.Exists {
		if err := k.refuse(k.judge.Read(place.Path, kindOf(place))); err != nil {
			return err
		}
	}
	k.trace(r)
	return notify.ErrProceed
}
