package sandbox

import (
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Access is something that a call tried to do with a path.
type Access struct {
	Path string
	Use  Use
}

// Use is a kind of access.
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

// locate returns where a path that a call names really is, unless it is the call's own.
func (s *Sandbox) locate(path string) (resolved string, ok bool) {
	path = PathFrom(s.Policy.Dir, path)
	if !filepath.IsAbs(path) || withinAny(path, []string{"/proc", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"}) {
		return "", false
	}
	path = resolve(path)
	private := s.plan.privateShm && within(path, "/dev/shm") || strings.HasPrefix(path, filepath.Join(s.layout.parent, privatePrefix))
	return path, !private
}

// Missing returns the least rule that would allow an access, if the sandbox is what denies it.
// For a path that a rule denies, it returns that rule.
func (s *Sandbox) Missing(access Access) (Rule, bool) {
	path, ok := s.locate(access.Path)
	if !ok || s.Policy.Off || access.Use == Look || slices.Contains(writableDevices, path) {
		return Rule{}, false
	}
	for _, rule := range s.Policy.Rules {
		if rule.Kind == Deny && within(path, rule.Path) {
			return rule, true
		}
	}
	info, err := os.Stat(path)
	use, present := access.Use, err == nil
	switch {
	case use == Connect:
		rule := Rule{Kind: Socket, Path: path}
		return rule, present && info.Mode().Type() == fs.ModeSocket && !slices.Contains(s.Policy.Rules, rule)
	case present && use == Unknown:
		use = Read
	case present && (use == WriteOrCreate || use == Replace && info.IsDir()):
		use = Write
	}
	if present && use == Create || !present && (use == Read || use == Write || use == Remove || !exists(filepath.Dir(path))) {
		return Rule{}, false // it would fail anyway
	}
	if use == Read {
		granted := s.Policy.Reads(path) || withinAny(path, s.baseGrants()) || s.Policy.has(Net) && withinAny(path, systemNetworkFiles()) ||
			slices.ContainsFunc(systemFiles(), func(file string) bool { return within(access.Path, file) })
		return Rule{Kind: ReadOnly, Path: path}, !granted
	}
	if hook, ok := s.hooks.covering(path); ok {
		return Rule{Kind: ReadWrite, Path: hook}, true
	}
	// Making or removing a name takes its folder, but the home is never suggested.
	if use != Write && (!present || !holdsHome(filepath.Dir(path))) {
		path = filepath.Dir(path)
	}
	return Rule{Kind: ReadWrite, Path: path}, !s.Policy.Writes(path) && !holdsHome(path)
}

// MissingForHost returns the narrowest rules that this machine can enforce and that would allow a
// connection. An unknown host is "", and an unknown port 0.
func (s *Sandbox) MissingForHost(host string, port uint16) []Rule {
	rule, named := hostRule(host, port)
	switch {
	case s.Policy.Off || s.Policy.allowsHost(Rule{Kind: Net, Host: rule.Host, Port: port}) && rule.Host != "localhost":
		return nil
	case named && s.plan.brokersSockets && rule.Host == "localhost":
		loopback := addressRule(netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port))
		return slices.DeleteFunc([]Rule{rule, loopback}, s.Policy.allowsHost)
	case named && s.plan.brokersSockets:
		return []Rule{rule}
	case s.plan.ABI >= abiTCP || s.plan.brokersSockets:
		return []Rule{{Kind: Net, Port: port}}
	}
	return []Rule{{Kind: Net}}
}

// covers reports whether a rule allows all that another does.
func (r Rule) covers(other Rule) bool {
	return r == other || r.coversHost(other) ||
		r.grantsPath() && other.grantsPath() && within(other.Path, r.Path) && (r.Kind == ReadWrite || other.Kind == ReadOnly)
}

// With returns the whole set of rules that keeps what p grants and adds more. The implied rule
// for the working directory is among them, since writing any path rule would take it away.
func (p Policy) With(added ...Rule) []Rule {
	rules := slices.Clone(p.Rules)
	for _, rule := range added {
		// A read-only rule inside a writable one is there to take something away.
		rules = slices.DeleteFunc(rules, func(old Rule) bool {
			carvedOut := old.Kind == ReadOnly && old.Path != rule.Path && p.Writes(filepath.Dir(old.Path))
			return rule.covers(old) && !carvedOut
		})
		// A writable rule inside another undoes such a rule, or names a hook file.
		if rule.Kind == ReadWrite && withinAny(rule.Path, p.paths(ReadWrite)) ||
			!slices.ContainsFunc(rules, func(old Rule) bool { return old.covers(rule) }) {
			rules = append(rules, rule)
		}
	}
	return rules
}
