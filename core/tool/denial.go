package tool

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// What programs print, in lower case, when the sandbox may be the cause.
var (
	denialPhrases = []string{
		"permission denied", "read-only file system", "operation not permitted", "eacces", "erofs", "eperm", "accessdenied",
		"unable to open database", "readonly database",
	}
	writePhrases = []string{
		"read-only", "readonly", "erofs", "creat", "writ", "touch", "remove", "unlink", "mkdir", "rename", "move", "changing", "output",
	}
	unreachablePhrases = []string{
		"resolve host", "failure in name resolution", "eai_again", "name or service not known", "no such host",
		"failed to connect", "couldn't connect", "could not connect", "unable to connect", "network is unreachable",
	}
	// connectionPhrases count only beside a denial.
	connectionPhrases = []string{"socket", "connect", "dial ", "urlopen", "/dev/tcp/"}
)

// maxSuspects bounds the paths looked up for one hint.
const maxSuspects = 64

func mentions(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// denialHint reads a failed run's output for what the sandbox denied. A path counts only if the
// policy really denies it.
func denialHint(box *sandbox.Sandbox, args []string, output string) string {
	if box.Policy.Off {
		return ""
	}
	var missing []sandbox.Rule
	var denied []string
	note := func(rule sandbox.Rule, what string) {
		if !slices.Contains(missing, rule) && len(missing) < 8 {
			missing, denied = append(missing, rule), append(denied, what)
		}
	}
	budget, sawDenial := maxSuspects, false
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		isDenial := mentions(lower, denialPhrases)
		sawDenial = sawDenial || isDenial
		found := len(missing)
		if isDenial && budget > 0 {
			for _, path := range suspects(line, args, box.Path) {
				if budget--; budget < 0 {
					break
				}
				write := mentions(strings.ReplaceAll(lower, strings.ToLower(path), ""), writePhrases)
				if rule, ok := box.Missing(sandbox.Access{Path: path, Write: write}); ok {
					note(rule, path)
				}
			}
		}
		if (mentions(lower, unreachablePhrases) || isDenial && mentions(lower, connectionPhrases)) && len(missing) == found && !box.Policy.OpenWorld() {
			note(sandbox.Rule{Kind: sandbox.Net}, "the network")
		}
	}
	if len(missing) == 0 {
		if !sawDenial {
			return ""
		}
		hint := "The sandbox may be the cause: it allows only its grants, and temporary files only in $TMPDIR."
		if os.Geteuid() == 0 {
			hint += " Root has no capabilities in it, so it cannot change owners or override file modes."
		}
		return hint
	}
	return "The sandbox denies access to " + strings.Join(denied, ", ") +
		". To allow it, the user can restart the server with: " + sandbox.Flags(box.Policy.With(missing...))
}

// suspects returns the paths that a line of an error may be about: arguments that it repeats,
// else what it quotes, else its words that look like paths.
func suspects(line string, args []string, program string) []string {
	const edges = " \t\r\n:,;.()[]<>'\"`‘’“”"
	var paths []string
	add := func(path string) {
		if path != "" && path != program && len(path) < 4096 && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	for _, arg := range args[:min(len(args), maxSuspects)] {
		if before, after, ok := strings.Cut(line, arg); ok && !strings.HasPrefix(arg, "-") &&
			(before == "" || strings.TrimRight(before, edges) != before) && strings.TrimLeft(after, strings.Replace(edges, ".", "", 1)) != after {
			add(arg)
		}
	}
	quoted := strings.FieldsFunc(" "+line, func(r rune) bool { return strings.ContainsRune("'\"`‘’“”", r) })
	for i := 1; len(paths) == 0 && i < len(quoted)-1; i += 2 {
		if !strings.Contains(quoted[i], " ") || filepath.IsAbs(quoted[i]) {
			add(quoted[i])
		}
	}
	if len(paths) > 0 {
		return paths
	}
	fields := strings.Split(line, ": ")
	for i, field := range fields {
		words := strings.Fields(field)
		for _, word := range words {
			if strings.Contains(word, "/") && !strings.Contains(word, "://") {
				add(strings.TrimRight(strings.TrimLeft(word, "([<'\""), edges))
			}
		}
		// In "tool: cannot create NAME: reason" the name is the last word before the reason.
		if len(paths) == 0 && i > 0 && i == len(fields)-2 && len(words) > 0 {
			add(words[len(words)-1])
		}
	}
	return paths
}
