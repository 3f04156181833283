package toolset

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// trust is what the server relies on, and so what no call may change.
type trust struct {
	files, pluginDirs []string
	cacheDir          string
}

func (t trust) paths() []string {
	return slices.DeleteFunc(slices.Concat(t.files, t.pluginDirs, []string{t.cacheDir}), func(path string) bool { return path == "" })
}

// settle makes the folders that a call could otherwise make, since only what exists can be
// shielded. It drops a cache that stays exposed, and returns whatever else does.
func (t *trust) settle(confined *box.Box) (exposed []string) {
	open := func(dir string) bool {
		return dir != "" && confined.CanWrite(dir) && (slices.Contains(confined.Exposed, dir) || os.MkdirAll(dir, 0o700) != nil)
	}
	if confined.CheckLinks(t.cacheDir) != nil || open(t.cacheDir) {
		t.cacheDir = ""
	}
	for _, dir := range t.pluginDirs {
		if open(dir) {
			exposed = append(exposed, dir)
		}
	}
	for _, file := range t.files {
		if slices.Contains(confined.Exposed, file) && !slices.Contains(exposed, filepath.Dir(file)) {
			exposed = append(exposed, file)
		}
	}
	return exposed
}
