package bridge

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/cli2mcp/cli2mcp/sandbox/gate"
)

// These bound the search for settings, which goes nearest first.
const (
	maxFolders = 2000
	maxNames   = 20_000 // in one folder
)

// settings maps the settings files of a project, and of those inside it, to their sizes and times.
// They change only where a rule lets a task past the gate.
type settings map[string]string

func settingsIn(project string) settings {
	found := settings{}
	names := gate.SettingsNames()
	folders := []string{project}
	for i := 0; i < len(folders); i++ {
		for _, name := range names {
			path := filepath.Join(folders[i], name)
			if info, err := os.Stat(path); err == nil {
				found[path] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
			}
		}
		if len(folders) == maxFolders {
			continue
		}
		inside := subfolders(folders[i])
		folders = append(folders, inside[:min(len(inside), maxFolders-len(folders))]...)
	}
	return found
}

// subfolders lists those that may hold a project. It does not wait if dir has just become a FIFO.
func subfolders(dir string) (found []string) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(maxNames)
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && name[0] != '.' && name != "node_modules" {
			found = append(found, filepath.Join(dir, name))
		}
	}
	slices.Sort(found)
	return found
}

func (s settings) changedSince(before settings) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(path string) bool { return before[path] == s[path] })
}
