package advice

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Enough widens the rule for a denied file where a program would only stop at the next one: to the
// program's own folder in the home, to a repository, or to the project around the calls' directory.
func (a Advisor) Enough(denial sandbox.Denial) sandbox.Rule {
	rule := denial.Rule
	if rule.Kind != sandbox.ReadOnly || denial.Reason != "" {
		return rule
	}
	parent := filepath.Dir(rule.Path)
	if folder, ok := ownFolder(rule.Path); ok && !touchesCredentials(folder) && len(namesIn(folder)) > 1 {
		rule.Path = folder
	} else if top, _, inside := strings.Cut(rule.Path, "/.git/"); inside {
		rule.Path = top + "/.git"
	} else if a.isProjectAround(parent) && slices.Contains(projectFiles, filepath.Base(rule.Path)) {
		rule.Path = parent
	}
	return rule
}

// StateFolder returns the rule for the program's own folder in the home that a denied write was in.
// A program that keeps state there needs its other files too, and locks beside them.
func (a Advisor) StateFolder(denial sandbox.Denial) (sandbox.Rule, bool) {
	folder, ok := ownFolder(denial.Rule.Path)
	ok = ok && denial.Rule.Kind == sandbox.ReadWrite && denial.Reason == "" && paths.Within(folder, realHome())
	return sandbox.Rule{Kind: sandbox.ReadWrite, Path: folder}, ok
}

// projectFiles mark the top of a project, whose tools go on to read the rest of it.
var projectFiles = []string{"go.mod", "go.work", "Cargo.toml", "package.json", "pyproject.toml", "pom.xml"}

func (a Advisor) isProjectAround(dir string) bool {
	return a.Policy.Dir != "" && paths.Within(a.Policy.Dir, dir) && !paths.HoldsHome(dir)
}

// Repository returns what keeps calls from the git repository that a resolved folder belongs to: its work
// tree, and for a linked one the repository itself. Calls that can write the folder are to write those too.
func (a Advisor) Repository(dir string) (denials []sandbox.Denial) {
	top := dir
	for !paths.Exists(filepath.Join(top, ".git")) {
		if paths.HoldsHome(top) {
			return nil
		}
		top = filepath.Dir(top)
	}
	for _, needed := range []string{top, commonDir(top)} {
		denial, denied := a.DenialOf(needed, Read)
		if !denied || paths.HoldsHome(needed) || needed != top && paths.Within(needed, top) {
			continue
		}
		if denial.Rule.Kind == sandbox.ReadOnly && a.Policy.Writes(dir) {
			denial.Rule.Kind = sandbox.ReadWrite
		}
		denials = append(denials, denial)
	}
	return denials
}

// commonDir follows a linked work tree's pointers. A call may have written the first, so the
// repository must point back. Otherwise it returns the work tree's own .git.
func commonDir(top string) string {
	own := filepath.Join(top, ".git")
	linked := pointedAt(own, "gitdir: ")
	if linked == "" || pointedAt(filepath.Join(linked, "gitdir"), "") != own {
		return own
	}
	common := filepath.Dir(filepath.Dir(linked))
	if pointedAt(filepath.Join(linked, "commondir"), "") != common {
		return own
	}
	return common
}

// pointedAt returns the path that a file holds after a prefix, or "".
func pointedAt(file, prefix string) string {
	content, err := paths.ReadHead(file, 4096)
	path, ok := strings.CutPrefix(strings.TrimSpace(string(content)), prefix)
	if err != nil || !ok {
		return ""
	}
	return paths.Resolve(paths.From(filepath.Dir(file), path))
}
