//go:build linux && (amd64 || arm64)

package linux

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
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

func newPrivateLayout(policy sandbox.Policy) privateLayout {
	layout := privateLayout{parent: installed.TempParent(policy)}
	if policy.Off || paths.Home() == "" {
		return layout
	}
	home := paths.Home()
	resolvedHome := paths.Resolve(home)
	var names []string
	if rule, granted := policy.RuleFor(resolvedHome); granted {
		entries, _ := os.ReadDir(home)
		if rule.GrantsWriting() || len(entries) > maxHomeLinks {
			layout.realHome = home
			return layout
		}
		for _, entry := range entries {
			names = append(names, "/"+entry.Name())
		}
	}
	for _, path := range slices.Concat(policy.Spelled, policy.Installed) {
		for _, dir := range []string{home, resolvedHome} {
			if name, ok := strings.CutPrefix(path, dir+"/"); ok {
				names = append(names, "/"+name)
			}
		}
	}
	for _, name := range paths.Outermost(names) {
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
