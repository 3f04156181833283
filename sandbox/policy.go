package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// maxRules bounds the work that each call's sandbox takes to build.
const maxRules = 1024

// Policy is what a program may touch, as plain data. Its paths were resolved once, at start-up:
// a call that later swaps one for a link gains nothing.
type Policy struct {
	Off bool
	// Rules holds the written rules and the one that the working directory implies.
	Rules []Rule
	// Dir is where calls run. Empty means their private HOME.
	Dir string
	// Notice says which rule to add, where the likely intent was not granted.
	Notice string

	// spelled holds the granted paths as the user wrote them, before links were resolved.
	spelled []string
	// denials holds the deny rules, with the links that lead to their paths.
	denials []shield
	// installed holds the program, its interpreter and their libraries.
	installed []string
	// writable holds the resolved paths that any call of this server can write. Nothing in them is trusted.
	writable []string
}

func newPolicy(config Config) (Policy, error) {
	var p Policy
	if len(config.Rules) > maxRules {
		return p, fmt.Errorf("%d sandbox rules are more than the limit of %d: grant a common parent instead", len(config.Rules), maxRules)
	}
	for _, rule := range config.Rules {
		if err := p.add(rule); err != nil {
			return p, fmt.Errorf("--sandbox %s: %w", rule, err)
		}
	}
	if p.Off && len(p.Rules) > 0 {
		return p, fmt.Errorf("--sandbox off would leave %s unenforced: give one or the other", Flags(p.Rules))
	}
	if config.Dir == "" {
		p.chooseDir()
	} else if err := p.useDir(config.Dir); err != nil {
		return p, fmt.Errorf("--cwd %s: %w", config.Dir, err)
	}
	p.writable = slices.Concat(p.paths(ReadWrite), config.Writable)
	for _, rule := range p.Rules {
		if rule.Kind != Deny && p.denies(rule.Path) {
			return p, fmt.Errorf("--sandbox %s lies inside a denied path; deny the things beside it instead", rule)
		}
	}
	return p, nil
}

func (p *Policy) add(rule Rule) error {
	if rule.Kind == Off {
		p.Off = true
		return nil
	}
	if rule.Path != "" {
		path, err := Absolute(rule.Path)
		if err != nil {
			return err
		}
		var passed []string
		rule.Path, passed = trace(path)
		switch info, err := os.Stat(path); {
		case rule.Kind == Deny:
			p.denials = append(p.denials, shield{path, rule.Path, passed})
		case err != nil:
			return fmt.Errorf("%w; create it or correct the rule", cause(err))
		case rule.Kind == Socket && info.Mode().Type() != fs.ModeSocket:
			return errors.New("not a socket")
		default:
			p.spelled = append(p.spelled, path, rule.Path)
		}
	}
	for _, earlier := range p.Rules {
		if earlier == rule {
			return nil
		}
		if rule.Path != "" && earlier.Path == rule.Path && earlier.Kind != Socket && rule.Kind != Socket {
			return fmt.Errorf("contradicts --sandbox %s; keep one of them", earlier)
		}
	}
	p.Rules = append(p.Rules, rule)
	return nil
}

func (p *Policy) useDir(dir string) error {
	dir, err := Absolute(dir)
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil {
		return cause(err)
	} else if !info.IsDir() {
		return errors.New("not a directory")
	}
	p.Dir = resolve(dir)
	switch {
	case p.denies(p.Dir):
		return errors.New("it lies inside a denied path")
	case p.Off || p.Reads(p.Dir):
	case holdsHome(p.Dir):
		p.Notice = fmt.Sprintf("The working directory %s is not granted, because it holds the home directory. "+
			"To allow files, start the server with --sandbox ro:PATH or --sandbox rw:PATH.", p.Dir)
	default:
		return p.add(Rule{Kind: ReadWrite, Path: dir})
	}
	return nil
}

