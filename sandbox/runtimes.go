package sandbox

import (
	"path/filepath"
	"slices"
)

// runtimeStores are where version managers keep interpreters, under the home. They hold no settings.
var runtimeStores = []string{
	".pyenv/versions", ".local/share/uv/python", ".rye/py", ".asdf/installs", ".local/share/mise/installs",
	".nvm/versions", ".nodenv/versions", ".rbenv/versions",
}

var runtimeNames = []string{"python3", "python", "node", "bun", "deno", "perl", "ruby", "php", "bash", "zsh"}

// runtimes returns the user's interpreters: those in a version manager's store, and those in PATH.
// No call has a say in this set, so a project's script or virtual environment may lead into it.
func runtimes(env environment, writable []string) []string {
	var paths []string
	for _, store := range runtimeStores {
		if Home() != "" && CheckLinks(filepath.Join(Home(), store), writable) == nil {
			paths = append(paths, resolve(filepath.Join(Home(), store)))
		}
	}
	for _, dir := range filepath.SplitList(env.get("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		for _, name := range runtimeNames {
			in := newInstallation(env, writable)
			in.addProgram(filepath.Join(dir, name))
			paths = slices.Concat(paths, in.paths)
		}
	}
	return paths
}
