package gate

import (
	"path/filepath"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// maxSearched bounds the names looked at when a folder moves under a glob. Past it, the move is refused.
const maxSearched = 200_000

// MoveFolder judges renaming a folder, which renames all that is in it. It looks only at the names
// that are protected at either end, so its cost does not grow with the folder, unless a glob needs that.
func (j *Judge) MoveFolder(from, to string) *sandbox.Denial {
	for _, check := range []func(from, to string) *sandbox.Denial{j.leaves, j.arrives, j.movesGit, j.movesUnderGlobs} {
		if denial := check(from, to); denial != nil {
			return denial
		}
	}
	return j.verdict(to, nil)
}

// leaves refuses to take a frozen path away from its name.
func (j *Judge) leaves(from, _ string) *sandbox.Denial {
	if denial := j.Remove(from, Folder); denial != nil {
		return denial
	}
	folded := paths.Fold(from)
	for g := range j.guardsAround(from) {
		holds := g.covers(folded) || g.liesBeyond(folded) && j.kind(g.path) != Absent
		if g.strength >= frozen && holds && !j.isNamed(g, g.path) {
			return g.refusal(from)
		}
	}
	return nil
}

// arrives refuses to bring anything to a guarded name.
func (j *Judge) arrives(from, to string) *sandbox.Denial {
	if denial := j.Write(to, Folder); denial != nil {
		return denial
	}
	folded := paths.Fold(to)
	for g := range j.guardsAround(to) {
		if j.isNamed(g, g.path) {
			continue
		}
		if g.folded == folded && j.holdsHooks(from) {
			return g.refusal(to)
		}
		if g.liesBeyond(folded) && j.bringsTo(g, from, to) {
			return g.refusal(g.path)
		}
	}
	return nil
}

// bringsTo reports whether moving a folder would put something at a guard's path, or a link on the way there.
func (j *Judge) bringsTo(g *guard, from, to string) bool {
	if !paths.Within(g.folded, paths.Fold(to)) {
		return true // the way passes through to, and then follows a link
	}
	names := strings.Split(g.path, "/")[strings.Count(to, "/")+1:]
	for _, name := range names {
		from = filepath.Join(from, name)
		if kind := j.kind(from); kind != Folder {
			return kind != Absent
		}
	}
	return !g.isHooks || j.holdsHooks(from)
}

// movesUnderGlobs refuses a move after which a glob would deny something else than before.
func (j *Judge) movesUnderGlobs(from, to string) *sandbox.Denial {
	for _, denied := range j.policy.Denials {
		if denied.Glob == nil || denied.Glob.TreatsAlike(from, to) {
			continue
		}
		budget := maxSearched
		if j.changesMatches(denied.Glob, from, to, &budget) {
			return &sandbox.Denial{Access: sandbox.Write, Target: from, Rule: denied.Rule, Reason: sandbox.DeniedByRule}
		}
	}
	return nil
}

func (j *Judge) changesMatches(glob *sandbox.Glob, from, to string, budget *int) bool {
	for _, entry := range j.list(from) {
		before := filepath.Join(from, entry.Name())
		after := filepath.Join(to, entry.Name())
		*budget--
		if *budget < 0 || glob.Covers(before) != glob.Covers(after) {
			return true
		}
		if entry.IsDir() && !glob.TreatsAlike(before, after) && j.changesMatches(glob, before, after, budget) {
			return true
		}
	}
	return false
}
