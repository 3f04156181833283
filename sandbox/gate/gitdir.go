package gate

import (
	"path/filepath"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/gate/gitconfig"
)

// Content is a kind of file that git writes in its ordinary work, and that could also make it run something.
type Content int

// The kinds of content.
const (
	Unchecked Content = iota
	GitConfig
	// GitPointer is a .git file, which says where the repository is.
	GitPointer
	// CommonDir says where a linked work tree finds its config and hooks.
	CommonDir
)

// CommonDirText is the only content of a CommonDir that is taken.
const CommonDirText = "../..\n"

// ContentOf says what a file of this name may be. Checks says whether it is.
func ContentOf(path string) Content {
	switch paths.Fold(filepath.Base(path)) {
	case "config", "config.worktree":
		return GitConfig
	case ".git":
		return GitPointer
	case "commondir":
		return CommonDir
	}
	return Unchecked
}

// Checks reports whether a file at path may only be put there whole, as a copy that Install has judged.
func (j *Judge) Checks(path string) bool {
	if ContentOf(path) == Unchecked || j.isNamedExactly(path) {
		return false
	}
	return !baseIs(path, "config") || j.isGitDir(filepath.Dir(path))
}

// Unchecked judges changing a file in a way that gives Install no content to look at.
func (j *Judge) Unchecked(path string) *sandbox.Denial {
	if j.Checks(path) {
		return runsLater(path)
	}
	return j.verdict(path, nil)
}

// gitDirMarks are the names by which git recognises a repository that is not called .git.
var gitDirMarks = []string{"objects", "refs", "head", "worktrees"}

// isGitDir reports whether git would take a folder's config and hooks for a repository's.
func (j *Judge) isGitDir(dir string) bool { return j.isGitDirWith(dir, "") }

// isGitDirWith is isGitDir for a folder that is about to gain one of gitDirMarks.
func (j *Judge) isGitDirWith(dir, added string) bool {
	has := func(name string) bool { return paths.Fold(name) == added || j.has(dir, name) }
	// A linked work tree brings its own HEAD.
	return baseIs(dir, ".git") || has("objects") && has("refs") && (has("HEAD") || has("worktrees"))
}

// Adopts reports whether making path would turn its folder into a repository. The folder's config
// must then be replaced by a copy that Install has judged: the call may hold it open, or have a link to it.
func (j *Judge) Adopts(path string) bool {
	name := paths.Fold(filepath.Base(path))
	dir := filepath.Dir(path)
	return slices.Contains(gitDirMarks, name) && j.isGitDirWith(dir, name) && !j.isGitDir(dir)
}

// gitName judges the names that lead git to a repository, or make one.
func (j *Judge) gitName(path string, kind Kind) *sandbox.Denial {
	dir := filepath.Dir(path)
	switch content := ContentOf(path); {
	case j.Adopts(path):
		return j.isClean(dir, dir)
	case !j.Checks(path):
		return nil
	case kind == Link, content == CommonDir && !isLinkedWorkTree(dir):
		return runsLater(path)
	case kind == Folder && content == GitPointer:
		return j.wouldArm(dir, path)
	}
	return nil
}

// isClean refuses to let a folder become the repository at gitDir if it holds anything that would run.
func (j *Judge) isClean(dir, gitDir string) *sandbox.Denial {
	hooks := filepath.Join(dir, "hooks")
	if kind := j.kind(hooks); kind == Link || kind == Folder && j.holdsHooks(hooks) {
		if !j.isNamedExactly(filepath.Join(gitDir, "hooks")) {
			return runsLater(filepath.Join(gitDir, "hooks"))
		}
	}
	config := filepath.Join(gitDir, "config")
	switch kind := j.kind(filepath.Join(dir, "config")); {
	case j.isNamedExactly(config):
	case kind == Link:
		return runsLater(config)
	case kind == File:
		return j.installConfig(config, nil, j.read(filepath.Join(dir, "config")))
	}
	return nil
}

// movesGit judges what a folder's new name does to a repository in it.
func (j *Judge) movesGit(from, to string) *sandbox.Denial {
	// A commondir leads two folders up, which must stay a folder that isGitDir recognises.
	if j.has(from, "commondir") && !isLinkedWorkTree(to) {
		return runsLater(filepath.Join(to, "commondir"))
	}
	if baseIs(from, "worktrees") && !baseIs(to, "worktrees") {
		for _, entry := range j.list(from) {
			if j.has(filepath.Join(from, entry.Name()), "commondir") {
				return runsLater(filepath.Join(to, entry.Name(), "commondir"))
			}
		}
	}
	if baseIs(to, ".git") {
		return j.isClean(from, to)
	}
	return nil
}

// Install judges putting content at a path for which Checks is true, in place of old.
func (j *Judge) Install(path string, old, content []byte) *sandbox.Denial {
	if j.isNamedExactly(path) {
		return nil
	}
	var denial *sandbox.Denial
	switch ContentOf(path) {
	case GitConfig:
		denial = j.installConfig(path, old, content)
	case GitPointer:
		denial = j.installPointer(path, old, content)
	default:
		if string(content) != CommonDirText {
			denial = runsLater(path)
		}
	}
	return j.verdict(path, denial)
}

// installPointer takes a .git file that leads to a repository which no call can have prepared.
func (j *Judge) installPointer(path string, old, content []byte) *sandbox.Denial {
	if len(content) == 0 || string(old) == string(content) {
		return nil // some tools leave an empty one, to keep git out of a folder
	}
	pointer, ok := parsePointer(content)
	if !ok {
		return runsLater(path)
	}
	workTree := filepath.Dir(path)
	gitDir := j.resolve(workTree, pointer)
	if !j.policy.Gates(gitDir) {
		return runsLater(path)
	}
	if before, ok := parsePointer(old); ok && j.resolve(workTree, before) == gitDir {
		return nil
	}
	return j.wouldArm(workTree, gitDir)
}

// installConfig takes a config whose entries were all there before, or are known to run nothing.
func (j *Judge) installConfig(path string, old, content []byte) *sandbox.Denial {
	denial := runsLater(path)
	entries, err := gitconfig.Parse(content)
	if err != nil {
		return denial
	}
	existing := map[gitconfig.Entry]bool{}
	before, _ := gitconfig.Parse(old)
	for _, entry := range before {
		existing[entry] = true
	}
	for _, entry := range entries {
		if !existing[entry] && !entry.RunsNothing() && !j.isSubmoduleWorkTree(path, entry) {
			denial.Reason = sandbox.ConfigKey(entry.Name())
			return denial
		}
	}
	return nil
}

// isSubmoduleWorkTree accepts the core.worktree that git gives a submodule: one inside the grants.
func (j *Judge) isSubmoduleWorkTree(config string, entry gitconfig.Entry) bool {
	gitDir := filepath.Dir(config)
	if entry.Name() != "core.worktree" || baseIs(gitDir, ".git") {
		return false
	}
	workTree := j.resolve(gitDir, entry.Value)
	return j.policy.Gates(workTree) && !slices.Contains(j.tops, workTree)
}
