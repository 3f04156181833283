package installed

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// SecretFinder lists the secrets of one policy that exist. It reads a folder again only once that
// has changed, so a large one costs a call nothing. The zero value is ready, and safe for concurrent use.
type SecretFinder struct {
	mutex    sync.Mutex
	listings map[string]listing
}

type listing struct {
	folder os.FileInfo
	names  []string
}

// settleTime is longer than the steps in which file systems keep time.
const settleTime = 2 * time.Second

// Find returns resolved paths.
func (f *SecretFinder) Find(policy sandbox.Policy) (found []string) {
	for _, store := range policy.Stores {
		if paths.Exists(store) && policy.IsSecret(store, true) {
			found = append(found, store)
		}
	}
	for _, folder := range policy.EnvFolders() {
		for _, name := range f.envNamesIn(folder) {
			path := filepath.Join(folder, name)
			if !policy.IsSecret(path, false) || paths.IsDir(path) {
				continue
			}
			// What a link leads to is as secret, unless a rule names it or it is an example.
			target := paths.Resolve(path)
			rule, granted := policy.RuleFor(target)
			base := filepath.Base(target)
			isExample := !sandbox.IsEnvName(base) && sandbox.IsEnvName(base[:min(len(base), len(".env."))])
			if granted && rule.Path != target && rule.Kind != sandbox.Raw && !isExample {
				found = append(found, target)
			}
		}
	}
	return found
}

func (f *SecretFinder) envNamesIn(folder string) []string {
	info, err := os.Stat(folder)
	if err != nil || !info.IsDir() {
		return nil
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	known, ok := f.listings[folder]
	if ok && os.SameFile(known.folder, info) && known.folder.ModTime().Equal(info.ModTime()) {
		return known.names
	}
	names, complete := readEnvNames(folder)
	if complete && time.Since(info.ModTime()) > settleTime {
		if f.listings == nil {
			f.listings = map[string]listing{}
		}
		f.listings[folder] = listing{info, names}
	}
	return names
}

// readEnvNames falls back on the usual name in a folder that cannot be listed.
func readEnvNames(folder string) (names []string, complete bool) {
	dir, err := os.Open(folder)
	if err != nil {
		return []string{".env"}, false
	}
	defer dir.Close()
	all, err := dir.Readdirnames(0)
	for _, name := range all {
		if name[0] == '.' && sandbox.IsEnvName(name) {
			names = append(names, name)
		}
	}
	return names, err == nil
}
