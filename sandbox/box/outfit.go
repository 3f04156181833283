package box

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/cache"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
)

// Profile is what a program needs beyond its own files. Under `off` it is not used.
type Profile struct {
	// Rules are added where the user's say nothing of the same path.
	Rules []sandbox.Rule
	// Programs names what the program starts. Those in PATH can be run.
	Programs []string
	// Outfit, if set, is asked again whenever a path that it watches changes.
	Outfit func(Site) Outfit
}

// Site is what an Outfit may be decided from.
type Site struct {
	Policy sandbox.Policy
	// Env is what calls get, with HOME. Given is the part of it that the user gave.
	Env, Given sandbox.Environment
	// Cache is a folder that calls write. If it is not kept, it lies under sandbox.TempFolder.
	Cache string
	// Copies is a folder that only the server writes, or "".
	Copies string
}

// CallsDecide reports whether a call, of this server or another, could have chosen what a path holds.
func (s Site) CallsDecide(path string) bool {
	return paths.CheckLinks(path, s.Policy.Untrusted) != nil ||
		paths.WithinAny(paths.Resolve(path), s.Policy.Untrusted) ||
		paths.WithinAny(filepath.Dir(paths.Resolve(path)), projects(s.Policy))
}

// Outfit is what calls get with no rule of the user's.
type Outfit struct {
	// Reads holds resolved paths.
	Reads []string
	// Env holds KEY=VALUE pairs. The user's own win over them.
	Env []string
	// Watched holds the paths that the outfit was decided from. They need not exist.
	Watched []Version
	// Notes tell the user what was withheld.
	Notes []string
	// Caveats go with each result.
	Caveats []string
}

// Considers reports whether the outfit was decided from a resolved path, or from something in it.
func (o Outfit) Considers(path string) bool {
	return slices.ContainsFunc(o.Watched, func(watched Version) bool {
		return paths.Within(paths.Resolve(watched.path), path)
	})
}

// Caching says where a program's cache is kept. The zero value keeps none.
type Caching struct {
	// Root holds the caches of all entries. It should be among the trusted paths.
	Root string
	// Label names the entry, and Identity tells it from others with the same directory and rules.
	Label, Identity string
}

// outfitter adds a profile and a cache to a Spec.
type outfitter struct {
	profile Profile
	// companions holds the installations of the profile's programs.
	companions []string
	cache      *cache.Folder
}

func newOutfitter(config Config, spec sandbox.Spec) *outfitter {
	policy := spec.Policy
	if policy.Off || config.Profile.Outfit == nil && config.Caching.Root == "" {
		return nil
	}
	o := &outfitter{profile: config.Profile}
	for _, name := range config.Profile.Programs {
		if path, err := installed.Find(name, spec.Env); err == nil {
			granted, _ := installed.Paths(path, spec.Env, projects(policy))
			o.companions = append(o.companions, granted...)
		}
	}
	root, err := paths.ResolveChecked(config.Caching.Root, policy.Untrusted)
	if config.Caching.Root != "" && err == nil && !policy.Denies(root) {
		identity := []string{config.Caching.Identity, policy.Dir, policy.Flags()}
		o.cache = new(cache.For(root, config.Caching.Label, identity...))
	}
	return o
}

func (o *outfitter) withoutCache() *outfitter {
	return &outfitter{profile: o.profile, companions: o.companions}
}

// dress returns a Spec with the outfit that suits it now.
func (o *outfitter) dress(spec sandbox.Spec) (sandbox.Spec, Outfit) {
	if o == nil {
		return spec, Outfit{}
	}
	given := sandbox.Environment{}.With(spec.AddedEnv...)
	temp := cmp.Or(given.Get("TMPDIR"), sandbox.TempFolder)
	site := Site{
		Policy: spec.Policy,
		Env:    spec.Env.With("HOME="+paths.Home(), "TMPDIR="+temp).With(given...),
		Given:  given,
		Cache:  temp + "/cache",
	}
	if o.cache != nil {
		site.Cache = o.cache.Files()
		site.Copies = o.cache.Copies()
		spec.Policy.Scratch = append(slices.Clip(spec.Policy.Scratch), site.Cache)
	}
	var outfit Outfit
	if o.profile.Outfit != nil {
		outfit = o.profile.Outfit(site)
	}
	outfit.Reads = paths.Outermost(slices.Concat(outfit.Reads, o.companions))
	outfit.Reads = slices.DeleteFunc(outfit.Reads, func(path string) bool {
		return spec.Policy.Denies(path) || paths.WithinAny(path, spec.Policy.Installed)
	})
	spec.Policy.Installed = paths.Outermost(slices.Concat(spec.Policy.Installed, outfit.Reads))
	spec.Policy.Notice = strings.TrimSpace(spec.Policy.Notice + " " + strings.Join(outfit.Notes, " "))
	spec.Env = spec.Env.With("XDG_CACHE_HOME=" + site.Cache).With(outfit.Env...).With(given...)
	return spec, outfit
}

// Cache returns the folder in which calls keep their caches, or "" if those vanish with each call.
func (b *Box) Cache() string {
	if b.outfitter == nil || b.outfitter.cache == nil {
		return ""
	}
	return b.outfitter.cache.Files()
}

// dropWeakeningCache returns b, or b with no cache if this machine confines calls better that way.
func (b *Box) dropWeakeningCache(root string) (*Box, error) {
	if b.Cache() == "" || len(b.Gaps) == 0 && !slices.Contains(b.Exposed, root) {
		return b, nil
	}
	uncached, err := b.uncached()
	if err != nil || len(uncached.Gaps) < len(b.Gaps) || slices.Contains(b.Exposed, root) {
		return uncached, err
	}
	return b, nil
}

// userPrograms are where installers put programs under the home. A login shell adds them to PATH, and
// a desktop client does not.
var userPrograms = []string{".local/bin", ".cargo/bin", "go/bin"}

// environment returns what calls get of this process's variables, with the user's additions.
func environment(inheritAll bool, added []string) sandbox.Environment {
	env := sandbox.NewEnvironment(os.Environ(), inheritAll)
	search := filepath.SplitList(env.Get("PATH"))
	for _, name := range userPrograms {
		dir := filepath.Join(paths.Home(), name)
		if filepath.IsAbs(dir) && !slices.Contains(search, dir) && paths.IsDir(dir) {
			search = append(search, dir)
		}
	}
	return env.With("PATH=" + strings.Join(search, string(filepath.ListSeparator))).With(added...)
}

// namedFiles returns the files that the user's variables name, as CURL_CA_BUNDLE=FILE does.
func namedFiles(policy sandbox.Policy, added []string) (files []string) {
	for _, pair := range added {
		_, path, _ := strings.Cut(pair, "=")
		if !filepath.IsAbs(path) {
			continue
		}
		path, err := paths.ResolveChecked(path, policy.Untrusted)
		if err != nil {
			continue
		}
		info, err := os.Stat(path)
		isFile := err == nil && info.Mode().IsRegular() && !paths.Within(path, "/proc")
		if isFile && !policy.Off && !policy.Reads(path) && !policy.Denies(path) {
			files = append(files, path)
		}
	}
	return files
}
