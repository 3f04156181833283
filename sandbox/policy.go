package sandbox

import (
	"errors"
	"fmt"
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
	// installed holds the program, its interpreter and their libraries.
	installed []string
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
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("%w; create it or correct the rule", cause(err))
		}
		rule.Path = resolve(path)
		p.spelled = append(p.spelled, path, rule.Path)
	}
	for _, earlier := range p.Rules {
		if earlier == rule {
			return nil
		}
		if rule.Path != "" && earlier.Path == rule.Path {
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
	switch _, covered := p.ruleFor(p.Dir); {
	case p.Off || covered:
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
		if !slices.ContainsFunc(p.Rules, Rule.grantsPath) && !holdsHome(inherited) {
			p.Rules = append(p.Rules, Rule{Kind: ReadOnly, Path: inherited})
			p.spelled = append(p.spelled, inherited)
		}
		if rule, _ := p.ruleFor(inherited); rule.grantsPath() {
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
	for _, rule := range p.Rules {
		if rule.grantsPath() && within(path, rule.Path) && len(rule.Path) > len(nearest.Path) {
			nearest, ok = rule, true
		}
	}
	return nearest, ok
}

func (p Policy) writable(path string) bool {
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
func (p Policy) OpenWorld() bool { return p.Off || p.has(Net) }

// ReadOnly reports whether a call can change nothing outside its private folders.
func (p Policy) ReadOnly() bool { return !p.OpenWorld() && !p.has(ReadWrite) }

// forProbes keeps what p can read and drops the rest.
func (p Policy) forProbes() Policy {
	probe := Policy{Dir: p.Dir, spelled: p.spelled, installed: p.installed}
	if p.Off {
		probe.Rules = []Rule{{Kind: ReadOnly, Path: "/"}}
	}
	for _, rule := range p.Rules {
		if rule.Kind == ReadWrite {
			rule.Kind = ReadOnly
		}
		if rule.grantsPath() {
			probe.Rules = append(probe.Rules, rule)
		}
	}
	return probe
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
	if p.has(Net) {
		parts = append(parts, "has outgoing network access")
	} else {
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
