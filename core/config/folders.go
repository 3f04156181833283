package config

import (
	"fmt"
	"os"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/plugins"
)

// CacheDir is where parsed help is kept.
func CacheDir() string { return paths.UserDir("XDG_CACHE_HOME", ".cache", "") }

// CallCachesDir holds the caches that calls write. It lies beside CacheDir, which the server trusts.
func CallCachesDir() string {
	if CacheDir() == "" {
		return ""
	}
	return CacheDir() + "-calls"
}

// ProfilesDir holds the user's own profiles.
func ProfilesDir() string { return paths.UserDir("XDG_CONFIG_HOME", ".config", "profiles") }

// FindPlugins returns the user's plugins, and the folders that were searched.
func (o Options) FindPlugins() (found []plugins.Plugin, dirs []string, err error) {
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
	if dir := paths.UserDir("XDG_CONFIG_HOME", ".config", "plugins"); dir != "" && !slices.Contains(dirs, dir) {
		dirs = append(dirs, dir)
	}
	found, err = plugins.Find(dirs)
	return found, dirs, err
}
