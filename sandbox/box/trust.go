package box

import (
	"fmt"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Writable returns the resolved paths that calls can write under some rules, a profile and a working
// directory. What is wrong with them is left for New to report.
func Writable(rules []sandbox.Rule, profile Profile, dir string) []string {
	policy, _ := resolve(Config{Rules: rules, Profile: profile, Dir: dir})
	return policy.Untrusted
}

// CheckLinks returns an error if any call of this server could have redirected an absolute path.
func (b *Box) CheckLinks(path string) error { return paths.CheckLinks(path, b.Policy.Untrusted) }

// checkLinks refuses a grant whose target a call could have chosen. A denial can only take away.
func checkLinks(policy sandbox.Policy, config Config) error {
	if policy.Off {
		return nil
	}
	for _, rule := range slices.Concat(config.Rules, config.Profile.Rules) {
		if rule.Path == "" || rule.Kind == sandbox.Deny {
			continue
		}
		path, _ := paths.Absolute(rule.Path) // the policy was made from it
		if err := checkResolved(policy, path); err != nil {
			return fmt.Errorf("--sandbox %s: %w", rule, err)
		}
	}
	// Without --cwd, the server's own directory matters only where it implies a grant.
	if config.Dir == "" && slices.ContainsFunc(config.Rules, sandbox.Rule.GrantsPath) {
		return nil
	}
	dir, _ := paths.Absolute(config.Dir)
	if err := checkResolved(policy, dir); err != nil {
		return fmt.Errorf("the working directory %s: %w", dir, err)
	}
	return nil
}

// checkResolved also refuses a path that led elsewhere a moment ago, when the policy was made from it.
func checkResolved(policy sandbox.Policy, spelled string) error {
	target, err := paths.ResolveChecked(spelled, policy.Untrusted)
	for pair := range slices.Chunk(policy.Spelled, 2) {
		if err == nil && pair[0] == spelled && pair[1] != target {
			err = fmt.Errorf("%s changed while the server started", spelled)
		}
	}
	return err
}

// describeWithheld tells the user which parts of the program only a rule can grant, if any.
func describeWithheld(policy sandbox.Policy, withheld []string) string {
	var rules []sandbox.Rule
	for _, path := range paths.Outermost(withheld) {
		if !policy.Reads(path) {
			rules = append(rules, sandbox.Rule{Kind: sandbox.ReadOnly, Path: path})
		}
	}
	if len(rules) == 0 {
		return ""
	}
	return "The program lies in a granted folder, where a call may have rewritten it, " +
		"so what it names elsewhere is not granted. " +
		"If it needs that, and you know why, add: " + sandbox.Flags(rules)
}

// projects returns the folders whose contents must not widen a grant: what this server's calls can
// write, and what they are given to read, which another server's may write.
func projects(policy sandbox.Policy) []string {
	return slices.Concat(policy.Untrusted, slices.DeleteFunc(policy.Paths(sandbox.ReadOnly), paths.HoldsHome))
}
