package box

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// maxRules bounds the work that each call's sandbox takes to build.
const maxRules = 1024

// resolver builds a policy from the rules as they were written.
type resolver struct {
	sandbox.Policy
}

// resolve makes the rules' paths real, and settles where calls run. With an error, it returns as
// much as it had resolved.
func resolve(config Config) (sandbox.Policy, error) {
	var r resolver
	err := r.read(config)
	r.Untrusted = slices.Concat(r.Paths(sandbox.ReadWrite), config.Writable)
	return r.Policy, err
}

func (r *resolver) read(config Config) error {
	if len(config.Rules) > maxRules {
		return fmt.Errorf("%d sandbox rules are more than the limit of %d: grant a common parent instead",
			len(config.Rules), maxRules)
	}
	for _, rule := range config.Rules {
		if err := r.add(rule); err != nil {
			return fmt.Errorf("--sandbox %s: %w", rule, err)
		}
	}
	if r.Off && len(r.Rules) > 0 {
		return fmt.Errorf("--sandbox off would leave %s unenforced: give one or the other", sandbox.Flags(r.Rules))
	}
	if config.Dir == "" {
		r.chooseDir()
	} else if err := r.useDir(config.Dir); err != nil {
		return fmt.Errorf("--cwd %s: %w", config.Dir, err)
	}
	for _, rule := range r.Rules {
		if rule.Kind != sandbox.Deny && r.Denies(rule.Path) {
			return fmt.Errorf("--sandbox %s lies inside a denied path; deny the things beside it instead", rule)
		}
	}
	return nil
}

func (r *resolver) add(rule sandbox.Rule) error {
	if rule.Kind == sandbox.Off {
		r.Off = true
		return nil
	}
	if rule.Path != "" {
		var err error
		rule.Path, err = r.locate(rule)
		if err != nil {
			return err
		}
	}
	for _, earlier := range r.Rules {
		if earlier == rule {
			return nil
		}
		if rule.Path != "" && earlier.Path == rule.Path && earlier.Kind != sandbox.Socket && rule.Kind != sandbox.Socket {
			return fmt.Errorf("contradicts --sandbox %s; keep one of them", earlier)
		}
	}
	r.Rules = append(r.Rules, rule)
	return nil
}

// locate returns the real path of a rule, and notes how it was spelled.
func (r *resolver) locate(rule sandbox.Rule) (string, error) {
	spelled, err := paths.Absolute(rule.Path)
	if err != nil {
		return "", err
	}
	target := paths.Resolve(spelled)
	if rule.Kind == sandbox.Deny {
		r.SpelledDenials = append(r.SpelledDenials, spelled)
		return target, nil
	}
	info, err := os.Stat(spelled)
	if err != nil {
		return "", fmt.Errorf("%w; create it or correct the rule", paths.Cause(err))
	}
	if rule.Kind == sandbox.Socket && info.Mode().Type() != fs.ModeSocket {
		return "", errors.New("not a socket")
	}
	r.Spelled = append(r.Spelled, spelled, target)
	return target, nil
}

func (r *resolver) useDir(dir string) error {
	dir, err := paths.Absolute(dir)
	if err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return paths.Cause(err)
	}
	if !info.IsDir() {
		return errors.New("not a directory")
	}
	r.Dir = paths.Resolve(dir)
	switch {
	case r.Denies(r.Dir):
		return errors.New("it lies inside a denied path")
	case r.Off || r.Reads(r.Dir):
		return nil
	case paths.HoldsHome(r.Dir):
		r.Notice = fmt.Sprintf("The working directory %s is not granted, because it holds the home directory. "+
			"To allow files, start the server with --sandbox ro:PATH or --sandbox rw:PATH.", r.Dir)
		return nil
	}
	return r.add(sandbox.Rule{Kind: sandbox.ReadWrite, Path: dir})
}

func (r *resolver) chooseDir() {
	if r.Off {
		return
	}
	grantsPaths := slices.ContainsFunc(r.Rules, sandbox.Rule.GrantsPath)
	if inherited, err := os.Getwd(); err == nil {
		inherited = paths.Resolve(inherited)
		if !grantsPaths && !paths.HoldsHome(inherited) && !r.Denies(inherited) {
			r.Rules = append(r.Rules, sandbox.Rule{Kind: sandbox.ReadOnly, Path: inherited})
			r.Spelled = append(r.Spelled, inherited)
		}
		if r.Reads(inherited) {
			r.Dir = inherited
			return
		}
	}
	for _, rule := range r.Rules {
		if rule.GrantsPath() && paths.IsDir(rule.Path) {
			r.Dir = rule.Path
			return
		}
	}
	if !grantsPaths {
		r.Notice = "No files are granted. To allow some, start the server with --sandbox ro:PATH or --sandbox rw:PATH."
	}
}
