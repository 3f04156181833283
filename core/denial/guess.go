package denial

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/advice"
)

// What programs print, in lower case, when the sandbox may be the cause.
var (
	denialPhrases = []string{
		"permission denied", "read-only file system", "operation not permitted", "resource busy",
		"eacces", "erofs", "eperm", "accessdenied", "unable to open database", "readonly database",
	}
	writePhrases = []string{
		"read-only", "readonly", "erofs", "busy", "creat", "writ", "touch", "remove", "unlink", "mkdir",
		"rename", "move", "changing", "output",
	}
	unreachablePhrases = []string{
		"resolve host", "failure in name resolution", "eai_again", "name or service not known", "no such host",
		"failed to connect", "couldn't connect", "could not connect", "cannot connect", "unable to connect",
		"network is unreachable",
	}
	// connectionPhrases count only beside a denial.
	connectionPhrases = []string{"socket", "connect", "dial ", "urlopen", "/dev/tcp/"}
)

// maxSuspects bounds the paths that are looked up for one run.
const maxSuspects = 64

func mentions(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// guess adds what the run's complaints name.
func (f *Findings) guess() {
	knowsConnections := slices.ContainsFunc(f.Denials, func(denial sandbox.Denial) bool {
		return denial.Access == sandbox.Connect
	})
	budget := maxSuspects
	for line := range strings.Lines(f.run.complaints()) {
		lower := strings.ToLower(line)
		isDenial := mentions(lower, denialPhrases)
		isConnection := mentions(lower, unreachablePhrases) || isDenial && mentions(lower, connectionPhrases)
		if use, ok := pathlessUse(lower); ok && budget > 0 {
			budget--
			f.addArgument(use)
		}
		if !isDenial && !isConnection || budget <= 0 {
			continue
		}
		f.unexplained = f.unexplained || isDenial
		paths := suspects(line, f.run.Args, f.run.Box.Path)
		paths = paths[:min(len(paths), budget)]
		budget -= len(paths)
		explained := f.addPaths(paths, lower, isConnection)
		if isConnection && !explained && !knowsConnections {
			f.addConnection(line)
			knowsConnections = true
		}
	}
}

// addPaths adds those of a line's paths that the policy denies, and reports whether there was one.
func (f *Findings) addPaths(paths []string, lowerLine string, isConnection bool) (added bool) {
	for _, path := range paths {
		use := advice.Unknown
		if mentions(strings.ReplaceAll(lowerLine, strings.ToLower(path), ""), writePhrases) {
			use = advice.Replace
		} else if !isLikelyPath(path, f.run.Box.Policy.Dir, f.run.Args) {
			continue
		}
		if isConnection {
			use = advice.Connect
		}
		if denial, ok := f.run.Box.Advisor().DenialOf(path, use); ok {
			f.add(path, denial)
			added = true
		}
	}
	return added
}

// pathlessUse knows the complaints that leave out which path they are about.
func pathlessUse(line string) (use advice.Use, ok bool) {
	if strings.Contains(line, "readonly database") {
		return advice.Replace, true // the journal goes beside it
	}
	return advice.Read, strings.Contains(line, "not a git repository")
}

// addArgument adds the first argument that names an existing path which cannot be used so.
func (f *Findings) addArgument(use advice.Use) (added bool) {
	for _, arg := range f.run.Args[:min(len(f.run.Args), maxSuspects)] {
		if denial, ok := f.run.Box.Advisor().DenialOf(arg, use); ok && exists(arg, f.run.Box.Policy.Dir) {
			f.add(arg, denial)
			return true
		}
	}
	return false
}

func (f *Findings) addConnection(line string) {
	isSocket := f.addArgument(advice.Connect)
	if isSocket {
		return
	}
	target := endpointOf(f.run.Args, line)
	for _, rule := range f.run.Box.Advisor().ForHost(target.host, target.port) {
		denial := sandbox.Denial{Access: sandbox.Connect, Target: cmp.Or(target.host, "the network"), Rule: rule}
		f.Denials = append(f.Denials, denial)
	}
}
