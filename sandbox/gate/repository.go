package gate

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/gate/gitconfig"
)

// maxIncludeDepth is git's own limit.
const maxIncludeDepth = 10

// repositoryGuards protects what a repository at dir would run, wherever that lies. The hooks of a bare
// one, and those of a push into any, run in the git directory, so a relative core.hooksPath starts there too.
func (j *Judge) repositoryGuards(dir string) []guard {
	guards := j.workTreeGuards(dir)
	if j.isGitDir(dir) {
		guards = append(guards, j.guardsOfWorkTree(dir, dir)...)
	}
	return guards
}

// workTreeGuards is repositoryGuards for a folder that has a .git.
func (j *Judge) workTreeGuards(dir string) []guard {
	if !j.has(dir, ".git") {
		return nil
	}
	gitDir := j.resolve(dir, ".git")
	if j.kind(gitDir) == File {
		pointer, ok := parsePointer(j.read(gitDir))
		if !ok {
			return nil
		}
		gitDir = j.resolve(dir, pointer)
	}
	return j.guardsOfWorkTree(dir, gitDir)
}

// parsePointer reads a .git file.
func parsePointer(content []byte) (path string, ok bool) {
	path, ok = strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), "gitdir: ")
	return path, ok && path != "" && !strings.ContainsRune(path, 0)
}

// commonDirOf returns the folder with a git directory's config and hooks. It goes by the layout
// where it can, since git writes commondir last.
func (j *Judge) commonDirOf(gitDir string) string {
	if isLinkedWorkTree(gitDir) {
		return filepath.Dir(filepath.Dir(gitDir))
	}
	if common := strings.TrimRight(string(j.read(filepath.Join(gitDir, "commondir"))), "\r\n"); common != "" {
		return j.resolve(gitDir, common)
	}
	return gitDir
}

func isLinkedWorkTree(gitDir string) bool { return baseIs(filepath.Dir(gitDir), "worktrees") }

func baseIs(path, folded string) bool { return paths.Fold(filepath.Base(path)) == folded }

// repository gathers the guards of one work tree.
type repository struct {
	*Judge
	workTree string
	guards   []guard
	// visited holds the config files read so far.
	visited map[string]bool
}

func (j *Judge) guardsOfWorkTree(workTree, gitDir string) []guard {
	r := repository{Judge: j, workTree: workTree, visited: map[string]bool{}}
	common := j.commonDirOf(gitDir)
	r.addHooks(common, "hooks")
	r.addConfig(common, "config", 0)
	r.addConfig(gitDir, "config.worktree", 0)
	r.addConfig("/etc", "gitconfig", 0)
	if j.facts.Home != "" {
		r.addConfig("/", filepath.Join(j.facts.Home, ".gitconfig"), 0)
		r.addConfig("/", filepath.Join(j.facts.ConfigHome, "git/config"), 0)
	}
	return r.guards
}

func (r *repository) addHooks(dir, path string) {
	hooks := r.guardOf(dir, path, guarded, sandbox.RunsLater)
	hooks.isHooks = true
	r.guards = append(r.guards, hooks)
	for _, entry := range r.list(hooks.path) {
		if entry.Type() == fs.ModeSymlink {
			r.guards = append(r.guards, r.guardOf(hooks.path, entry.Name(), guarded, sandbox.RunsLater))
		}
	}
}

// addConfig follows the keys that lead git to other files. A file that is included, or lies behind a
// link, is not under a name whose content Install checks, so it is guarded whole.
func (r *repository) addConfig(dir, path string, depth int) {
	file := r.guardOf(dir, path, guarded, sandbox.RunsLater)
	if depth > 0 || file.path != paths.From(dir, path) {
		r.guards = append(r.guards, file)
	}
	if r.visited[file.path] || depth > maxIncludeDepth {
		return
	}
	r.visited[file.path] = true
	entries, _ := gitconfig.Parse(r.read(file.path)) // git too runs nothing with a config that it cannot read
	for _, entry := range entries {
		value := entry.Value
		if paths.StartsAtHome(value) {
			value = r.facts.Home + value[1:]
		}
		switch {
		case value == "":
		case entry.Section == "core" && entry.Key == "hookspath":
			r.addHooks(r.workTree, value)
		case (entry.Section == "include" || entry.Section == "includeif") && entry.Key == "path":
			r.addConfig(r.resolve("/", filepath.Dir(paths.From(dir, path))), value, depth+1)
		}
	}
}

// holdsHooks reports whether a folder has anything but git's samples in it.
func (j *Judge) holdsHooks(dir string) bool {
	return slices.ContainsFunc(j.list(dir), func(entry fs.DirEntry) bool {
		return !entry.Type().IsRegular() || !strings.HasSuffix(entry.Name(), ".sample")
	})
}

// wouldArm refuses to make workTree a work tree of a repository that would run what is already there.
func (j *Judge) wouldArm(workTree, gitDir string) *sandbox.Denial {
	for _, g := range j.guardsOfWorkTree(workTree, gitDir) {
		if !g.liesBeyond(paths.Fold(workTree)) || paths.Within(g.path, gitDir) || j.isNamed(&g, g.path) {
			continue
		}
		kind := j.kind(g.path)
		if kind != Absent && (kind != Folder || j.holdsHooks(g.path)) {
			return g.refusal(filepath.Join(workTree, ".git"))
		}
	}
	return nil
}
