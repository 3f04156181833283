package gitconfig

import (
	"slices"
	"strings"
)

// harmless lists, by section, the keys that name no program and lead git to no other file. A section
// that ends in a dot stands for its subsections.
var harmless = map[string][]string{
	"core": {
		"repositoryformatversion", "filemode", "bare", "logallrefupdates", "symlinks", "ignorecase",
		"precomposeunicode", "autocrlf", "safecrlf", "eol", "quotepath", "abbrev", "whitespace", "longpaths",
		"sparsecheckout", "sparsecheckoutcone", "untrackedcache", "commitgraph", "sharedrepository",
		"preloadindex", "fscache", "compression", "bigfilethreshold", "trustctime", "checkstat", "commentchar",
	},
	"extensions": {"objectformat", "refstorage", "worktreeconfig", "partialclone", "relativeworktrees"},
	"user":       {"name", "email", "useconfigonly", "signingkey"},
	"author":     {"name", "email"},
	"committer":  {"name", "email"},
	"init":       {"defaultbranch"},
	"branch":     {"autosetupmerge", "autosetuprebase", "sort"},
	"branch.": {
		"remote", "pushremote", "merge", "rebase", "description", "vscode-merge-base", "gh-merge-base",
	},
	"remote": {"pushdefault"},
	"remote.": {
		"url", "pushurl", "fetch", "push", "mirror", "tagopt", "prune", "promisor", "partialclonefilter",
		"followremotehead", "gh-resolved",
	},
	"submodule":   {"active", "recurse"},
	"submodule.":  {"url", "active", "branch", "ignore", "update"},
	"fetch":       {"prune", "prunetags"},
	"pull":        {"rebase", "ff"},
	"push":        {"default", "autosetupremote", "followtags", "recursesubmodules"},
	"merge":       {"ff", "conflictstyle", "renamelimit"},
	"rebase":      {"autosquash", "autostash", "updaterefs"},
	"rerere":      {"enabled", "autoupdate"},
	"diff":        {"renames", "algorithm", "renamelimit", "colormoved"},
	"commit":      {"gpgsign", "verbose"},
	"tag":         {"gpgsign", "sort"},
	"gc":          {"auto", "autodetach"},
	"maintenance": {"auto", "strategy"},
	"pack":        {"threads", "windowmemory"},
	"http":        {"postbuffer", "version"},
	"receive":     {"denynonfastforwards", "denydeletes"},
	"status":      {"showuntrackedfiles", "short", "branch"},
	"log":         {"date", "decorate", "follow"},
	"blame":       {"ignorerevsfile"},
	"index":       {"sparse", "version"},
	"color":       {"ui"},
	"lfs":         {"repositoryformatversion"},
	"advice":      {"detachedhead"},
}

// locatesRemote holds the keys whose value git may take for a URL.
var locatesRemote = []string{"url", "pushurl", "remote", "pushremote", "pushdefault", "partialclone"}

var plainSchemes = []string{"http", "https", "ssh", "git", "file", "git+ssh", "ssh+git"}

// RunsNothing reports whether the entry is known not to make git run a program of the writer's choice.
func (e Entry) RunsNothing() bool {
	section := e.Section
	if e.Subsection != "" {
		section += "."
	}
	switch {
	case !slices.Contains(harmless[section], e.Key):
		return false
	case slices.Contains(locatesRemote, e.Key):
		return isPlainURL(e.Value)
	case e.Key == "update":
		return !strings.HasPrefix(e.Value, "!")
	}
	return true
}

// isPlainURL refuses what would name a transport helper, or pass for an option.
func isPlainURL(url string) bool {
	if scheme, rest, ok := strings.Cut(url, "://"); ok {
		return slices.Contains(plainSchemes, scheme) && !strings.HasPrefix(rest, "-")
	}
	helper, _, hasColons := strings.Cut(url, "::")
	isIPv6 := strings.Contains(helper, "[")
	return !strings.HasPrefix(url, "-") && (!hasColons || isIPv6)
}
