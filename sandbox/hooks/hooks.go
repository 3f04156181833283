// Package hooks finds the files in writable grants that git or an MCP client would later run.
package hooks

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// hookFiles are what a project may hold that git or an MCP client will later run, outside any sandbox.
var hookFiles = map[string][]string{
	".git":          {"hooks", "config", "config.worktree", "commondir", "worktrees/*/commondir"},
	".mcp.json":     nil,
	".claude":       {"settings.json", "settings.local.json", "hooks", "agents", "commands", "skills"},
	".claude.json":  nil,
	".codex":        {"config.toml"},
	".continue":     {"mcpServers"},
	".cursor":       {"mcp.json", "hooks.json"},
	".gemini":       {"settings.json"},
	".roo":          {"mcp.json"},
	".vscode":       {"mcp.json", "settings.json", "tasks.json"},
	".windsurf":     {"hooks.json"},
	".zed":          {"settings.json"},
	"opencode.json": nil,
}

// Bounds on the search for projects inside a grant, which keep its cost from growing with the tree.
const (
	maxProjectDepth = 4
	maxScanFolders  = 2000
	maxScanEntries  = 4096 // in one folder
	maxScanTotal    = 20000
	maxHooks        = 512
	maxSubmodules   = 1024 // counting the folders on the way to them
)

// In returns the hook files that exist in a project's folder.
func In(project string) (found []string) {
	for name := range hookFiles {
		found = append(found, hooksUnder(project, name)...)
	}
	slices.Sort(found)
	return found
}

func hooksUnder(project, name string) (found []string) {
	path := filepath.Join(project, name)
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if !info.IsDir() { // .git as a file says where the repository is
		return []string{path}
	}
	for _, part := range hookFiles[name] {
		matches, _ := filepath.Glob(filepath.Join(paths.QuoteGlob(path), part))
		found = append(found, matches...)
	}
	if name == ".git" {
		found = append(found, submoduleHooks(path)...)
	}
	return found
}

// submoduleHooks searches, because a submodule's name may have slashes, and it may have submodules.
func submoduleHooks(repository string) (found []string) {
	pending := []string{filepath.Join(repository, "modules")}
	for i := 0; i < min(len(pending), maxSubmodules); i++ {
		dir := pending[i]
		if i > 0 && paths.Exists(filepath.Join(dir, "HEAD")) {
			found = append(found, filepath.Join(dir, "hooks"), filepath.Join(dir, "config"))
			pending = append(pending, filepath.Join(dir, "modules"))
			continue
		}
		for _, entry := range someEntries(dir) {
			if entry.IsDir() {
				pending = append(pending, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return slices.DeleteFunc(found, func(path string) bool { return !paths.Exists(path) })
}

func someEntries(dir string) []os.DirEntry {
	folder, err := os.Open(dir + string(filepath.Separator)) // the slash keeps a FIFO from being opened, which would block
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(maxScanEntries)
	return entries
}

// Set keeps the hook files of one policy's writable grants read-only. What a call makes stays
// its own, so that `git init` can be followed by `git config`: it could have written anything there already.
type Set struct {
	policy sandbox.Policy
	// roots are checked again at each call, for what the user has added since.
	roots []string

	mutex   sync.Mutex
	shields []Shield
	seen    map[string]bool
	running int
}

// Find searches in the background, and the first call waits for that.
func Find(policy sandbox.Policy) *Set {
	h := &Set{policy: policy, seen: map[string]bool{}}
	for _, root := range append(policy.Paths(sandbox.ReadWrite), policy.Dir) {
		if !policy.Writes(root) {
			continue
		}
		if _, insideProject := hookFiles[filepath.Base(root)]; insideProject {
			root = filepath.Dir(root)
		}
		if paths.IsDir(root) && !slices.Contains(h.roots, root) {
			h.roots = append(h.roots, root)
		}
	}
	h.mutex.Lock()
	go func() {
		defer h.mutex.Unlock()
		h.scan()
	}()
	return h
}

func (h *Set) scan() {
	level := h.roots
	budget := maxScanFolders
	seen := 0
	for depth := 0; depth <= maxProjectDepth; depth++ {
		var next []string
		for _, dir := range level {
			if seen >= maxScanTotal {
				return
			}
			entries := someEntries(dir)
			seen += len(entries)
			for _, entry := range entries {
				name := entry.Name()
				if _, isHook := hookFiles[name]; isHook {
					h.protect(hooksUnder(dir, name))
				} else if entry.IsDir() && budget > 0 && name[0] != '.' && name != "node_modules" {
					next = append(next, filepath.Join(dir, name))
					budget--
				}
			}
		}
		level = next
	}
}

func (h *Set) protect(files []string) {
	for _, path := range files {
		if h.seen[path] || len(h.shields) >= maxHooks && !withinRoots(path, h.roots) {
			continue
		}
		h.seen[path] = true
		found := ShieldOf(path)
		grantedByName := slices.ContainsFunc(h.policy.Paths(sandbox.ReadWrite), func(grant string) bool {
			return paths.Within(grant, found.Target)
		})
		if !grantedByName && !h.policy.Denies(found.Target) {
			h.shields = append(h.shields, found)
		}
	}
}

func withinRoots(hook string, roots []string) bool {
	return slices.Contains(roots, filepath.Dir(hook)) || slices.Contains(roots, filepath.Dir(filepath.Dir(hook)))
}

// Begin returns what to shield in a call that is about to start. h may be nil.
func (h *Set) Begin() []Shield {
	if h == nil {
		return nil
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.running++
	if h.running == 1 {
		for _, root := range h.roots {
			h.protect(In(root))
		}
	}
	return slices.Clip(h.shields)
}

// End takes what appeared while calls ran to be theirs.
func (h *Set) End() {
	if h == nil {
		return
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.running--
	if h.running == 0 {
		for _, root := range h.roots {
			for _, path := range In(root) {
				h.seen[path] = true
			}
		}
	}
}

// Shield is a path to protect, with the folders and links that lead to it.
type Shield struct {
	Name   string
	Target string
	Passed []string
}

// ShieldOf resolves a path.
func ShieldOf(path string) Shield {
	target, passed := paths.Trace(path)
	return Shield{path, target, passed}
}
