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
	// FromProfile holds those of Rules that a profile added.
	FromProfile []Rule
	// Credentials are the secrets that the proxy adds to requests. Each also grants its host.
	Credentials []Credential
	// ForReads marks the policy of read-only subcommands. Their writes pass the gate, so each refused one is known.
	ForReads bool
	// Dir is where calls run. Empty means an empty folder that they cannot write.
	Dir string
	// Notice says which rule to add, where the likely intent was not granted.
	Notice string

	// Spelled holds each granted path twice: as the user wrote it, and then with its links resolved.
	Spelled []string
	// Denials has an item for each deny rule.
	Denials []DeniedPath
	// Stores holds the credential stores of a home that is granted.
	Stores []string
	// Scratch holds folders of cli2mcp's own that calls write past the gate.
	// What they do there is no change of the user's files.
	Scratch []string
	// Installed holds what calls read with no rule: the program, its interpreter and their libraries, what its
	// profile adds, and the files that the user's variables name.
	Installed []string
	// Untrusted holds the paths that any call of this server can write.
	Untrusted []string
}

// DeniedPath is what is known of a deny rule.
type DeniedPath struct {
	Rule Rule
	// Spelled is the rule's path before links were resolved.
	Spelled string
	// Glob is set where the path is a pattern.
	Glob *Glob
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

// DenialOf returns a deny rule that covers path, in any case of its letters.
func (p Policy) DenialOf(path string) (Rule, bool) {
	for _, denied := range p.Denials {
		if denied.Glob != nil && denied.Glob.Covers(path) || paths.Within(paths.Fold(path), paths.Fold(denied.Rule.Path)) {
			return denied.Rule, true
		}
	}
	return Rule{}, false
}

// Denies reports whether a deny rule covers path.
func (p Policy) Denies(path string) bool {
	_, denied := p.DenialOf(path)
	return denied
}

// Ungated returns the paths that the kernel itself lets calls write.
func (p Policy) Ungated() []string { return append(p.Paths(Raw), p.Scratch...) }

// Gates reports whether writing path is for the gate to judge, which may yet refuse it.
func (p Policy) Gates(path string) bool {
	gated := false
	for _, rule := range p.Rules {
		if rule.GrantsWriting() && paths.Within(path, rule.Path) {
			if rule.Kind == Raw {
				return false
			}
			gated = true
		}
	}
	return gated && !paths.WithinAny(path, p.Scratch)
}

// WritesAnything reports whether calls can change a file that outlasts them.
func (p Policy) WritesAnything() bool {
	return len(p.Scratch) > 0 || slices.ContainsFunc(p.Rules, Rule.GrantsWriting)
}

// Reads reports whether a rule grants reading path.
func (p Policy) Reads(path string) bool {
	_, granted := p.RuleFor(path)
	return granted
}

// Writes reports whether a rule grants writing path.
func (p Policy) Writes(path string) bool {
	rule, _ := p.RuleFor(path)
	return rule.GrantsWriting()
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
func (p Policy) OpenWorld() bool { return p.HasNetwork() || p.changesWorld() }

// changesWorld reports whether a call can do more than read what is not a file.
func (p Policy) changesWorld() bool {
	sends := slices.ContainsFunc(p.Connections(), func(rule Rule) bool { return rule.Kind == Net })
	publishes := slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Kind == Listen && rule.Port != 0 })
	return p.Off || sends || p.Has(Socket) || publishes
}

// ReadOnly reports whether a call can change nothing outside its private folders.
func (p Policy) ReadOnly() bool { return !p.changesWorld() && !p.Has(ReadWrite) && !p.Has(Raw) }

// WithoutWrites returns p with each writable grant made read-only. Of `off` it keeps reading every
// file, and the network.
func (p Policy) WithoutWrites() Policy {
	if p.Off {
		p.Off = false
		p.Rules = []Rule{{Kind: ReadOnly, Path: "/"}, {Kind: Net}}
	}
	p.Scratch = nil
	p.Rules = slices.Clone(p.Rules)
	for i, rule := range p.Rules {
		if rule.GrantsWriting() {
			p.Rules[i].Kind = ReadOnly
		}
	}
	return p
}

// WithoutConnections returns p without its network and socket rules, and its credentials.
func (p Policy) WithoutConnections() Policy {
	p.Credentials = nil
	p.Rules = slices.DeleteFunc(slices.Clone(p.Rules), func(rule Rule) bool {
		return rule.GrantsNetwork() || rule.Kind == Socket || rule.Kind == Listen
	})
	return p
}

// Covers reports whether p allows all that another policy does.
func (p Policy) Covers(other Policy) bool {
	if p.Off || other.Off {
		return p.Off
	}
	for _, credential := range other.Credentials {
		if !slices.Contains(p.Credentials, credential) {
			return false
		}
	}
	held := slices.Concat(p.Rules, p.Connections())
	for _, rule := range slices.Concat(p.Rules, other.Rules, other.Connections()) {
		switch {
		case !rule.GrantsPath() && rule.Kind != Deny:
			if !slices.ContainsFunc(held, func(own Rule) bool { return own.Covers(rule) }) {
				return false
			}
		// Access changes only at a rule's path, so it is enough to compare it there.
		case other.Reads(rule.Path) && !p.Reads(rule.Path), other.Writes(rule.Path) && !p.Writes(rule.Path):
			return false
		case rule.Kind == Raw && !slices.Contains(p.Rules, rule):
			return false
		}
	}
	return true
}

// With returns the whole set of rules that keeps what p grants and adds more. The implied rule
// for the working directory is among them, since writing any path rule would take it away.
func (p Policy) With(added ...Rule) []Rule {
	rules := slices.DeleteFunc(slices.Clone(p.Rules), func(rule Rule) bool { return slices.Contains(p.FromProfile, rule) })
	for i, rule := range added {
		serves := func(earlier Rule) bool { return earlier.Covers(rule) && (earlier.Path == rule.Path || !p.grants(rule)) }
		if slices.ContainsFunc(added[:i], serves) {
			continue
		}
		rules = slices.DeleteFunc(rules, func(old Rule) bool {
			// A rule inside a wider one is there to take something away, or to name a protected file.
			isException := old.Path != rule.Path && (p.Writes(filepath.Dir(old.Path)) || p.namesSecret(old))
			return rule.Covers(old) && !isException
		})
		rules = append(rules, rule)
	}
	return rules
}

// grants reports whether a rule could only add to p by naming a protected file.
func (p Policy) grants(rule Rule) bool {
	return rule.GrantsPath() && slices.ContainsFunc(p.Rules, func(own Rule) bool { return own.Covers(rule) })
}
