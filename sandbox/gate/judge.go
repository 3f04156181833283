// Package gate decides, by name, which writes inside a rw: grant may happen. It only judges: what it
// knows of the file system comes through a View, and a back end enforces what it says.
//
// Each question takes resolved paths, and returns nil or the denial to report. The answer holds only
// while nothing else changes the grants, so the caller asks and acts under one lock. A Judge that
// cannot see what it needs refuses.
package gate

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Facts is what a Judge needs to know besides the policy.
type Facts struct {
	sandbox.Shields
	// Home and ConfigHome are the user's, or empty.
	Home, ConfigHome string
	// Secrets lists the policy's secrets that existed when the call began.
	Secrets []string
}

// Judge answers for one call. It is not safe for concurrent use.
type Judge struct {
	policy sandbox.Policy
	facts  Facts
	view   View
	// tops are the folders where the user is taken to work: each outermost gated grant, and the calls' directory.
	tops []string

	// hidden is facts.Hidden, resolved.
	hidden []string
	// unseen is a path inside the grants that could not be looked at.
	unseen string
	// standing and inherited remember guards until Forget.
	standing  []guard
	inherited map[string][]guard
}

// maxRemembered bounds the folders whose guards are kept.
const maxRemembered = 1 << 14

// New returns a judge. It looks at nothing until it is asked.
func New(policy sandbox.Policy, facts Facts, view View) *Judge {
	j := &Judge{policy: policy, facts: facts, view: view, tops: paths.Outermost(policy.Paths(sandbox.ReadWrite))}
	if policy.Dir != "" && !slices.Contains(j.tops, policy.Dir) {
		j.tops = append(j.tops, policy.Dir)
	}
	return j
}

// Forget must follow any change for which Reshapes is true, whoever made it.
func (j *Judge) Forget() {
	j.inherited = nil
	j.standing = nil
	j.unseen = ""
}

// Reshapes reports whether a change to something of this name and kind can alter what is protected.
func Reshapes(path string, kind Kind) bool {
	return kind == Link || ContentOf(path) != Unchecked
}

// guardsAround yields every guard that may cover path, or lie beyond it.
func (j *Judge) guardsAround(path string) iter.Seq[*guard] {
	if j.inherited == nil || len(j.inherited) > maxRemembered || j.unseen != "" {
		j.Forget()
		j.inherited = map[string][]guard{}
		j.standing = j.standingGuards()
	}
	lists := [...][]guard{j.standing, j.guardsInherited(filepath.Dir(path)), j.namedGuards(path)}
	return func(yield func(*guard) bool) {
		for _, guards := range lists {
			for i := range guards {
				if !yield(&guards[i]) {
					return
				}
			}
		}
	}
}

// guardsInherited returns the guards of every repository that dir lies in.
func (j *Judge) guardsInherited(dir string) []guard {
	guards, known := j.inherited[dir]
	if known {
		return guards
	}
	if !paths.IsRoot(dir) {
		guards = j.guardsInherited(filepath.Dir(dir))
	}
	if own := j.repositoryGuards(dir); len(own) > 0 {
		guards = slices.Concat(guards, own)
	}
	j.inherited[dir] = guards
	return guards
}

// verdict fails closed: it returns denial, or else a refusal if something could not be seen.
func (j *Judge) verdict(path string, denial *sandbox.Denial) *sandbox.Denial {
	if denial == nil && j.unseen != "" {
		return &sandbox.Denial{Access: sandbox.Write, Target: path, Reason: sandbox.Unreadable(j.unseen)}
	}
	return denial
}

// byPattern refuses what a glob denies, and a secret that did not exist when the call began.
func (j *Judge) byPattern(path string, kind Kind) *sandbox.Denial {
	if rule, denied := j.policy.DenialOf(path); denied {
		return &sandbox.Denial{Access: sandbox.Write, Target: path, Rule: rule, Reason: sandbox.DeniedByRule}
	}
	if j.policy.IsSecret(path, kind == Folder) {
		rule := sandbox.Rule{Kind: sandbox.ReadWrite, Path: path}
		return &sandbox.Denial{Access: sandbox.Write, Target: path, Rule: rule, Reason: sandbox.Secret}
	}
	return nil
}

