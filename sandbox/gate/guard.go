package gate

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// strength is how much a guard forbids. Each level includes the one before.
type strength int

const (
	// guarded cannot be made or changed, but goes with its folder.
	guarded strength = iota
	// frozen cannot be removed or moved either.
	frozen
	// hidden cannot be read either.
	hidden
)

// guard protects one path and all that is under it.
type guard struct {
	path     string
	strength strength
	reason   sandbox.Reason
	// rule is the deny rule behind the guard, if there is one. No other rule can lift that.
	rule sandbox.Rule
	// isHooks marks a folder of git's hooks, which may itself be made, and may hold samples.
	isHooks bool

	// folded and passed are case-folded: the path, and the links and folders that lead to it.
	folded string
	passed []string
}

// guardOf protects what a path, given in a resolved folder, leads to.
func (j *Judge) guardOf(dir, path string, strength strength, reason sandbox.Reason) guard {
	target, passed := j.trace(dir, path)
	g := guard{path: target, folded: paths.Fold(target), strength: strength, reason: reason}
	for _, step := range passed {
		g.passed = append(g.passed, paths.Fold(step))
	}
	return g
}

func (g *guard) covers(folded string) bool { return paths.Within(folded, g.folded) }

// liesBeyond reports whether the way to the guarded path goes through another path.
func (g *guard) liesBeyond(folded string) bool {
	return folded != g.folded && (paths.Within(g.folded, folded) || slices.Contains(g.passed, folded))
}

// sampleName matches the inert files that git puts among its hooks, and the hidden names under which
// they are copied.
var sampleName = regexp.MustCompile(`\.sample$|^\..+\.sample\.\w+$`)

func (g *guard) isSample(folded string) bool {
	return g.isHooks && filepath.Dir(folded) == g.folded && sampleName.MatchString(filepath.Base(folded))
}

// isNamed reports whether the user's rules single out path, inside what the guard covers.
func (j *Judge) isNamed(g *guard, path string) bool {
	if g.rule.Kind == sandbox.Deny || g.reason == sandbox.ServersOwn {
		return false
	}
	return slices.ContainsFunc(j.policy.Rules, func(rule sandbox.Rule) bool {
		return rule.GrantsWriting() && paths.Within(path, rule.Path) && g.covers(paths.Fold(rule.Path))
	})
}

// refusal says why path cannot be written, and which rule would allow it.
func (g *guard) refusal(path string) *sandbox.Denial {
	denial := &sandbox.Denial{Access: sandbox.Write, Target: path, Rule: g.rule, Reason: g.reason}
	if g.rule.Kind == "" && g.reason != sandbox.ServersOwn {
		denial.Rule = sandbox.Rule{Kind: sandbox.ReadWrite, Path: g.path}
	}
	return denial
}

// ruleGuards protect what the policy itself takes out of the grants.
func (j *Judge) ruleGuards() (guards []guard) {
	for _, denied := range j.policy.Denials {
		if denied.Glob == nil {
			g := j.guardOf("/", denied.Spelled, hidden, sandbox.DeniedByRule)
			g.rule = denied.Rule
			guards = append(guards, g, exactly(denied.Rule.Path, g))
		}
	}
	for _, rule := range j.policy.Rules {
		if rule.Kind == sandbox.ReadOnly && j.policy.Gates(rule.Path) {
			guards = append(guards, exactly(rule.Path, guard{strength: frozen, reason: sandbox.ReadOnlyByRule}))
		}
	}
	for _, path := range j.facts.Secrets {
		guards = append(guards, exactly(path, guard{strength: hidden, reason: sandbox.Secret}))
	}
	for _, path := range j.facts.Hidden {
		guards = append(guards, j.guardOf("/", path, hidden, sandbox.ServersOwn))
	}
	return guards
}

// exactly returns a guard like another, for a path that is already resolved.
func exactly(path string, like guard) guard {
	like.path = path
	like.folded = paths.Fold(path)
	return like
}

// standingGuards protect what is run or trusted wherever it lies, and wherever its links lead.
func (j *Judge) standingGuards() []guard {
	guards := j.ruleGuards()
	for _, path := range j.facts.Trusted {
		guards = append(guards, j.guardOf("/", path, frozen, sandbox.Trusted))
	}
	for _, path := range j.facts.RunLater {
		guards = append(guards, j.guardOf("/", path, frozen, sandbox.RunsLater))
	}
	if j.facts.Home != "" {
		guards = append(guards, j.namesIn(j.resolve("/", j.facts.Home), homeNames)...)
		guards = append(guards, j.namesIn(j.resolve("/", j.facts.Home), settingsNames)...)
		guards = append(guards, j.namesIn(j.resolve("/", j.facts.ConfigHome), configHomeNames)...)
	}
	for _, top := range j.tops {
		guards = append(guards, j.namesIn(top, settingsNames)...)
		for _, g := range j.repositoryGuards(top) {
			g.strength = frozen
			guards = append(guards, g)
		}
	}
	return slices.DeleteFunc(guards, func(g guard) bool { return !j.isWithinReach(&g) })
}

func (j *Judge) namesIn(dir string, names []string) (guards []guard) {
	for _, name := range names {
		guards = append(guards, j.guardOf(dir, name, frozen, sandbox.RunsLater))
	}
	return guards
}

// isWithinReach reports whether a write through the gate could touch what a guard covers.
func (j *Judge) isWithinReach(g *guard) bool {
	return slices.ContainsFunc(j.policy.Paths(sandbox.ReadWrite), func(root string) bool {
		root = paths.Fold(root)
		inside := func(step string) bool { return paths.Within(step, root) }
		return g.covers(root) || inside(g.folded) || slices.ContainsFunc(g.passed, inside)
	})
}

// foldedSettings maps the first part of each settings name to the names that start with it.
var foldedSettings = func() map[string][]string {
	byFirst := map[string][]string{}
	for _, name := range settingsNames {
		first, _, _ := strings.Cut(paths.Fold(name), "/")
		byFirst[first] = append(byFirst[first], name)
	}
	return byFirst
}()

// namedGuards protect the hooks and settings that path's own names reveal, at any depth. A folder
// that the call itself made, as a clone does, may bring its own settings.
func (j *Judge) namedGuards(path string) (guards []guard) {
	inDependency := false
	for end := 0; end < len(path); {
		dir := path[:max(end, 1)]
		name, _, _ := strings.Cut(path[end+1:], "/")
		end += 1 + len(name)
		name = paths.Fold(name)
		if name == "hooks" && j.isGitDir(dir) {
			guards = append(guards, exactly(path[:end], guard{reason: sandbox.RunsLater, isHooks: true}))
		}
		if names := foldedSettings[name]; names != nil && !inDependency && !j.view.MadeByCall(dir) {
			for _, settings := range names {
				guards = append(guards, exactly(filepath.Join(dir, settings), guard{reason: sandbox.RunsLater}))
			}
		}
		// The grant itself may lie in a folder of such a name.
		inDependency = inDependency || slices.Contains(dependencyFolders, name) && j.policy.Gates(dir)
	}
	return guards
}
