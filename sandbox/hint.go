package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Access is something that a call tried to do with a path.
type Access struct {
	Path  string
	Write bool
}

// Missing returns the rule that would allow an access, if the sandbox is what denies it.
func (s *Sandbox) Missing(access Access) (Rule, bool) {
	path := access.Path
	if !filepath.IsAbs(path) {
		if s.Policy.Dir == "" {
			return Rule{}, false
		}
		path = filepath.Join(s.Policy.Dir, path)
	}
	path = resolve(path)
	private := within(path, "/proc") || within(path, "/dev/tty") || s.plan.privateShm && within(path, "/dev/shm") ||
		strings.HasPrefix(path, filepath.Join(s.layout.parent, privatePrefix))
	if s.Policy.Off || private || slices.Contains(writableDevices, path) || s.Policy.writable(path) {
		return Rule{}, false
	}
	_, granted := s.Policy.ruleFor(path)
	readable := granted || withinAny(path, systemDirs()) || withinAny(path, systemFiles()) || withinAny(path, s.Policy.installed)
	info, err := os.Stat(path)
	switch {
	case !access.Write && err == nil && readable:
		return Rule{}, false
	case !access.Write && err == nil:
		return Rule{Kind: ReadOnly, Path: path}, true
	case !access.Write && !exists(filepath.Dir(path)):
		return Rule{}, false // more likely a mistake than a file to be made
	case err == nil && (info.IsDir() || holdsHome(filepath.Dir(path))):
		return Rule{Kind: ReadWrite, Path: path}, true
	}
	// Creating or replacing a file takes its folder.
	for path = filepath.Dir(path); !exists(path); {
		path = filepath.Dir(path)
	}
	return Rule{Kind: ReadWrite, Path: path}, !holdsHome(path)
}

// With returns the whole set of rules that keeps what p grants and adds more. The implied rule
// for the working directory is among them, since writing any path rule would take it away.
func (p Policy) With(added ...Rule) []Rule {
	rules := slices.Clone(p.Rules)
	for _, rule := range added {
		covers := func(wide, narrow Rule) bool {
			return wide == narrow || wide.grantsPath() && narrow.grantsPath() && within(narrow.Path, wide.Path) &&
				(wide.Kind == ReadWrite || narrow.Kind == ReadOnly)
		}
		// A read-only rule inside a writable one is there to take something away.
		rules = slices.DeleteFunc(rules, func(old Rule) bool {
			carvedOut := old.Kind == ReadOnly && old.Path != rule.Path && p.writable(filepath.Dir(old.Path))
			return covers(rule, old) && !carvedOut
		})
		if rule.Kind == ReadWrite && !(Policy{Rules: rules}).writable(rule.Path) ||
			!slices.ContainsFunc(rules, func(old Rule) bool { return covers(old, rule) }) {
			rules = append(rules, rule)
		}
	}
	return rules
}
