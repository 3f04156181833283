package denial

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
)

// What programs print, in lower case, when the sandbox may be the cause.
var (
	denialPhrases = []string{
		"permission denied", "read-only file system", "operation not permitted", "eacces", "erofs", "eperm",
		"accessdenied", "access denied",
	}
	// vaguePhrases leave out the cause, so they count only for a file that exists and is denied.
	vaguePhrases = []string{
		"cannot ", "can't ", "could not ", "couldn't ", "unable to ", "failed to ", "error reading", "error opening",
		"unreadable", "not readable", "not available", "can not ",
	}
	writePhrases = []string{
		"read-only", "readonly", "erofs", "creat", "writ", "touch", "remove", "unlink", "mkdir", "rename", "move",
		"changing", "output",
	}
	// These leave out which path they are about.
	databasePhrases   = []string{"unable to open database", "readonly database"}
	repositoryPhrases = []string{"git repository", "vcs status"}
	crossingPhrases   = []string{"cross-device", "crossesdevices"}
)

// maxSuspects bounds the paths that are looked up for one run.
const maxSuspects = 64

func mentions(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// guessPaths adds the files that the run's complaints name.
func (f *Findings) guessPaths() {
	budget := maxSuspects
	for line := range strings.Lines(f.run.complaints()) {
		lower := strings.ToLower(line)
		isDenial := mentions(lower, denialPhrases)
		f.complained = f.complained || isDenial
		isAboutOwner := strings.Contains(lower, "owner")
		if !isDenial && !isAboutOwner && !mentions(lower, vaguePhrases) {
			continue
		}
		for _, path := range suspects(line, f.run.Args, f.run.Box.Path) {
			if budget == 0 {
				break
			}
			budget--
			if isAboutOwner && f.run.Failed {
				f.noteOwner(path)
			}
			f.addPath(path, strings.ReplaceAll(lower, strings.ToLower(path), ""))
		}
	}
	if !f.run.Failed {
		return
	}
	lower := strings.ToLower(f.run.complaints())
	if mentions(lower, databasePhrases) {
		f.addDatabase(strings.Contains(lower, "readonly"))
	}
	if mentions(lower, repositoryPhrases) {
		f.addRepository()
	}
	if f.unexplained() {
		f.addArguments()
	}
}

// addArguments adds the files among the arguments that cannot be read, for a complaint that names none.
func (f *Findings) addArguments() {
	for _, arg := range f.run.Args[:min(len(f.run.Args), maxSuspects)] {
		denial, ok := f.advisor.DenialOf(arg, advice.Read)
		if ok && !paths.IsDir(denial.Target) && paths.Exists(denial.Target) {
			f.add(arg, denial)
		}
	}
}

// addPath adds a path if the policy denies the use that the rest of its line speaks of.
func (f *Findings) addPath(path, rest string) {
	dir := f.run.Box.Policy.Dir
	uses := []advice.Use{advice.Connect, advice.Read}
	// The gate sees every write, and leaves nothing to guess.
	mayBeWrite := !f.run.Box.Gated && mentions(rest, denialPhrases) && !isAboutNetwork(rest+" "+path) &&
		(!f.isInstalled(paths.From(dir, path)) || slices.Contains(f.run.Args, path))
	switch {
	case !mayBeWrite || !isLikelyPath(path, dir, f.run.Args):
	case strings.Contains(rest, "mkdir") || strings.Contains(rest, "create directory"):
		uses = []advice.Use{advice.Create}
	case mentions(rest, writePhrases):
		uses = []advice.Use{advice.Replace}
	default:
		uses = append(uses, advice.Unknown)
	}
	for _, use := range uses {
		denial, ok := f.advisor.DenialOf(path, use)
		// "/" and "~" stand in many sentences that are not about them.
		if ok && (!paths.HoldsHome(denial.Target) || slices.Contains(f.run.Args, path)) {
			f.add(path, denial)
			return
		}
	}
}

// addDatabase adds the database that the call names. Its journal goes beside it, and one with a
// write-ahead log needs that even to be read.
func (f *Findings) addDatabase(wasWritten bool) {
	for _, word := range f.argumentWords() {
		header, _ := paths.ReadHead(paths.From(f.run.Box.Policy.Dir, word), 20)
		if len(header) < 20 || !strings.HasPrefix(string(header), "SQLite format 3") {
			continue
		}
		use := advice.Read
		if hasLog := header[18] == 2; hasLog || wasWritten {
			use = advice.Replace
		}
		if denial, ok := f.advisor.DenialOf(word, use); ok {
			f.add(word, denial)
		}
	}
}

// argumentWords returns the arguments, and the words of those that may be scripts or addresses.
func (f *Findings) argumentWords() []string {
	words := slices.Clone(f.run.Args[:min(len(f.run.Args), maxSuspects)])
	for word := range strings.FieldsFuncSeq(strings.Join(words, " "), isWordEnd) {
		if len(words) < 2*maxSuspects && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

func isWordEnd(r rune) bool { return strings.ContainsRune(" \n\"',()=?:;", r) }

// addRepository adds the repository of a folder among the arguments, or else of the calls' directory.
func (f *Findings) addRepository() {
	dir := f.run.Box.Policy.Dir
	for _, named := range append(slices.Clone(f.run.Args[:min(len(f.run.Args), maxSuspects)]), dir) {
		if named == "" || !paths.IsDir(paths.From(dir, named)) {
			continue
		}
		denials := f.advisor.Repository(paths.Resolve(paths.From(dir, named)))
		for _, denial := range denials {
			f.add(denial.Target, denial)
		}
		if len(denials) > 0 {
			return
		}
	}
}

// noteOwner explains a file that a program distrusts because of who seems to own it.
func (f *Findings) noteOwner(named string) {
	path := paths.Resolve(paths.From(cmp.Or(f.run.Box.Policy.Dir, "/"), named))
	if len(f.notes) > 0 || !f.advisor.HidesOwner(path) {
		return
	}
	note := "To a call, " + path + " seems to belong to nobody, as all files of other users do."
	// A folder of drop-ins is one that programs can do without.
	if folder := filepath.Dir(path); strings.HasSuffix(folder, ".d") {
		f.notes = append(f.notes, note, "The program can run if that folder is denied, without the settings there.")
		f.cures = append(f.cures, sandbox.Rule{Kind: sandbox.Deny, Path: folder})
		return
	}
	f.notes = append(f.notes, note, "No rule changes that; a copy that the user owns would serve.")
}
