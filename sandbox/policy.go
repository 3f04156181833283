package sandbox

import (
	"path/filepath"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// Policy is what a program may touch. Its paths were resolved once, at start-up: a call that later
// swaps one for a link gains nothing. Its methods take resolved paths.
type Policy struct {
	Off bool
	// Rules holds the written rules and the one that the working directory implies.
	Rules []Rule
	// Dir is where calls run. Empty means their private HOME.
	Dir string
	// Notice says which rule to add, where the likely intent was not granted.
	Notice string

	// Spelled holds the granted paths as the user wrote them, before links were resolved.
	Spelled []string
	// SpelledDenials does the same for the denied paths.
	SpelledDenials []string
	// Installed holds the program, its interpreter and their libraries.
	Installed []string
	// Untrusted holds the paths that any call of this server can write.
	Untrusted []string
}

// RuleFor returns the rule with the longest path that grants path.
func (p Policy) RuleFor(path string) (nearest Rule, ok bool) {
	if p.Denies(path) {
		return Rule{}, false
	}
	for _, rule := range p.Rules {
		if rule.GrantsPath() && len(rule.Path) > len(nearest.Path) && paths.Within(path, rule.Path) {
			nearest = rule
		}
	}
	return nearest, nearest.Path != ""
}

// Denies reports whether a deny rule covers path.
func (p Policy) Denies(path string) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool {
		return rule.Kind == Deny && paths.Within(path, rule.Path)
	})
}

// Reads reports whether a rule grants reading path.
func (p Policy) Reads(path string) bool {
	_, granted := p.RuleFor(path)
	return granted
}

// Writes reports whether a rule grants writing path.
func (p Policy) Writes(path string) bool {
	rule, _ := p.RuleFor(path)
	return rule.Kind == ReadWrite
}

// Paths returns the paths of the rules of one kind.
func (p Policy) Paths(kind Kind) []string {
	var found []string
	for _, rule := range p.Rules {
		if rule.Kind == kind {
			found = append(found, rule.Path)
		}
	}
	return found
}

// Has reports whether there is a rule of some kind.
func (p Policy) Has(kind Kind) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Kind == kind })
}

// Untouched reports whether no call of this server can read, write or be denied a folder, which
// makes it a place for private files.
func (p Policy) Untouched(dir string) bool {
	return !p.Reads(dir) && !p.Denies(dir) && !paths.WithinAny(dir, p.Untrusted)
}

// OpenWorld reports whether a call can reach anything but files.
func (p Policy) OpenWorld() bool { return p.Off || p.Has(Net) || p.Has(Socket) }

// ReadOnly reports whether a call can change nothing outside its private folders.
func (p Policy) ReadOnly() bool { return !p.OpenWorld() && !p.Has(ReadWrite) }

// WithoutWrites returns p with each writable grant made read-only. Of `off` it keeps reading every
// file, and the network.
func (p Policy) WithoutWrites() Policy {
	if p.Off {
		p.Off = false
		p.Rules = []Rule{{Kind: ReadOnly, Path: "/"}, {Kind: Net}}
	}
	p.Rules = slices.Clone(p.Rules)
	for i, rule := range p.Rules {
		if rule.Kind == ReadWrite {
			p.Rules[i].Kind = ReadOnly
		}
	}
	return p
}

// WithoutConnections returns p without its network and socket rules.
func (p Policy) WithoutConnections() Policy {
	p.Rules = slices.DeleteFunc(slices.Clone(p.Rules), func(rule Rule) bool {
		return rule.Kind == Net || rule.Kind == Socket
	})
	return p
}

// Covers reports whether p allows all that another policy does.
func (p Policy) Covers(other Policy) bool {
	if p.Off || other.Off {
		return p.Off
	}
	for _, rule := range slices.Concat(p.Rules, other.Rules) {
		switch {
		case rule.Kind == Net || rule.Kind == Socket:
			if !slices.ContainsFunc(p.Rules, func(own Rule) bool { return own.Covers(rule) }) {
				return false
			}
		// Access changes only at a rule's path, so it is enough to compare it there.
		case other.Reads(rule.Path) && !p.Reads(rule.Path), other.Writes(rule.Path) && !p.Writes(rule.Path):
			return false
		}
	}
	return true
}

// With returns the whole set of rules that keeps what p grants and adds more. The implied rule
// for the working directory is among them, since writing any path rule would take it away.
func (p Policy) With(added ...Rule) []Rule {
	rules := slices.Clone(p.Rules)
	for _, rule := range added {
		rules = slices.DeleteFunc(rules, func(old Rule) bool {
			// A read-only rule inside a writable one is there to take something away.
			carvedOut := old.Kind == ReadOnly && old.Path != rule.Path && p.Writes(filepath.Dir(old.Path))
			return rule.Covers(old) && !carvedOut
		})
		// A writable rule inside another undoes such a rule, or names a protected file.
		namesException := rule.Kind == ReadWrite && paths.WithinAny(rule.Path, p.Paths(ReadWrite))
		if namesException || !slices.ContainsFunc(rules, func(old Rule) bool { return old.Covers(rule) }) {
			rules = append(rules, rule)
		}
	}
	return rules
}
