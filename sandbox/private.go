package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const privatePrefix = "cli2mcp-call-"

// maxHomeLinks bounds the links made for each call when the whole home is readable.
const maxHomeLinks = 256

// privateLayout says how to furnish the HOME and TMPDIR that each call gets to itself.
type privateLayout struct {
	// parent holds the private folders where there is no mount namespace to hold them.
	parent string
	// realHome is used as HOME where it is granted for writing, so that nothing saved is lost.
	realHome string
	// links make granted paths under the real home appear under the private one.
	links []homeLink
}

type homeLink struct {
	name, target string
}

// TempParent returns a folder for temporary files that, if possible, no rule grants. In a granted
// one, calls could see each other's files.
func (p Policy) TempParent() string {
	for _, dir := range []string{os.TempDir(), "/tmp", "/var/tmp", os.Getenv("XDG_RUNTIME_DIR")} {
		if !filepath.IsAbs(dir) || !isDir(dir) || p.CheckLinks(dir) != nil {
			continue
		}
		if dir = resolve(dir); !p.Reads(dir) && !p.denies(dir) && !withinAny(dir, p.writable) {
			return dir
		}
	}
	return resolve(os.TempDir())
}

func newPrivateLayout(policy Policy) privateLayout {
	layout := privateLayout{parent: policy.TempParent()}
	if policy.Off || Home() == "" {
		return layout
	}
	home, resolvedHome := Home(), resolve(Home())
	var names []string
	if rule, granted := policy.ruleFor(resolvedHome); granted {
		entries, _ := os.ReadDir(home)
		if rule.Kind == ReadWrite || len(entries) > maxHomeLinks {
			layout.realHome = home
			return layout
		}
		for _, entry := range entries {
			names = append(names, "/"+entry.Name())
		}
	}
	for _, paths := range [][]string{policy.spelled, policy.installed} {
		for _, path := range paths {
			for _, dir := range []string{home, resolvedHome} {
				if name, ok := strings.CutPrefix(path, dir+"/"); ok {
					names = append(names, "/"+name)
				}
			}
		}
	}
	for _, name := range outermost(names) {
		layout.links = append(layout.links, homeLink{name: name[1:], target: home + name})
	}
	return layout
}

// removePrivate deletes a call's folder, even if the call took away its own permissions.
func removePrivate(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	if root, err := os.OpenRoot(dir); err == nil {
		defer root.Close()
		_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = root.Chmod(name, 0o700)
			}
			return nil
		})
	}
	_ = os.RemoveAll(dir)
}
