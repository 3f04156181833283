// Package advice finds the narrowest rule that would allow an access. It answers only where the
// sandbox is really what stands in the way, so a caller may pass on what it says as fact.
package advice

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
)

// Use is a kind of access to a path.
type Use int

// The uses.
const (
	Look Use = iota // needs no grant
	Read
	Write
	WriteOrCreate
	Create
	Remove
	Replace // removes what is there, if anything, and creates
	Connect
	Unknown // reads what exists, and creates what does not
)

// Advisor knows one sandbox.
type Advisor struct {
	Policy sandbox.Policy
	Traits sandbox.Traits
	// Hidden is as in sandbox.Shields.
	Hidden []string
}

// callsOwn are the paths that mean something else in each process.
var callsOwn = []string{"/proc", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"}

// locate returns where a path that a call names really is, unless it is the call's own.
func (a Advisor) locate(named string) (path string, ok bool) {
	path = paths.From(a.Policy.Dir, named)
	if !filepath.IsAbs(path) || paths.WithinAny(path, callsOwn) {
		return "", false
	}
	path = paths.Resolve(path)
	private := slices.ContainsFunc(a.Traits.PrivatePrefixes, func(prefix string) bool {
		return strings.HasPrefix(path+"/", prefix)
	})
	return path, !private && !slices.Contains(installed.WritableDevices, path)
}

// DenialOf says what stands in the way of a use of a path, as a call named it, if the sandbox does.
func (a Advisor) DenialOf(named string, use Use) (sandbox.Denial, bool) {
	rule, ok := a.ruleFor(named, use)
	if !ok {
		return sandbox.Denial{}, false
	}
	denial := sandbox.Denial{Access: sandbox.Write, Rule: rule}
	if rule.Kind == sandbox.ReadWrite && paths.HoldsHome(rule.Path) {
		denial.Rule = sandbox.Rule{} // the whole home is never advised
	}
	denial.Target, _ = a.locate(named)
	switch {
	case rule.Kind == sandbox.Socket:
		denial.Access = sandbox.Connect
	case rule.Kind == sandbox.ReadOnly, rule.Kind == sandbox.Deny && (use == Read || use == Unknown):
		denial.Access = sandbox.Read
	}
	switch {
	case a.isHidden(denial.Target):
		denial.Rule = sandbox.Rule{}
		denial.Reason = sandbox.ServersOwn
	case rule.Kind == sandbox.Deny:
		denial.Reason = sandbox.DeniedByRule
	case a.Policy.IsSecret(denial.Target, false):
		denial.Reason = sandbox.Secret
	}
	return denial, true
}

func (a Advisor) isHidden(path string) bool {
	return slices.ContainsFunc(a.Hidden, func(hidden string) bool { return paths.Within(path, paths.Resolve(hidden)) })
}

// ruleFor returns the least rule that would allow a use of a path, as a call named it. For a path
// that a rule denies, it returns that rule.
func (a Advisor) ruleFor(named string, use Use) (sandbox.Rule, bool) {
	path, ok := a.locate(named)
	if !ok || a.Policy.Off || use == Look {
		return sandbox.Rule{}, false
	}
	if rule, denied := a.Policy.DenialOf(path); denied {
		return rule, true
	}
	info, err := os.Stat(path)
	if err != nil {
		return a.forAbsent(path, use)
	}
	switch use {
	case Connect:
		rule := sandbox.Rule{Kind: sandbox.Socket, Path: path}
		return rule, info.Mode().Type() == fs.ModeSocket && !slices.Contains(a.Policy.Rules, rule)
	case Read, Unknown:
		denied := !a.reads(named, path) || a.Policy.IsSecret(path, info.IsDir()) || a.isHidden(path)
		return sandbox.Rule{Kind: sandbox.ReadOnly, Path: path}, denied && userMay(path, mayRead)
	case Create:
		return sandbox.Rule{}, false // it would fail anyway
	}
	// Removing or replacing a name takes its folder. A file in the home can at least be written in place.
	folder := filepath.Dir(path)
	mayOverwrite := paths.HoldsHome(folder) && !a.Policy.Writes(path)
	if use == Remove || use == Replace && !info.IsDir() && !mayOverwrite {
		return a.forWriting(folder)
	}
	return a.forWriting(path)
}

func (a Advisor) forAbsent(path string, use Use) (sandbox.Rule, bool) {
	creates := use == Create || use == WriteOrCreate || use == Replace || use == Unknown
	if !creates || !paths.Exists(filepath.Dir(path)) {
		return sandbox.Rule{}, false // it would fail anyway
	}
	rule, lacking := a.forWriting(filepath.Dir(path))
	// A program's own folder among the user's others can be made beforehand, and granted alone.
	if use == Create && isSharedByPrograms(rule.Path) {
		rule.Path = path
	}
	return rule, lacking
}

func (a Advisor) forWriting(needed string) (sandbox.Rule, bool) {
	granted := a.Policy.Writes(needed) || paths.WithinAny(needed, a.Policy.Scratch)
	return sandbox.Rule{Kind: sandbox.ReadWrite, Path: needed}, !granted && userMay(needed, mayWrite)
}

func (a Advisor) reads(named, path string) bool {
	return a.Policy.Reads(path) || paths.WithinAny(path, a.Policy.Scratch) ||
		paths.WithinAny(path, installed.AlwaysGranted(a.Policy)) || paths.WithinAny(named, installed.SystemFiles())
}
