package profile

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/profile/screen"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// ForBox returns what the selected profiles add to a sandbox.
func (s Selection) ForBox() box.Profile {
	added := box.Profile{Outfit: s.outfit}
	for _, profile := range s.All {
		added.Rules = append(added.Rules, profile.Rules...)
		added.Programs = slices.Concat(added.Programs, profile.Programs, profile.Starts)
	}
	return added
}

// outfitting applies profiles to one site.
type outfitting struct {
	site   box.Site
	outfit box.Outfit
	// set holds the variables that profiles have set so far.
	set sandbox.Environment
	// own holds the variables that only templates see.
	own map[string]string
}

func (s Selection) outfit(site box.Site) box.Outfit {
	o := &outfitting{site: site, own: map[string]string{"$": "$", "CACHE": site.Cache}}
	if site.Policy.EndsTLS() {
		o.own["ROOTS"] = sandbox.RootsFile
	}
	for _, profile := range s.All {
		o.pass(profile.Pass)
		fetches := o.addStores(profile)
		for _, path := range o.paths(profile.Reads) {
			o.read(path)
		}
		for _, path := range o.pathsAbove(profile.Reads) {
			o.readExactly(path)
		}
		if profile.Caveat != "" {
			o.outfit.Caveats = append(o.outfit.Caveats, profile.Caveat)
		}
		screened := o.addSettings(profile)
		o.assign(profile.Env)
		if screened {
			o.assign(profile.WhenScreened)
		}
		if fetches {
			o.assign(profile.WhenFetching)
		}
		if site.Policy.ForReads {
			o.assign(profile.WhenReadOnly)
		}
	}
	o.outfit.Env = slices.DeleteFunc(o.set, func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return site.Given.Has(key)
	})
	return o.outfit
}

func (o *outfitting) pass(names []string) {
	for _, name := range names {
		value, isSafe := screen.Screen{}.Setting(name, os.Getenv(name))
		if value != "" && isSafe && !o.set.Has(name) {
			o.set = o.set.With(name + "=" + value)
		}
	}
}

func (o *outfitting) assign(pairs []string) {
	for _, pair := range pairs {
		key, template, _ := strings.Cut(pair, "=")
		value, _ := o.expand(template)
		o.set = o.set.With(key + "=" + strings.TrimSpace(value))
	}
}

// defaults holds what variables mean while they are not set.
var defaults = map[string]string{"XDG_CONFIG_HOME": "$HOME/.config", "XDG_DATA_HOME": "$HOME/.local/share"}

// expand fills in a template, and reports whether each of its variables had a value.
func (o *outfitting) expand(template string) (expanded string, complete bool) {
	if paths.StartsAtHome(template) {
		template = "$HOME" + template[1:]
	}
	complete = true
	expanded = os.Expand(template, func(reference string) string {
		name, fallback, _ := strings.Cut(reference, ":-")
		value := cmp.Or(o.own[name], o.site.Given.Get(name), o.set.Get(name), o.site.Env.Get(name))
		if value == "" {
			var known bool
			value, known = o.expand(cmp.Or(fallback, defaults[name]))
			complete = complete && known && value != ""
		}
		return value
	})
	return expanded, complete
}

// paths returns the absolute paths that some templates stand for. A * matches within one name.
func (o *outfitting) paths(templates []string) (found []string) {
	for _, template := range templates {
		path, complete := o.expand(template)
		if !complete || !filepath.IsAbs(path) {
			continue
		}
		matches := []string{filepath.Clean(path)}
		if strings.Contains(template, "*") {
			matches, _ = filepath.Glob(strings.ReplaceAll(paths.QuoteGlob(path), `\*`, "*"))
		}
		for _, match := range matches {
			if !slices.Contains(found, match) {
				found = append(found, match)
			}
		}
	}
	return found
}

// pathsAbove returns the files above the grants that some templates stand for.
func (o *outfitting) pathsAbove(templates []string) (found []string) {
	folders := map[string]bool{}
	for _, rule := range o.site.Policy.Rules {
		for dir := rule.Path; rule.GrantsPath() && !paths.IsRoot(dir); dir = filepath.Dir(dir) {
			folders[filepath.Dir(dir)] = !o.site.Policy.Reads(filepath.Dir(dir))
		}
	}
	for _, template := range templates {
		name, isAbove := strings.CutPrefix(template, above)
		for dir, isUnread := range folders {
			if isAbove && isUnread {
				found = append(found, filepath.Join(dir, name))
			}
		}
	}
	slices.Sort(found)
	return found
}

// admit watches a path, and returns where it leads if a profile may grant that.
func (o *outfitting) admit(path string) (target string, ok bool) {
	o.outfit.Watched = append(o.outfit.Watched, box.Versions(path)...)
	if !paths.Exists(path) {
		return "", false
	}
	policy := o.site.Policy
	target, err := paths.ResolveChecked(path, policy.Untrusted)
	return target, err == nil && !policy.Denies(target) && !paths.HoldsHome(target)
}

// read grants a path as it is.
func (o *outfitting) read(path string) {
	target, ok := o.admit(path)
	if ok && !sandbox.TouchesStore(target, paths.Resolve(paths.Home())) && !o.site.Policy.Reads(target) {
		o.outfit.Reads = append(o.outfit.Reads, target)
	}
}

// readExactly grants a file that came with a project. A link there could lead anywhere, so it is passed over.
func (o *outfitting) readExactly(path string) {
	if target, ok := o.admit(path); ok && target == path && !paths.IsDir(path) {
		o.outfit.Reads = append(o.outfit.Reads, path)
	}
}

// addStores grants the machine's dependencies, and reports whether calls can fetch more but not put them there.
func (o *outfitting) addStores(profile *Profile) (fetches bool) {
	for _, pair := range profile.Links {
		name, template, _ := strings.Cut(pair, "=")
		for _, target := range o.paths([]string{template}) {
			o.link(name, target, strings.HasSuffix(template, "/"))
		}
	}
	writable := false
	for _, store := range o.paths(profile.Stores) {
		o.read(store)
		writable = writable || o.site.Policy.Writes(paths.Resolve(store))
	}
	return !writable && o.site.Policy.HasNetwork()
}

// link makes a link in a kept cache. Calls write there, so no link of theirs is followed out of it.
func (o *outfitting) link(name, target string, mayDangle bool) {
	if o.site.Copies == "" {
		return
	}
	path := filepath.Join(o.site.Cache, name)
	if existing, _ := os.Readlink(path); existing != target && (mayDangle || paths.Exists(target)) {
		_ = makeLink(o.site.Cache, name, target) // the program then does without
	}
	o.outfit.Watched = append(o.outfit.Watched, box.Versions(path, target)...)
}

func makeLink(dir, name, target string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	_ = root.RemoveAll(name)
	return root.Symlink(target, name)
}
