package tool

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// What programs print, in lower case, when the sandbox may be the cause.
var (
	denialPhrases = []string{
		"permission denied", "read-only file system", "operation not permitted", "resource busy",
		"eacces", "erofs", "eperm", "accessdenied", "unable to open database", "readonly database",
	}
	writePhrases = []string{
		"read-only", "readonly", "erofs", "busy", "creat", "writ", "touch", "remove", "unlink", "mkdir", "rename", "move", "changing", "output",
	}
	unreachablePhrases = []string{
		"resolve host", "failure in name resolution", "eai_again", "name or service not known", "no such host",
		"failed to connect", "couldn't connect", "could not connect", "cannot connect", "unable to connect", "network is unreachable",
	}
	// connectionPhrases count only beside a denial.
	connectionPhrases = []string{"socket", "connect", "dial ", "urlopen", "/dev/tcp/"}
)

const (
	// maxSuspects bounds the paths looked up for one hint, and maxHinted the rules that it names.
	maxSuspects = 64
	maxHinted   = 8
)

func mentions(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// denials is what a run lacked.
type denials struct {
	// Rules would allow it; a deny rule among them is what stands in the way.
	Rules []sandbox.Rule
	// names holds what was denied, as the program or its caller named it.
	names []string
	// unexplained is set where the program reported a denial that no rule accounts for.
	unexplained bool
}

func (d *denials) add(name string, rules ...sandbox.Rule) {
	for _, rule := range rules {
		if !slices.Contains(d.Rules, rule) {
			if d.Rules = append(d.Rules, rule); !slices.Contains(d.names, name) {
				d.names = append(d.names, name)
			}
		}
	}
}

// seenDenials starts from what the server itself refused.
func seenDenials(rules []sandbox.Rule) (d denials) {
	for _, rule := range rules {
		_, name, _ := strings.Cut(rule.String(), ":")
		if rule.Kind == sandbox.Net && rule.Host == "" {
			name = "port " + name
		}
		d.add(name, rule)
	}
	return d
}

// read adds what a failed run's output complains of. A path counts only if the policy really denies it.
func (d *denials) read(confined *box.Box, args []string, output string) {
	knowsConnections := slices.ContainsFunc(d.Rules, func(rule sandbox.Rule) bool { return rule.Kind == sandbox.Net || rule.Kind == sandbox.Socket })
	budget := maxSuspects
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		isDenial := mentions(lower, denialPhrases)
		isConnection := mentions(lower, unreachablePhrases) || isDenial && mentions(lower, connectionPhrases)
		if use, ok := pathlessUse(lower); ok && budget > 0 {
			budget--
			d.addArgument(confined, args, use)
		}
		if !isDenial && !isConnection || budget <= 0 {
			continue
		}
		d.unexplained = d.unexplained || isDenial
		explained := false
		for _, path := range suspects(line, args, confined.Path) {
			if budget--; budget < 0 {
				break
			}
			use := advice.Unknown
			if mentions(strings.ReplaceAll(lower, strings.ToLower(path), ""), writePhrases) {
				use = advice.Replace
			} else if !isLikelyPath(path, confined.Policy.Dir, args) {
				continue
			}
			if isConnection {
				use = advice.Connect
			}
			if rule, ok := confined.Advisor().ForPath(path, use); ok {
				d.add(path, rule)
				explained = true
			}
		}
		if isConnection && !explained && !knowsConnections {
			d.addConnection(confined, args, line)
			knowsConnections = true
		}
	}
}

// pathlessUse knows the complaints that leave out which path they are about.
func pathlessUse(line string) (use advice.Use, ok bool) {
	if strings.Contains(line, "readonly database") {
		return advice.Replace, true // the journal goes beside it
	}
	return advice.Read, strings.Contains(line, "not a git repository")
}

// addArgument adds the first argument that names an existing path which cannot be used so.
func (d *denials) addArgument(confined *box.Box, args []string, use advice.Use) bool {
	for _, arg := range args[:min(len(args), maxSuspects)] {
		if rule, ok := confined.Advisor().ForPath(arg, use); ok && exists(arg, confined.Policy.Dir) {
			d.add(arg, rule)
			return true
		}
	}
	return false
}

func (d *denials) addConnection(confined *box.Box, args []string, line string) {
	if d.addArgument(confined, args, advice.Connect) {
		return
	}
	host, port := endpoint(args, line)
	d.add(cmp.Or(host, "the network"), confined.Advisor().ForHost(host, port)...)
}

// hint says what was denied, and gives the whole set of rules that would allow it.
func (d *denials) hint(policy sandbox.Policy) string {
	if len(d.Rules) == 0 {
		if !d.unexplained {
			return ""
		}
		hint := "The sandbox may be the cause: it allows only its grants, and temporary files only in $TMPDIR. " +
			"`cli2mcp call --explain` shows what a call lacks."
		if os.Geteuid() == 0 {
			hint += " Root has no capabilities in it, so it cannot change owners or override file modes."
		}
		return hint
	}
	var grants, denies []sandbox.Rule
	for _, rule := range d.Rules[:min(len(d.Rules), maxHinted)] {
		if rule.Kind == sandbox.Deny {
			denies = append(denies, rule)
		} else {
			grants = append(grants, rule)
		}
	}
	names := strings.Join(d.names[:min(len(d.names), maxHinted)], ", ")
	if strings.HasSuffix(names, ".") { // or .. would run into the full stop
		names += "/"
	}
	hint := "The sandbox denies access to " + names + "."
	if len(denies) > 0 {
		hint += " The user asked for that, with " + sandbox.Flags(denies) + "."
	}
	if len(grants) > 0 {
		hint += " To allow it, the user can restart the server with: " + sandbox.Flags(policy.With(grants...))
	}
	return hint
}