// Read judges opening what is at path, which lies inside something that the call may read.
func (j *Judge) Read(path string, kind Kind) *sandbox.Denial {
	denial := j.byPattern(path, kind)
	if denial == nil && slices.ContainsFunc(j.facts.Secrets, foldedHolder(path)) && !j.policy.Names(path) {
		denial = &sandbox.Denial{Target: path, Reason: sandbox.Secret}
	}
	if j.hidden == nil {
		for _, hidden := range j.facts.Hidden {
			j.hidden = append(j.hidden, j.resolve("/", hidden))
		}
	}
	if slices.ContainsFunc(j.hidden, foldedHolder(path)) {
		denial = &sandbox.Denial{Target: path, Reason: sandbox.ServersOwn}
	}
	if denial == nil {
		return nil
	}
	denial.Access = sandbox.Read
	if denial.Reason == sandbox.Secret {
		denial.Rule = sandbox.Rule{Kind: sandbox.ReadOnly, Path: path}
	}
	return denial
}

// foldedHolder returns a test for the folders that hold path, and for path itself.
func foldedHolder(path string) func(string) bool {
	folded := paths.Fold(path)
	return func(holder string) bool { return paths.Within(folded, paths.Fold(holder)) }
}

// Write judges making something of a kind at path, or changing the file that is there. Where
// ContentOf(path) is not Unchecked, Install must judge a file's content too.
func (j *Judge) Write(path string, kind Kind) *sandbox.Denial {
	if denial := j.byPattern(path, kind); denial != nil {
		return denial
	}
	folded := paths.Fold(path)
	for g := range j.guardsAround(path) {
		harmless := kind == File && g.isSample(folded) || kind == Folder && g.isHooks && folded == g.folded
		if g.covers(folded) && !harmless && !j.isNamed(g, path) {
			return g.refusal(path)
		}
		// A link on the way would put something else under the guarded name.
		if kind == Link && g.liesBeyond(folded) && !j.isNamed(g, g.path) {
			return g.refusal(path)
		}
	}
	return j.verdict(path, j.gitName(path, kind))
}

// Remove judges taking the name of something away, which a rename does too. A folder is empty.
func (j *Judge) Remove(path string, kind Kind) *sandbox.Denial {
	if denial := j.byPattern(path, kind); denial != nil {
		return denial
	}
	if denial := j.holdsUngated(path); denial != nil {
		return denial
	}
	folded := paths.Fold(path)
	for g := range j.guardsAround(path) {
		if g.strength == guarded || g.isSample(folded) || kind == Folder && g.isHooks {
			continue
		}
		if g.covers(folded) && !j.isNamed(g, path) || kind == Link && g.liesBeyond(folded) && !j.isNamed(g, g.path) {
			return g.refusal(path)
		}
	}
	return j.verdict(path, nil)
}

// holdsUngated refuses to move what the kernel lets calls write: that right follows the folder.
func (j *Judge) holdsUngated(path string) *sandbox.Denial {
	for _, root := range j.policy.Ungated() {
		if paths.Within(root, path) {
			return &sandbox.Denial{Access: sandbox.Write, Target: path, Reason: sandbox.HoldsRawGrant}
		}
	}
	return nil
}

// Alias judges giving a file a second name, through which it could be read or changed.
func (j *Judge) Alias(path string) *sandbox.Denial {
	return cmp.Or(j.Write(path, File), j.Unchecked(path))
}

// ChangeMetadata judges changing the mode, owner, times or attributes of what is at path.
func (j *Judge) ChangeMetadata(path string, kind Kind) *sandbox.Denial {
	dir := filepath.Dir(path)
	isConfig := ContentOf(path) == GitConfig && (j.isGitDir(dir) || isLinkedWorkTree(dir))
	if kind != Folder && !isConfig {
		return j.Write(path, File)
	}
	// Nothing runs because of these, and whatever made the judge blind must be possible to put right.
	if denial := j.byPattern(path, kind); denial != nil {
		return denial
	}
	folded := paths.Fold(path)
	for g := range j.guardsAround(path) {
		if g.covers(folded) && g.reason != sandbox.RunsLater && !j.isNamed(g, path) {
			return g.refusal(path)
		}
	}
	return nil
}

func runsLater(path string) *sandbox.Denial {
	rule := sandbox.Rule{Kind: sandbox.ReadWrite, Path: path}
	return &sandbox.Denial{Access: sandbox.Write, Target: path, Rule: rule, Reason: sandbox.RunsLater}
}

// isNamedExactly reports whether a rule grants writing this very path.
func (j *Judge) isNamedExactly(path string) bool {
	return slices.Contains(j.policy.Rules, sandbox.Rule{Kind: sandbox.ReadWrite, Path: path})
}
