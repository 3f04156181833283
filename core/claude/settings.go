package claude

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// maxFolders bounds the search for settings, which goes nearest first.
const maxFolders = 2000

// settings maps the hook files of a project, and of those inside it, to their sizes and times.
type settings map[string]string

func settingsIn(project string) settings {
	found, folders := settings{}, []string{project}
	for i := 0; i < len(folders); i++ {
		for _, path := range sandbox.HooksIn(folders[i]) {
			if info, err := os.Stat(path); err == nil {
				found[path] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
			}
		}
		if len(folders) == maxFolders {
			continue
		}
		entries, _ := os.ReadDir(folders[i])
		for _, entry := range entries {
			if name := entry.Name(); entry.IsDir() && name[0] != '.' && name != "node_modules" && len(folders) < maxFolders {
				folders = append(folders, filepath.Join(folders[i], name))
			}
		}
	}
	return found
}

func (s settings) changedSince(before settings) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(path string) bool { return before[path] == s[path] })
}
