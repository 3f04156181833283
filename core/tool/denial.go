package tool

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// What programs print, in lower case, when the sandbox may be the cause.
var (
	denialPhrases = []string{
		"permission denied", "read-only file system", "operation not permitted", "eacces", "erofs", "eperm",
		"unable to open database", "readonly database", "cannot open", "can't open", "could not open",
	}
	writePhrases = []string{
		"read-only", "readonly", "erofs", "creat", "writ", "touch", "remove", "unlink", "mkdir", "rename", "move", "changing", "output",
	}
	networkPhrases = []string{
		"resolve host", "name resolution", "getaddrinfo", "eai_again", "name or service not known", "no such host",
		"failed to connect", "couldn't connect", "could not connect", "unable to connect", "connect eacces",
		"socket", "dial tcp", "dial udp", "urlopen error", "/dev/tcp/", "network is unreachable",
	}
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
	budget := maxSuspects
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		if mentions(lower, networkPhrases) && !box.Policy.OpenWorld() {
			note(sandbox.Rule{Kind: sandbox.Net}, "the network")
		} else if budget > 0 && mentions(lower, denialPhrases) {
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
	}
	if len(missing) == 0 {
		return ""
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
