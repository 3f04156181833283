package denial

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/paths"
)

const (
	quotes = "'\"`‘’“”"
	// pathEnds may follow a path in a sentence, and edges may stand on either side of one.
	pathEnds = " \t\r\n:,;()[]<>" + quotes
	edges    = pathEnds + "."
	maxPath  = 4096
)

// sourcePosition ends the name of the file that an error arose in, which is not what the error is about.
var sourcePosition = text.Pattern(`:\d+(:\d+)?$`)

// isLikelyPath tells a name from any other word of an error, such as 'EACCES', which would pass
// for a new file in the working directory.
func isLikelyPath(name, dir string, args []string) bool {
	names := func(arg string) bool { return repeats(arg+" ", name) || strings.HasSuffix(arg, "="+name) }
	return strings.ContainsAny(name, "/.") || exists(name, dir) || slices.ContainsFunc(args, names)
}

func exists(path, dir string) bool {
	_, err := os.Stat(paths.From(dir, path))
	return path != "" && err == nil
}

// repeats reports whether a line has an argument as a word of its own.
func repeats(line, arg string) bool {
	before, after, found := strings.Cut(line, arg)
	startsWord := before == "" || strings.TrimRight(before, edges) != before
	endsWord := strings.TrimLeft(after, pathEnds) != after
	return found && startsWord && endsWord
}

// suspects returns the paths that a line of an error may be about: arguments that it repeats,
// else what it quotes; and its words that look like paths.
func suspects(line string, args []string, program string) []string {
	var found []string
	add := func(path string) {
		isUsable := path != "" && path != program && len(path) < maxPath && !sourcePosition().MatchString(path)
		if isUsable && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	for _, arg := range args[:min(len(args), maxSuspects)] {
		if !strings.HasPrefix(arg, "-") && repeats(line, arg) {
			add(arg)
		}
	}
	quoted := strings.FieldsFunc(" "+line, func(r rune) bool { return strings.ContainsRune(quotes, r) })
	for i := 1; len(found) == 0 && i < len(quoted)-1; i += 2 {
		if !strings.Contains(quoted[i], " ") || filepath.IsAbs(quoted[i]) {
			add(quoted[i])
		}
	}
	fields := strings.Split(line, ": ")
	for i, field := range fields {
		words := strings.Fields(field)
		for _, word := range words {
			word = strings.TrimRight(strings.TrimLeft(word, "([<'\"`‘“"), edges)
			isPart := slices.ContainsFunc(found, func(path string) bool { return strings.Contains(path, word) })
			if strings.Contains(word, "/") && !strings.Contains(word, "://") && !isPart {
				add(word)
			}
		}
		// In "tool: cannot create NAME: reason" the name is the last word before the reason.
		if len(found) == 0 && i > 0 && i == len(fields)-2 && len(words) > 0 {
			add(words[len(words)-1])
		}
	}
	return found
}
