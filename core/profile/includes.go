package profile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox/gate/gitconfig"
)

// joinedName is the copy that has all of a profile's gitconfig files in turn, since one variable names one file.
const joinedName = "/gitconfig"

// configTree is some gitconfig files, and all that they include under any condition.
type configTree struct {
	home string
	// files starts with the tops.
	tops, files []*settingsFile
}

// followIncludes also grants what the profile's path keys name. A file that a call could have written leads nowhere.
func (o *outfitting) followIncludes(profile *Profile, tops []*settingsFile) *configTree {
	tree := &configTree{home: o.site.Env.Get("HOME"), tops: tops, files: slices.Clone(tops)}
	for i := 0; i < len(tree.files) && i < maxSettingsFiles; i++ {
		file := tree.files[i]
		if o.site.CallsDecide(file.path) {
			continue
		}
		entries, _ := gitconfig.Parse([]byte(file.content)) // the program reports the fault
		for _, entry := range entries {
			isPathKey := func(key string) bool { return strings.EqualFold(key, entry.Name()) }
			named := tree.inHome(entry.Value)
			switch path := tree.includedBy(entry, file); {
			case path != "" && !tree.has(path):
				if included := o.readSettings(profile, path); included != nil {
					tree.files = append(tree.files, included)
				}
			case slices.ContainsFunc(profile.PathKeys, isPathKey) && filepath.IsAbs(named):
				o.read(named)
			}
		}
	}
	return tree
}

func (t *configTree) has(path string) bool {
	return slices.ContainsFunc(t.files, func(file *settingsFile) bool { return file.path == path })
}

func (t *configTree) inHome(path string) string {
	if paths.StartsAtHome(path) {
		return t.home + path[1:]
	}
	return path
}

// includedBy returns the path that an entry of a file includes, or "".
func (t *configTree) includedBy(entry gitconfig.Entry, file *settingsFile) string {
	if entry.Section != "include" && entry.Section != "includeif" || entry.Key != "path" || entry.Value == "" {
		return ""
	}
	return filepath.Clean(paths.From(filepath.Dir(file.path), t.inHome(entry.Value)))
}

// render returns the files as they must read in a folder of copies, where each includes the others' copies.
func (t *configTree) render(copies string) map[string]string {
	contents := map[string]string{}
	for _, file := range t.files {
		entries, _ := gitconfig.Parse([]byte(file.content))
		for i, entry := range entries {
			path := t.includedBy(entry, file)
			if path == "" {
				continue
			}
			if t.has(path) {
				path = filepath.Join(copies, path)
			}
			entries[i].Value = path
			// This condition starts at the file's own folder.
			if kind, rest, ok := strings.Cut(entry.Subsection, ":./"); ok && strings.HasPrefix(kind, "gitdir") {
				entries[i].Subsection = kind + ":" + paths.QuoteGlob(filepath.Dir(file.target)) + "/" + rest
			}
		}
		contents[file.path] = gitconfig.Format(entries)
	}
	for _, top := range t.tops {
		contents[joinedName] += contents[top.path]
	}
	return contents
}
