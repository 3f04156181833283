package advice

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// sharedFolders are where each program may have a folder of its own, relative to the home.
var sharedFolders = []string{".config", ".cache", ".local/share", ".local/state", ".local", "."}

// settingsEndings follow a program's name in that of its settings file.
var settingsEndings = []string{
	"", "rc", "config", "init", "ignore", "profile", "_profile",
	".rc", ".conf", ".config", ".cfg", ".cnf", ".ini", ".toml", ".yaml", ".yml", ".json", ".pro", ".d",
}

// maxListed bounds the names that are read from one folder.
const maxListed = 4096

var realHome = sync.OnceValue(func() string { return paths.Resolve(paths.Home()) })

func isSharedByPrograms(dir string) bool {
	return slices.ContainsFunc(sharedFolders, func(name string) bool { return dir == filepath.Join(realHome(), name) })
}

// ownFolder returns the folder of some one program that holds a path: a hidden one in the home, or a
// public one of the machine's.
func ownFolder(path string) (folder string, ok bool) {
	inHome := strings.HasPrefix(path, realHome()+"/.")
	for folder = path; !paths.IsRoot(folder); folder = filepath.Dir(folder) {
		parent := filepath.Dir(folder)
		if inHome && isSharedByPrograms(parent) {
			return folder, folder != path
		}
		if parent == "/etc" || parent == "/var/lib" {
			return folder, folder != path && !paths.HoldsHome(folder) && isPublic(folder)
		}
	}
	return "", false
}

func touchesCredentials(path string) bool {
	return sandbox.IsEnvName(filepath.Base(path)) || sandbox.TouchesStore(path, realHome())
}

func namesIn(dir string) []string {
	folder, err := os.Open(dir + "/.") // anything but a folder fails, where a FIFO would block
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(maxListed)
	slices.Sort(names)
	return names
}

// listing is the names in a folder, in lower case too, as of one change of it.
type listing struct {
	changed      time.Time
	names, lower []string
}

var listings sync.Map // of a few folders' paths to *listing

// listingOf spares each call the reading of the same few folders.
func listingOf(dir string) *listing {
	info, err := os.Stat(dir)
	if err != nil {
		return &listing{}
	}
	if known, ok := listings.Load(dir); ok && known.(*listing).changed.Equal(info.ModTime()) {
		return known.(*listing)
	}
	const coarsestClock = 2 * time.Second // a second change within one tick would not show
	isSettled := time.Since(info.ModTime()) > coarsestClock
	found := &listing{changed: info.ModTime(), names: namesIn(dir)}
	for _, name := range found.names {
		found.lower = append(found.lower, strings.ToLower(name))
	}
	if isSettled {
		listings.Store(dir, found)
	}
	return found
}

// UnreadSettings returns rules for the settings that are named after a program, and that calls cannot read.
// Many programs pass over such a file in silence, and give another result. It leaves out credentials, what a
// rule denies, and the start-up files of a shell, which are for its prompt.
func (a Advisor) UnreadSettings(programs ...string) (rules []sandbox.Rule) {
	if paths.Home() == "" {
		return nil
	}
	stems := stemsOf(programs)
	rules = a.unread(settingsOf(stems))
	if len(rules) == 0 || slices.ContainsFunc(programs, isShell) {
		return nil
	}
	// The user's settings build on the machine's, which are not worth a hint of their own.
	system := slices.DeleteFunc(namedAfter(stems, "/etc", ""), func(path string) bool { return !isPublic(path) })
	return append(rules, a.unread(system)...)
}

func (a Advisor) unread(settings []string) (rules []sandbox.Rule) {
	for _, path := range settings {
		denial, denied := a.DenialOf(path, Read)
		isPlain := denied && denial.Reason == "" && !touchesCredentials(path) && !touchesCredentials(denial.Target)
		if isPlain && a.holdsOnlyUnread(denial.Target) {
			rules = append(rules, denial.Rule)
		}
	}
	return rules
}

var targets sync.Map // of the served programs' paths

// targetOf spares each call the walk along a program's links.
func targetOf(program string) string {
	target, known := targets.Load(program)
	if !known {
		target = paths.Resolve(program)
		targets.Store(program, target)
	}
	return target.(string)
}

// stemsOf returns the names that programs may go by: sqlite3 is also sqlite, and vim.tiny is vim.
func stemsOf(programs []string) (stems []string) {
	for _, program := range programs {
		spellings := []string{program}
		if filepath.IsAbs(program) {
			spellings = append(spellings, targetOf(program))
		}
		for _, path := range spellings {
			name := strings.ToLower(filepath.Base(path))
			bare, _, _ := strings.Cut(name, ".")
			stems = append(stems, name, bare, strings.TrimRight(bare, "0123456789-"))
		}
	}
	return slices.DeleteFunc(slices.Compact(stems), func(stem string) bool { return stem == "" })
}

func settingsOf(stems []string) []string {
	config := paths.UserBase("XDG_CONFIG_HOME", ".config")
	found := slices.Concat(namedAfter(stems, realHome(), "."), namedAfter(stems, config, ""))
	// A distribution may have lengthened the program's name, as batcat is bat's.
	const shortest = 3
	names := listingOf(config).names
	for _, stem := range stems {
		for end := len(stem) - 1; end >= shortest && len(found) == 0; end-- {
			if slices.Contains(names, stem[:end]) && hasContent(filepath.Join(config, stem[:end], "config")) {
				found = append(found, filepath.Join(config, stem[:end]))
			}
		}
	}
	return found
}

// namedAfter returns what a folder holds under a prefix, a stem and one of the settingsEndings.
func namedAfter(stems []string, dir, prefix string) (found []string) {
	listed := listingOf(dir)
	for i, name := range listed.names {
		rest, hasPrefix := strings.CutPrefix(listed.lower[i], prefix)
		matches := hasPrefix && slices.ContainsFunc(stems, func(stem string) bool {
			ending, ok := strings.CutPrefix(rest, stem)
			return ok && slices.Contains(settingsEndings, ending)
		})
		if matches {
			found = append(found, filepath.Join(dir, name))
		}
	}
	return found
}

// isPublic reports whether every user can read a path, and the folders and files directly in it. Empty
// files, such as locks, do not count.
func isPublic(path string) bool {
	return !slices.ContainsFunc(append(namesIn(path), ""), func(name string) bool {
		info, err := os.Stat(filepath.Join(path, name))
		return err == nil && info.Size() > 0 && info.Mode()&0o004 == 0
	})
}

// holdsOnlyUnread reports whether path is a file with content, or a folder with such files and none
// that calls can read. A part that is granted was chosen on purpose.
func (a Advisor) holdsOnlyUnread(path string) bool {
	found := hasContent(path)
	for _, name := range namesIn(path) {
		inside := filepath.Join(path, name)
		if a.reads(inside, paths.Resolve(inside)) {
			return false
		}
		found = found || hasContent(inside)
	}
	return found
}

func hasContent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

func isShell(program string) bool {
	if !strings.HasSuffix(program, "sh") { // the list also holds terminal multiplexers
		return false
	}
	shells, _ := os.ReadFile("/etc/shells")
	return slices.ContainsFunc(strings.Fields(string(shells)), func(shell string) bool {
		return filepath.IsAbs(shell) && filepath.Base(shell) == filepath.Base(program)
	})
}
