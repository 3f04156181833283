package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Writable returns the resolved paths that calls can write under some rules and a working directory.
// What is wrong with them is left for New to report.
func Writable(rules []Rule, dir string) []string {
	policy, _ := newPolicy(Config{Rules: rules, Dir: dir})
	return policy.paths(ReadWrite)
}

// checkRuleLinks refuses a grant whose target a call could have chosen. A denial can only take away.
func (p Policy) checkRuleLinks(config Config) error {
	if p.Off {
		return nil
	}
	for _, rule := range config.Rules {
		if rule.Path == "" || rule.Kind == Deny {
			continue
		}
		path, _ := Absolute(rule.Path) // the policy was made from it
		if err := p.CheckLinks(path); err != nil {
			return fmt.Errorf("--sandbox %s: %w", rule, err)
		}
	}
	// Without --cwd, the server's own directory matters only where it implies a grant.
	if config.Dir == "" && slices.ContainsFunc(config.Rules, Rule.grantsPath) {
		return nil
	}
	dir, _ := Absolute(config.Dir)
	if err := p.CheckLinks(dir); err != nil {
		return fmt.Errorf("the working directory %s: %w", dir, err)
	}
	return nil
}

// noteWithheld tells the user which parts of the program only a rule can grant.
func (p *Policy) noteWithheld(paths []string) {
	var rules []Rule
	for _, path := range outermost(paths) {
		if !p.Reads(path) {
			rules = append(rules, Rule{Kind: ReadOnly, Path: path})
		}
	}
	if len(rules) > 0 {
		p.Notice = strings.TrimSpace(p.Notice + " Calls can rewrite the program, so what it names elsewhere is not granted. " +
			"If it needs that, and you know why, add: " + Flags(rules))
	}
}

// CheckLinks returns an error if the way to an absolute path passes a link that a call could have
// made. Such a path must decide neither a grant nor where the server writes.
func (p Policy) CheckLinks(path string) error {
	return CheckLinks(path, p.writable)
}

// CheckLinks is Policy.CheckLinks for calls that can write the given resolved paths.
func CheckLinks(path string, writable []string) error {
	if len(writable) == 0 {
		return nil
	}
	target, passed := trace(path)
	for _, step := range passed {
		if withinAny(filepath.Dir(step), writable) && isLink(step) {
			return fmt.Errorf("%s is a link inside a writable grant, so a call may have made it. "+
				"If %s is what you mean, write that path", step, target)
		}
	}
	return nil
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type() == fs.ModeSymlink
}
