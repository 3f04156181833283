package toolset

import (
	"errors"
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
	all := slices.Concat(t.files, t.pluginDirs, []string{t.cacheDir})
	return slices.DeleteFunc(all, func(path string) bool { return path == "" })
}

// settle makes the folders that a call could otherwise make, since only what exists can be
// shielded. It drops a cache that stays exposed, and returns whatever else does.
func (t *trust) settle(confined *box.Box) (exposed []string) {
	if confined.CheckLinks(t.cacheDir) != nil {
		t.cacheDir = ""
	}
	if err := shield(confined, t.cacheDir); err != nil {
		t.cacheDir = ""
	}
	for _, dir := range t.pluginDirs {
		if err := shield(confined, dir); err != nil {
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

// shield makes a folder that a call could otherwise make. After an error, calls can change it.
func shield(confined *box.Box, dir string) error {
	if dir == "" || !confined.CanWrite(dir) {
		return nil
	}
	if slices.Contains(confined.Exposed, dir) {
		return errors.New("this machine cannot shield it")
	}
	return os.MkdirAll(dir, 0o700)
}
