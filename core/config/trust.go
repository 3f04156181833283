package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// UserDir returns a folder of cli2mcp's under an XDG base directory, or "" for a user with no home.
func UserDir(variable, underHome, name string) string {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) {
		if base = paths.Home(); base == "" {
			return ""
		}
		base = filepath.Join(base, underHome)
	}
	return filepath.Join(base, "cli2mcp", name)
}

// CacheDir is where parsed help is kept.
func CacheDir() string { return UserDir("XDG_CACHE_HOME", ".cache", "") }

// FindPlugins returns the user's plugins, and the folders that were searched.
func (o *Options) FindPlugins() (found []plugins.Plugin, dirs []string, err error) {
	for _, dir := range o.PluginDirs {
		path, err := paths.Absolute(dir)
		if err == nil {
			_, err = os.Stat(path)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("--plugins-dir %s: %w", dir, err)
		}
		dirs = append(dirs, path)
	}
	if dir := UserDir("XDG_CONFIG_HOME", ".config", "plugins"); dir != "" && !slices.Contains(dirs, dir) {
		dirs = append(dirs, dir)
	}
	found, err = plugins.Find(dirs)
	return found, dirs, err
}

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