func (p *Policy) chooseDir() {
	if p.Off {
		return
	}
	if inherited, err := os.Getwd(); err == nil {
		inherited = resolve(inherited)
		if !slices.ContainsFunc(p.Rules, Rule.grantsPath) && !holdsHome(inherited) && !p.denies(inherited) {
			p.Rules = append(p.Rules, Rule{Kind: ReadOnly, Path: inherited})
			p.spelled = append(p.spelled, inherited)
		}
		if p.Reads(inherited) {
			p.Dir = inherited
			return
		}
	}
	for _, rule := range p.Rules {
		if rule.grantsPath() && isDir(rule.Path) {
			p.Dir = rule.Path
			return
		}
	}
	if !slices.ContainsFunc(p.Rules, Rule.grantsPath) {
		p.Notice = "No files are granted. To allow some, start the server with --sandbox ro:PATH or --sandbox rw:PATH."
	}
}

// ruleFor returns the rule with the longest path that covers a resolved path.
func (p Policy) ruleFor(path string) (nearest Rule, ok bool) {
	if p.denies(path) {
		return Rule{}, false
	}
	for _, rule := range p.Rules {
		if rule.grantsPath() && within(path, rule.Path) && len(rule.Path) > len(nearest.Path) {
			nearest, ok = rule, true
		}
	}
	return nearest, ok
}

func (p Policy) denies(path string) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Kind == Deny && within(path, rule.Path) })
}

// Reads reports whether a rule grants reading a resolved path.
func (p Policy) Reads(path string) bool {
	_, granted := p.ruleFor(path)
	return granted
}

// Installed returns the paths that are granted as parts of the program.
func (p Policy) Installed() []string { return p.installed }

// Writes reports whether a rule grants writing a resolved path.
func (p Policy) Writes(path string) bool {
	rule, _ := p.ruleFor(path)
	return rule.Kind == ReadWrite
}

func (p Policy) paths(kind Kind) []string {
	var paths []string
	for _, rule := range p.Rules {
		if rule.Kind == kind {
			paths = append(paths, rule.Path)
		}
	}
	return paths
}

func (p Policy) has(kind Kind) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.Kind == kind })
}

// OpenWorld reports whether a call can reach anything but files.
func (p Policy) OpenWorld() bool { return p.Off || p.has(Net) || p.has(Socket) }

// ReadOnly reports whether a call can change nothing outside its private folders.
func (p Policy) ReadOnly() bool { return !p.OpenWorld() && !p.has(ReadWrite) }

// forProbes keeps what p can read and drops the rest.
func (p Policy) forProbes() Policy {
	probe := Policy{Dir: p.Dir, spelled: p.spelled, denials: p.denials, installed: p.installed, writable: p.writable}
	if p.Off {
		probe.Rules = []Rule{{Kind: ReadOnly, Path: "/"}}
	}
	for _, rule := range p.Rules {
		if rule.Kind == ReadWrite {
			rule.Kind = ReadOnly
		}
		if rule.grantsPath() || rule.Kind == Deny {
			probe.Rules = append(probe.Rules, rule)
		}
	}
	return probe
}

// Flags spells the policy as options.
func (p Policy) Flags() string {
	if p.Off {
		return Flags([]Rule{{Kind: Off}})
	}
	return Flags(p.Rules)
}

// String states the grants for a tool's description.
func (p Policy) String() string {
	if p.Off {
		return "Runs without a sandbox."
	}
	var parts []string
	if paths := p.paths(ReadOnly); len(paths) > 0 {
		parts = append(parts, "reads "+listed(paths))
	}
	if paths := p.paths(ReadWrite); len(paths) > 0 {
		parts = append(parts, "reads and writes "+listed(paths))
	} else {
		parts = append(parts, "writes nothing")
	}
	if paths := p.paths(Deny); len(paths) > 0 {
		parts = append(parts, "is denied "+listed(paths))
	}
	var targets []string
	for _, rule := range p.Rules {
		if rule.Kind == Net || rule.Kind == Socket {
			targets = append(targets, rule.String())
		}
	}
	switch {
	case slices.Equal(targets, []string{string(Net)}):
		parts = append(parts, "has outgoing network access")
	case len(targets) > 0:
		parts = append(parts, "connects only under the rules "+listed(targets))
	default:
		parts = append(parts, "no network (needs --sandbox net)")
	}
	if p.Dir != "" {
		parts = append(parts, "runs in "+p.Dir)
	}
	return strings.TrimSpace("Sandboxed: " + strings.Join(parts, "; ") + ". " + p.Notice)
}

// listed stays short, because clients cut a description at about 2 KB.
func listed(items []string) string {
	const most = 12
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
