// Package denial works out what a run lacked, and says so.
//
// What the sandbox saw is taken as fact. The rest is a guess from the program's own words, and a
// guess counts only if the policy really refuses the thing that it names. All such guessing is here.
package denial

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
)

// Findings is what a run lacked.
type Findings struct {
	// Denials holds what the sandbox saw, and then what the run's complaints add.
	Denials []sandbox.Denial
	// Limit is the limit that the run passed, if any.
	Limit sandbox.Limit

	run     Run
	advisor advice.Advisor
	// spellings maps a target to the name that the program or its caller used for it.
	spellings map[string]string
	// complained is set where the program spoke of being refused something.
	complained bool
	// settings holds rules for the program's own settings, which it could not have read.
	settings []sandbox.Rule
	// notes are sentences on a cause that is no denial, and cures the rules that go with them.
	notes []string
	cures []sandbox.Rule
	// obsolete holds the rules that must go for the suggested ones to work.
	obsolete []sandbox.Rule
}

// Examine returns what a run lacked.
func Examine(run Run) Findings {
	f := Findings{run: run, advisor: run.Box.Advisor(), Limit: run.Exit.Limit, spellings: map[string]string{}}
	if run.Exit.Code != 0 {
		f.Limit = limitHit(run.Box.Limits, run.Exit, run.complaints())
	}
	if run.Box.Policy.Off {
		return f
	}
	f.Denials = slices.DeleteFunc(slices.Clone(run.Exit.Denials), f.isUpkeep)
	f.guessPaths()
	if run.Failed {
		f.guessNetwork()
	}
	for i, denial := range f.Denials {
		f.Denials[i].Rule = f.enough(denial)
	}
	f.settings = slices.DeleteFunc(f.advisor.UnreadSettings(run.Box.Argv0, run.Box.Path), f.isProfiled)
	return f
}

// isProfiled reports whether a profile has dealt with the settings under a rule, perhaps by a screened copy.
func (f *Findings) isProfiled(rule sandbox.Rule) bool {
	return f.run.Box.Outfit.Considers(rule.Path)
}

// enough returns a rule that need be followed only once. What the call itself named is all that it wants.
func (f *Findings) enough(denial sandbox.Denial) sandbox.Rule {
	isAskedFor := strings.Contains(strings.Join(f.run.Args, " "), filepath.Base(denial.Target))
	if rule, ok := f.advisor.StateFolder(denial); ok && f.run.Failed && !isAskedFor {
		return rule
	}
	return f.advisor.Enough(denial)
}

// isUpkeep reports whether a denial is of a program quietly trying to update its own installation,
// as an interpreter does with its compiled files.
func (f *Findings) isUpkeep(denial sandbox.Denial) bool {
	return isPlainWrite(denial) && f.isInstalled(denial.Target) && !f.isNamed(denial.Target)
}

func (f *Findings) isInstalled(path string) bool {
	return paths.WithinAny(path, installed.SystemDirs()) || paths.WithinAny(path, f.run.Box.Policy.Installed)
}

// isPlainWrite reports whether a denial is of a write outside the grants.
func isPlainWrite(denial sandbox.Denial) bool {
	return denial.Reason == "" && denial.Access == sandbox.Write
}

// isNamed reports whether the complaints speak of a path.
func (f *Findings) isNamed(path string) bool {
	return f.spellings[path] != "" || strings.Contains(f.run.complaints(), filepath.Base(path))
}

// Explained says that the caller has accounted for the program's complaint.
func (f *Findings) Explained() { f.complained = false }

// Watched reports whether the sandbox saw all that the run asked for, which Explanation needs.
func (f *Findings) Watched() bool { return f.run.Box.Explain }

// Denied reports whether the sandbox seems to have stopped something that mattered.
func (f *Findings) Denied() bool { return len(f.worthSaying()) > 0 || f.unexplained() }

// unexplained reports whether a run failed over a refusal that nothing found accounts for.
func (f *Findings) unexplained() bool {
	return f.run.Failed && f.complained && len(f.Denials)+len(f.notes) == 0
}

// worthSaying leaves out what a program tried outside the grants on the off chance: a read, or a write of its
// own bookkeeping. Such a file counts only if it names it, or if it failed and nothing else explains that.
func (f *Findings) worthSaying() []sandbox.Denial {
	certain := slices.DeleteFunc(slices.Clone(f.Denials), func(denial sandbox.Denial) bool {
		isOptional := denial.Access == sandbox.Read || denial.Tentative ||
			denial.Access == sandbox.Write && f.isBookkeeping(denial.Target)
		return isOptional && denial.Reason == "" && !f.isNamed(denial.Target)
	})
	if len(certain) == 0 && f.run.Failed && f.mayBeAboutFiles() {
		return slices.Clone(f.Denials)
	}
	return certain
}

// machineFolders hold what programs keep for themselves.
var machineFolders = []string{"/dev", "/proc", "/run", "/sys", "/tmp", "/var"}

// isBookkeeping tells a cache, a history or a lock from the user's data. It goes by the part of the path
// that the calls' directory does not share, since a project may lie anywhere.
func (f *Findings) isBookkeeping(path string) bool {
	shared := cmp.Or(f.run.Box.Policy.Dir, "/")
	for !paths.Within(path, shared) && !paths.IsRoot(shared) {
		shared = filepath.Dir(shared)
	}
	if paths.WithinAny(path, machineFolders) && paths.IsRoot(filepath.Dir(shared)) {
		return true
	}
	rest := "/" + strings.ToLower(strings.TrimPrefix(path, shared))
	return strings.Contains(rest, "/.") || strings.Contains(rest, "cache")
}

// mayBeAboutFiles tells a failure that a refused file could have caused from one such as a failed test.
func (f *Findings) mayBeAboutFiles() bool {
	complaints := strings.ToLower(f.run.complaints())
	return f.complained || complaints == "" || mentions(complaints, vaguePhrases) && mentions(complaints, writePhrases)
}

// add notes a guess, unless the sandbox has said as much.
func (f *Findings) add(spelling string, denial sandbox.Denial) {
	f.Denials = slices.DeleteFunc(f.Denials, func(seen sandbox.Denial) bool { // a guess may know better what it takes
		return seen.Tentative && seen.Target == denial.Target && denial.Access == sandbox.Write
	})
	known := slices.ContainsFunc(f.Denials, func(known sandbox.Denial) bool {
		return known.Target == denial.Target && known.Access == denial.Access ||
			known.Rule.Kind != "" && known.Rule == denial.Rule
	})
	if !known {
		f.Denials = append(f.Denials, denial)
	}
	f.spellings[denial.Target] = spelling
}
