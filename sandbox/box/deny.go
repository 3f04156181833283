package box

import (
	"path/filepath"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

func isRelativeDenial(rule sandbox.Rule) bool {
	return rule.Kind == sandbox.Deny && !filepath.IsAbs(rule.Path) && !paths.StartsAtHome(rule.Path)
}

// addRelativeDenial starts a rule at the calls' directory. The other rules start where they were
// written, so if it leads into a grant from there too, both are denied.
func (r *resolver) addRelativeDenial(rule sandbox.Rule) error {
	if !isRelativeDenial(rule) {
		return nil
	}
	asWritten, err := paths.Absolute(filepath.Join(rule.From, rule.Path))
	if err != nil {
		return err
	}
	asCallsSee := filepath.Join(r.Dir, rule.Path)
	if r.Dir == "" || asWritten == asCallsSee {
		return r.deny(asWritten)
	}
	if r.Reads(paths.Resolve(asWritten)) {
		// As in `ro:data deny:data/key`, where calls run in data.
		first, _, nested := strings.Cut(filepath.ToSlash(filepath.Clean(rule.Path)), "/")
		meantAsWritten := nested && !sandbox.IsGlob(first) && !paths.Exists(filepath.Join(r.Dir, first))
		if err := r.deny(asWritten); err != nil || meantAsWritten {
			return err
		}
	}
	return r.deny(asCallsSee)
}

// deny adds a path or a pattern. Brackets in a folder that exists, above the last part, make no pattern.
func (r *resolver) deny(written string) error {
	spelled, err := paths.Absolute(written)
	if err != nil {
		return err
	}
	denied := sandbox.DeniedPath{Rule: sandbox.Rule{Kind: sandbox.Deny, Path: paths.Resolve(spelled)}, Spelled: spelled}
	existing := filepath.Dir(spelled)
	for !paths.Exists(existing) && !paths.IsRoot(existing) {
		existing = filepath.Dir(existing)
	}
	if sandbox.IsGlob(spelled[len(existing):]) || strings.ContainsAny(spelled, "*?") {
		denied.Glob, err = sandbox.ParseGlob(denied.Rule.Path)
		if err != nil {
			return err
		}
	}
	r.Denials = append(r.Denials, denied)
	return r.addResolved(denied.Rule)
}
