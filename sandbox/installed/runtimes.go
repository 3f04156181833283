package installed

import (
	"path/filepath"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// runtimeStores are where version managers keep interpreters, under the home. They hold no settings.
var runtimeStores = []string{
	".pyenv/versions", ".local/share/uv/python", ".rye/py", ".asdf/installs", ".local/share/mise/installs",
	".nvm/versions", ".nodenv/versions", ".rbenv/versions", ".rustup/toolchains", ".rustup/settings.toml",
}

var runtimeNames = []string{"python3", "python", "node", "bun", "deno", "perl", "ruby", "php", "bash", "zsh"}

// runtimes returns the user's interpreters: those in a version manager's store, and those in PATH.
// No call has a say in this set, so a project's script or virtual environment may lead into it.
func runtimes(env sandbox.Environment, writable []string) []string {
	var found []string
	for _, store := range runtimeStores {
		target, err := paths.ResolveChecked(filepath.Join(paths.Home(), store), writable)
		if paths.Home() != "" && err == nil {
			found = append(found, target)
		}
	}
	for _, dir := range searchPath(env) {
		for _, name := range runtimeNames {
			in := newInstallation(env, writable)
			in.addProgram(filepath.Join(dir, name))
			found = slices.Concat(found, in.granted)
		}
	}
	return found
}
