//go:build linux && (amd64 || arm64)

package linux

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/installed"
)

// unreadable says how one call is kept from the files that lie inside what it may read. Landlock's
// rights only add up, so each way has a cost, and the cheapest that holds is taken.
type unreadable struct {
	// secrets are the policy's that exist now.
	secrets []string
	// skipped paths are left out by granting their neighbours, which costs only the launch. It does
	// not serve where the call makes new neighbours, nor hide a folder's names.
	skipped []string
	// covered paths get an empty mount.
	covered []string
	// brokered has the keeper serve every open.
	brokered bool
}

// planUnreadable runs for each call, since such files come and go.
func (c *confinement) planUnreadable() (unreadable, error) {
	u := unreadable{secrets: c.secrets.Find(c.Policy)}
	for _, denied := range c.Policy.Denials {
		if denied.Glob != nil {
			u.brokered = true // fit has seen that there is a broker
		} else if err := c.keepFrom(&u, denied.Rule.Path, true); err != nil {
			return u, fmt.Errorf("--sandbox %s %w", denied.Rule, err)
		}
	}
	for _, path := range c.Hidden {
		if err := c.keepFrom(&u, paths.Resolve(path), false); err != nil {
			return u, fmt.Errorf("calls could read %s; move it out of their grants. It %w", path, err)
		}
	}
	for _, path := range u.secrets {
		_ = c.keepFrom(&u, path, false) // a default that cannot be had is among the gaps
	}
	return u, nil
}

// keepFrom chooses the way for one path. With hideNames, a folder must not even be listed.
func (c *confinement) keepFrom(u *unreadable, path string, hideNames bool) error {
	if paths.WithinAny(path, c.Policy.Ungated()) && !c.Policy.Gates(path) {
		return c.plan.needsGate()
	}
	if !paths.Exists(path) {
		return nil
	}
	inBase := slices.ContainsFunc(c.alwaysGranted(), func(base string) bool {
		return paths.Within(path, base) || paths.Within(base, path)
	})
	granted := inBase || c.Policy.Gates(path) || paths.WithinAny(path, c.Policy.Paths(sandbox.ReadOnly))
	if !granted {
		return nil
	}
	switch {
	case c.Policy.Gates(path), c.Policy.ForReads && c.plan.brokers: // git takes a file that it cannot read for changed
		u.brokered = true
	case !inBase && (!hideNames || !paths.IsDir(path)):
		u.skipped = append(u.skipped, path)
	case c.plan.Namespaces:
		u.covered = append(u.covered, path)
	case c.plan.brokers:
		u.brokered = true
	default:
		return fmt.Errorf("lies inside a wider grant, which takes namespaces or the broker to enforce, and %s. "+
			"Grant the things beside it instead", c.plan.NoBroker)
	}
	return nil
}

// resolvedBase returns what every call may read.
func resolvedBase(policy sandbox.Policy) []string {
	base := slices.Concat(installed.SystemDirs(), resolvedFiles())
	for _, path := range policy.Installed {
		base = append(base, paths.Resolve(path))
	}
	return base
}

// resolvedFiles resolves each folder once, since most of the files share one.
var resolvedFiles = sync.OnceValue(func() (files []string) {
	folders := map[string]string{}
	for _, path := range slices.Concat(installed.SystemFiles(), installed.WritableDevices) {
		folder, name := filepath.Split(path)
		if folders[folder] == "" {
			folders[folder] = paths.Resolve(folder)
		}
		path = filepath.Join(folders[folder], name)
		if _, err := os.Readlink(path); err == nil {
			path = paths.Resolve(path)
		}
		files = append(files, path)
	}
	return files
})
