package inside

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// maxMatched bounds the names of one stage's patterns. Linux usually lets a program have no more arguments.
const maxMatched = 2 << 20

var errTooMany = fmt.Errorf("the patterns match more than %d MiB of names; name a folder, or quote the pattern",
	maxMatched>>20)

// ExpandArgs returns the arguments that have this binary print what patterns match, for ReadMatches.
// On stderr it names the folders that it was refused.
func ExpandArgs(patterns []string) []string { return slices.Concat([]string{expandArg}, patterns) }

// ReadMatches returns the names for each pattern, in order.
func ReadMatches(printed string) (matches [][]string) {
	var names []string
	for name := range strings.SplitAfterSeq(printed, "\x00") {
		if name == "\x00" {
			matches = append(matches, names)
			names = nil
			continue
		}
		names = append(names, strings.TrimSuffix(name, "\x00"))
	}
	return matches
}

func printMatches(patterns []string) error {
	out := bufio.NewWriter(os.Stdout)
	room := maxMatched
	for _, written := range patterns {
		names, err := glob(written, room)
		if err != nil {
			return err
		}
		for _, name := range names {
			fmt.Fprint(out, name, "\x00")
			room -= len(name) + 1
		}
		fmt.Fprint(out, "\x00")
	}
	return out.Flush()
}

var escaped = regexp.MustCompile(`(?s)\\(.)`)

// glob differs from filepath.Glob where sh does: on hidden files, [!a], classes, and the spelling of paths.
func glob(written string, room int) ([]string, error) {
	found := []string{""}
	for _, part := range strings.SplitAfter(written, "/") {
		name := strings.TrimSuffix(part, "/")
		slash := part[len(name):]
		candidates := lister(name)
		var next []string
		size := 0
		for _, folder := range found {
			for _, match := range candidates(folder) {
				next = append(next, folder+match+slash)
				size += len(folder) + len(match)
			}
			if size > room {
				return nil, errTooMany
			}
		}
		found = next
	}
	found = slices.DeleteFunc(found, isAbsent)
	slices.Sort(found)
	return found, nil
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return err != nil
}

// lister returns what gives the names in a folder that one part of a pattern stands for.
func lister(part string) func(folder string) []string {
	expression, err := pattern.Regexp(part, pattern.EntireString)
	matcher, invalid := regexp.Compile(expression)
	if !pattern.HasMeta(part, 0) || err != nil || invalid != nil {
		literal := []string{escaped.ReplaceAllString(part, "$1")}
		return func(string) []string { return literal }
	}
	return func(folder string) (names []string) {
		entries, err := os.ReadDir(cmp.Or(folder, "."))
		if errors.Is(err, fs.ErrPermission) {
			fmt.Fprintf(os.Stderr, "cannot list %s for a pattern: permission denied\n", cmp.Or(folder, "./"))
		}
		for _, entry := range entries {
			isHidden := strings.HasPrefix(entry.Name(), ".") && !strings.HasPrefix(part, ".")
			if !isHidden && matcher.MatchString(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
		return names
	}
}
