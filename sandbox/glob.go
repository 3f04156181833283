package sandbox

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// Glob is a pattern for absolute paths, in which ** stands for any number of folders. It covers what
// it matches and all that is under that, whatever the case.
type Glob struct {
	parts []string
}

// maxGlobParts lets a set of positions in a pattern fit one word.
const maxGlobParts = 63

// IsGlob reports whether a path, as a user wrote it, has the characters of a pattern.
func IsGlob(text string) bool { return strings.ContainsAny(text, "*?[{") }

// ParseGlob reads a clean, absolute pattern.
func ParseGlob(pattern string) (*Glob, error) {
	parts := strings.Split(paths.Fold(filepath.ToSlash(pattern)), "/")[1:]
	if len(parts) > maxGlobParts {
		return nil, fmt.Errorf("a pattern can have at most %d parts", maxGlobParts)
	}
	for i, part := range parts {
		if strings.Contains(part, "{") && strings.Contains(part, ",") {
			return nil, errors.New("a pattern has no {a,b}: write a rule for each")
		}
		parts[i] = strings.ReplaceAll(part, "[!", "[^")
		if _, err := path.Match(parts[i], ""); err != nil {
			return nil, err
		}
	}
	return &Glob{parts}, nil
}

// positions is a set of indexes into a pattern's parts. The one past the last means a match.
type positions uint64

// skipping adds the positions that follow a ** which stands for nothing.
func (g *Glob) skipping(at positions) positions {
	for i, part := range g.parts {
		if part == "**" && at&(1<<i) != 0 {
			at |= 1 << (i + 1)
		}
	}
	return at
}

func (g *Glob) matched() positions { return 1 << len(g.parts) }

// after returns where in the pattern a path can have led.
func (g *Glob) after(name string) positions {
	at := g.skipping(1)
	for step := range strings.SplitSeq(paths.Fold(strings.TrimPrefix(filepath.ToSlash(name), "/")), "/") {
		if at&g.matched() != 0 {
			break
		}
		var next positions
		for i, part := range g.parts {
			switch {
			case at&(1<<i) == 0:
			case part == "**":
				next |= 1 << i
			case matches(part, step):
				next |= 1 << (i + 1)
			}
		}
		at = g.skipping(next)
	}
	if at&g.matched() != 0 {
		return g.matched()
	}
	return at
}

// matches also takes a part literally, since a folder on the way may have brackets in its name.
func matches(part, name string) bool {
	matched, _ := path.Match(part, name)
	return matched || part == name
}

// Covers reports whether the pattern matches a path or a folder above it.
func (g *Glob) Covers(path string) bool { return g.after(path) == g.matched() }

// TreatsAlike reports whether the pattern covers the same names under two folders.
func (g *Glob) TreatsAlike(a, b string) bool { return g.after(a) == g.after(b) }

// ReachesInto reports whether the pattern could cover anything in a folder.
func (g *Glob) ReachesInto(dir string) bool { return g.after(dir) != 0 }
