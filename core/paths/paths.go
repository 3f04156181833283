// Package paths is the path arithmetic that the sandbox, the core and the commands share. Unless a
// function says otherwise, its paths are clean and absolute.
package paths

import (
	"path/filepath"
	"slices"
	"strings"
)

// Within reports whether path is dir or lies under it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator || IsRoot(dir))
}

// WithinAny reports whether path is one of dirs or lies under one.
func WithinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(path, dir) })
}

// IsRoot reports whether dir has no parent.
func IsRoot(dir string) bool { return filepath.Dir(dir) == dir }

// Outermost sorts paths, and drops each that another covers.
func Outermost(paths []string) []string {
	var kept []string
	isKept := map[string]bool{}
	for _, path := range slices.Sorted(slices.Values(paths)) {
		above := path
		for !isKept[above] && !IsRoot(above) {
			above = filepath.Dir(above)
		}
		if !isKept[above] {
			isKept[path] = true
			kept = append(kept, path)
		}
	}
	return kept
}

// From is what path, which may be relative, names when it is given in dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

var globQuoter = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// QuoteGlob returns a pattern for filepath.Glob that matches only path.
func QuoteGlob(path string) string { return globQuoter.Replace(path) }
