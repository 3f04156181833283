package box

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
	r.Untrusted = slices.Concat(r.Paths(sandbox.ReadWrite), r.Ungated(), config.Writable)
	return r.Policy, err
}

func (r *resolver) read(config Config) error {
	if len(config.Rules) > maxRules {
		return fmt.Errorf("%d sandbox rules are more than the limit of %d: grant a common parent instead",
			len(config.Rules), maxRules)
	}
	isOff := func(rule sandbox.Rule) bool { return rule.Kind == sandbox.Off }
	others := slices.DeleteFunc(slices.Clone(config.Rules), isOff)
	r.Off = len(others) < len(config.Rules)
	if r.Off && len(others) > 0 {
		return fmt.Errorf("--sandbox off would leave %s unenforced: give one or the other", sandbox.Flags(others))
	}
	r.Credentials = config.Credentials
	if r.Off && len(r.Credentials) > 0 {
		return fmt.Errorf("--sandbox off would leave --secret %s unenforced: give one or the other", r.Credentials[0])
	}
	// A relative denial starts at the calls' directory, which the other rules may decide.
	for _, rule := range others {
		if isRelativeDenial(rule) {
			continue
		}
		if err := r.add(rule); err != nil {
			return fmt.Errorf("--sandbox %s: %w", rule, err)
		}
	}
	if config.Dir == "" {
		r.chooseDir(r.HasNetwork() || slices.ContainsFunc(config.Profile.Rules, sandbox.Rule.GrantsNetwork))
	} else if err := r.useDir(config.Dir); err != nil {
		return fmt.Errorf("--cwd %s: %w", config.Dir, err)
	}
	for _, rule := range others {
		if err := r.addRelativeDenial(rule); err != nil {
			return fmt.Errorf("--sandbox %s: %w", rule, err)
		}
	}
	own := len(r.Rules)
	for _, rule := range config.Profile.Rules {
		if err := r.addFromProfile(rule); err != nil {
			return fmt.Errorf("the profile's rule %s: %w", rule, err)
		}
	}
	r.FromProfile = slices.Clone(r.Rules[own:])
	for _, dir := range config.Scratch {
		if !r.Off {
			r.Scratch = append(r.Scratch, paths.Resolve(dir))
		}
	}
	r.findStores()
	return r.check()
}

// check refuses rules that cannot hold together.
func (r *resolver) check() error {
	if r.Dir != "" && r.Denies(r.Dir) {
		return fmt.Errorf("the working directory %s lies inside a denied path", r.Dir)
	}
	for _, rule := range r.Rules {
		if rule.Kind == sandbox.Deny || rule.Path == "" {
			continue
		}
		if r.Denies(rule.Path) {
			return fmt.Errorf("--sandbox %s lies inside a denied path; deny the things beside it instead", rule)
		}
		// A path inside a rw: grant may be named before it exists, to let calls make a protected file.
		namesAbsent := rule.GrantsPath() && rule.Kind != sandbox.Raw && r.Gates(filepath.Dir(rule.Path))
		if _, err := os.Stat(rule.Path); err != nil && !namesAbsent {
			return fmt.Errorf("--sandbox %s: %w; create it or correct the rule", rule, paths.Cause(err))
		}
	}
	return nil
}

// findStores notes the credential stores, and where their links lead, if the home is granted.
func (r *resolver) findStores() {
	for _, home := range slices.Compact(slices.Sorted(slices.Values(paths.Homes()))) {
		for i := 0; i < len(sandbox.CredentialStores) && r.Reads(home); i++ {
			store := filepath.Join(home, sandbox.CredentialStores[i])
			r.Stores = append(r.Stores, slices.Compact([]string{store, paths.Resolve(store)})...)
		}
	}
}

func (r *resolver) add(rule sandbox.Rule) error {
	if rule.Kind == sandbox.Deny {
		return r.deny(rule.Path)
	}
	if rule.Path != "" {
		spelled, err := paths.Absolute(rule.Path)
		if err != nil {
			return err
		}
		rule.Path = paths.Resolve(spelled)
		r.Spelled = append(r.Spelled, spelled, rule.Path)
		if info, err := os.Stat(spelled); err == nil && rule.Kind == sandbox.Socket && info.Mode().Type() != fs.ModeSocket {
			return errors.New("not a socket")
		}
	}
	return r.addResolved(rule)
}

// addFromProfile passes over a path that the user's rules speak of, and one that is not on this machine.
func (r *resolver) addFromProfile(rule sandbox.Rule) error {
	if r.Off {
		return nil
	}
	if rule.Path != "" {
		spelled, err := paths.Absolute(rule.Path)
		if err != nil {
			return err
		}
		path := paths.Resolve(spelled)
		named := slices.ContainsFunc(r.Rules, func(own sandbox.Rule) bool { return own.Path == path })
		if named || rule.Kind != sandbox.Deny && (r.Denies(path) || r.Writes(path) || !paths.Exists(path)) {
			return nil
		}
	}
	return r.add(rule)
}

func (r *resolver) addResolved(rule sandbox.Rule) error {
	for _, earlier := range r.Rules {
		if earlier == rule {
			return nil
		}
		bothOfFiles := rule.Path != "" && earlier.Kind != sandbox.Socket && rule.Kind != sandbox.Socket
		if bothOfFiles && earlier.Path == rule.Path {
			return fmt.Errorf("contradicts --sandbox %s; keep one of them", earlier)
		}
	}
	r.Rules = append(r.Rules, rule)
	return nil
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
	case r.Off || r.Reads(r.Dir) || r.Denies(r.Dir):
		return nil
	case paths.HoldsHome(r.Dir):
		r.Notice = fmt.Sprintf("The working directory %s is not granted, because it holds the home directory. "+
			"To allow files, start the server with --sandbox ro:PATH or --sandbox rw:PATH.", r.Dir)
		return nil
	}
	return r.add(sandbox.Rule{Kind: sandbox.ReadWrite, Path: dir})
}

// chooseDir grants the server's directory only to calls that cannot send it anywhere.
func (r *resolver) chooseDir(hasNetwork bool) {
	if r.Off {
		return
	}
	grantsPaths := slices.ContainsFunc(r.Rules, sandbox.Rule.GrantsPath)
	if spelled, err := os.Getwd(); err == nil {
		inherited := paths.Resolve(spelled)
		if !grantsPaths && !hasNetwork && !paths.HoldsHome(inherited) && !r.Denies(inherited) {
			r.Rules = append(r.Rules, sandbox.Rule{Kind: sandbox.ReadOnly, Path: inherited})
			r.Spelled = append(r.Spelled, spelled, inherited)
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
