package profile

import (
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/textfile"
)

// None is the name that keeps a program's own name from picking a profile.
const None = "none"

const maxProfiles = 1024

//go:embed builtin/*.yaml
var builtinFiles embed.FS

// listing is a profile in a Catalog. Parsing every built-in one would take half as long as the rest of a start.
type listing struct {
	profile func() *Profile
	// file is empty for a built-in profile, whose name and line of programs tell whether it is worth parsing.
	file, programs string
}

var builtins = sync.OnceValue(func() Catalog {
	catalog := Catalog{}
	entries, _ := builtinFiles.ReadDir("builtin")
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".yaml")
		content, _ := builtinFiles.ReadFile("builtin/" + entry.Name())
		_, programs, _ := strings.Cut(string(content), "\nprograms:")
		programs, _, _ = strings.Cut(programs, "]")
		catalog[name] = listing{programs: name + programs, profile: sync.OnceValue(func() *Profile {
			profile, err := Parse(name, content)
			if err != nil {
				panic(fmt.Sprintf("the built-in profile %s:%v", name, err))
			}
			return profile
		})}
	}
	return catalog
})

func (l listing) serves(program string) bool {
	mayServe := l.file != "" || strings.Contains(l.programs, program)
	return mayServe && slices.Contains(l.profile().Programs, program)
}

// Catalog holds profiles by name.
type Catalog map[string]listing

// Load returns the built-in profiles, and those in dir, which add to them or replace them. dir need not exist.
func Load(dir string) (Catalog, error) {
	catalog := maps.Clone(builtins())
	if !paths.Exists(dir) {
		return catalog, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if len(entries) > maxProfiles {
		return nil, fmt.Errorf("%s holds more than the limit of %d profiles", dir, maxProfiles)
	}
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		if extension != ".yaml" && extension != ".yml" || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		profile, err := readFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		if other := catalog[profile.Name]; other.file != "" {
			return nil, fmt.Errorf("%s and %s have the same name; keep one", other.file, profile.File)
		}
		catalog[profile.Name] = listing{file: profile.File, profile: func() *Profile { return profile }}
	}
	return catalog, nil
}

func readFile(path string) (*Profile, error) {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if err := checkName(name); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	content, err := textfile.Read(path, maxFile)
	if err != nil {
		return nil, err
	}
	profile, err := Parse(name, content)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	profile.File = path
	return profile, nil
}

// Names returns the names of the profiles, sorted.
func (c Catalog) Names() []string { return slices.Sorted(maps.Keys(c)) }

// Get returns a profile, or an error that names the nearest.
func (c Catalog) Get(name string) (*Profile, error) {
	if c[name].profile == nil {
		const unknown = "there is no profile %.80q; the nearest is %q. See cli2mcp profiles"
		return nil, fmt.Errorf(unknown, name, text.Nearest(name, c.Names()))
	}
	return c[name].profile(), nil
}

// versionSuffix matches the ends of python3.11, gcc-12 and python3.13t.
var versionSuffix = regexp.MustCompile(`-?\d+(\.\d+[a-z]?)*$`)

// pick prefers a program's whole name to the name without a version, and a user's profile to a built-in one.
func (c Catalog) pick(program string) *Profile {
	program = strings.TrimSuffix(filepath.Base(program), ".exe")
	for _, name := range []string{program, versionSuffix.ReplaceAllString(program, "")} {
		var picked *Profile
		for _, candidate := range c.Names() {
			outranks := picked == nil || picked.File == "" && c[candidate].file != ""
			if outranks && c[candidate].serves(name) {
				picked = c[candidate].profile()
			}
		}
		if picked != nil {
			return picked
		}
	}
	return nil
}

// Selection is the profiles that apply to one program.
type Selection struct {
	// Own is the profile that the program's name picked, or an empty one. Only its exit codes, subcommands
	// and help are the program's.
	Own *Profile
	// All has each profile after those that it includes.
	All []*Profile
}

// Choose returns the profile that a program's name picks, those that were asked for, and what they include.
func (c Catalog) Choose(program string, asked []string) (Selection, error) {
	selection := Selection{Own: &Profile{}}
	names := slices.DeleteFunc(slices.Clone(asked), func(name string) bool { return name == None })
	if own := c.pick(program); own != nil && !slices.Contains(asked, None) {
		selection.Own = own
		names = append(names, own.Name)
	}
	seen := map[string]bool{}
	var add func(name, source string) error
	add = func(name, source string) error {
		profile, err := c.Get(name)
		if err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
		if seen[name] {
			return nil
		}
		seen[name] = true
		for _, included := range profile.Includes {
			if err := add(included, profile.File+": includes"); err != nil {
				return err
			}
		}
		selection.All = append(selection.All, profile)
		return nil
	}
	for _, name := range names {
		if err := add(name, "--profile"); err != nil {
			return Selection{}, err
		}
	}
	return selection, nil
}

// Names returns the names of the selected profiles.
func (s Selection) Names() (names []string) {
	for _, profile := range s.All {
		names = append(names, profile.Name)
	}
	return names
}

// Files returns the paths of the user's own profiles in the catalog.
func (c Catalog) Files() (files []string) {
	for _, name := range c.Names() {
		if c[name].file != "" {
			files = append(files, c[name].file)
		}
	}
	return files
}
