package changes

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

const (
	// maxLines bounds a List. The folder that holds the rest is its last line.
	maxLines = 40
	// MaxPath bounds a line's path. The folder above stands for a longer one.
	MaxPath = 300
	// maxInFolder is the most lines that one folder gets.
	maxInFolder = 10
)

// Kind is the net effect on a path.
type Kind string

// The kinds.
const (
	Created  Kind = "created"
	Modified Kind = "modified"
	Deleted  Kind = "deleted"
)

// Line is a file, or a folder with all that is in it.
type Line struct {
	// Path is relative to the calls' directory if it lies there. One that is not UTF-8 is quoted.
	Path   string `json:"path"`
	Change Kind   `json:"change"`
}

// List is what a call changed, in the order of the paths.
type List []Line

// List compares the files with what they were. It is called when the call has ended.
func (t *Tracker) List(policy sandbox.Policy) List {
	lister := lister{Tracker: t, policy: policy, perFolder: maxInFolder}
	list := lister.linesOf(&t.root, "/")
	if len(list) > maxLines {
		lister.perFolder = 1
		list = lister.linesOf(&t.root, "/")
	}
	if len(list) > maxLines {
		list = append(list[:maxLines-1], Line{commonFolder(list[maxLines-1:]), Modified})
	}
	for i, line := range list {
		list[i].Path = Relative(line.Path, policy.Dir)
		if !utf8.ValidString(list[i].Path) {
			list[i].Path = strconv.Quote(list[i].Path)
		}
	}
	return list
}

type lister struct {
	*Tracker
	policy    sandbox.Policy
	perFolder int
}

// linesOf returns the lines of a name and of what it holds, or else one line for it all.
func (l lister) linesOf(n *name, path string) (lines List) {
	if own := l.changeOf(n, path); own != "" {
		lines = List{{path, own}}
	}
	tooLong := false
	for _, entry := range slices.Sorted(maps.Keys(n.children)) {
		inner := filepath.Join(path, entry)
		found := l.linesOf(n.children[entry], inner)
		tooLong = tooLong || len(found) > 0 && len(Relative(inner, l.policy.Dir)) > MaxPath
		lines = append(lines, found...)
	}
	isMany := len(lines) > l.perFolder && l.policy.Gates(filepath.Dir(path)) && !paths.Within(l.policy.Dir, path)
	if isMany || tooLong || len(lines) > 0 && n.entry == ".git" && !n.whole {
		return List{{path, Modified}}
	}
	return lines
}

func (l lister) changeOf(n *name, path string) Kind {
	switch {
	case n.existed && !n.exists:
		return Deleted
	case !n.existed && n.exists:
		return Created
	case n.crowded, n.existed && l.differs(n, path):
		return Modified
	}
	return ""
}

func (l lister) differs(n *name, path string) bool {
	now, err := os.Lstat(path)
	switch {
	case err != nil, n.before == nil, !os.SameFile(n.before, now), n.before.Mode() != now.Mode():
		return true
	case ownerOf(n.before) != ownerOf(now):
		return true
	case now.IsDir():
		return n.whole && l.unrecorded
	case n.rewritten && !changeTime(n.before).Equal(changeTime(now)):
		return true
	}
	return n.before.Size() != now.Size() || !n.before.ModTime().Equal(now.ModTime())
}

func commonFolder(lines List) string {
	folder := filepath.Dir(lines[0].Path)
	for _, line := range lines {
		for !paths.Within(line.Path, folder) {
			folder = filepath.Dir(folder)
		}
	}
	return folder
}

// Relative returns a path as seen from dir, if it lies there.
func Relative(path, dir string) string {
	if dir == "" || !paths.Within(path, dir) {
		return path
	}
	relative, _ := filepath.Rel(dir, path)
	return relative
}

// Quote returns a name that cannot be taken for more than one name, nor end a line.
func Quote(path string) string {
	quoted := strconv.Quote(path)
	if len(quoted) == len(path)+2 && !strings.ContainsAny(path, " ,;") {
		return path
	}
	return quoted
}

// String is one line, such as "created a, b; deleted c".
func (l List) String() string {
	var groups []string
	for _, kind := range []Kind{Created, Modified, Deleted} {
		var names []string
		for _, line := range l {
			if line.Change == kind {
				names = append(names, Quote(line.Path))
			}
		}
		if len(names) > 0 {
			groups = append(groups, string(kind)+" "+strings.Join(names, ", "))
		}
	}
	return strings.Join(groups, "; ")
}

// Paths returns the path of each line.
func (l List) Paths() (all []string) {
	for _, line := range l {
		all = append(all, line.Path)
	}
	return all
}
