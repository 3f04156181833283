package mcpcc

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
	"github.com/cli2mcp/cli2mcp/core/paths"
)

// projectServers finds the servers whose bytes a new one may share. They are those of its own project only: a
// write to one name of a file shows under all, and leave to write in one project must not reach into another.
type projectServers struct {
	path string
	// latest holds the path of the project's last server. It is nil where the cache cannot be written.
	latest *lockedfile.File
}

// lockServers waits for the project's other links, so that the first ones of a parallel build make one copy.
func lockServers(cacheDir, server string) projectServers {
	servers := projectServers{path: located(server)}
	dir := filepath.Join(cacheDir, "projects")
	name := fmt.Sprintf("%.16x", sha256.Sum256([]byte(projectOf(filepath.Dir(servers.path)))))
	if err := os.MkdirAll(dir, 0o700); err == nil {
		servers.latest, _ = lockedfile.OpenFile(filepath.Join(dir, name), os.O_RDWR|os.O_CREATE, 0o600)
	}
	return servers
}

// others lists the project's last server, and those beside the new one.
func (s projectServers) others() []string {
	const longestPath = 4096
	beside, _ := filepath.Glob(filepath.Join(paths.QuoteGlob(filepath.Dir(s.path)), "*"+driver.ServerSuffix))
	if s.latest == nil {
		return beside
	}
	last, _ := io.ReadAll(io.NewSectionReader(s.latest, 0, longestPath))
	return slices.Insert(beside, 0, string(last))
}

// record makes the new server the project's last. If that fails, the next one is a copy.
func (s projectServers) record() {
	if s.latest != nil && driver.IsFile(s.path) {
		_ = s.latest.Truncate(0)
		_, _ = s.latest.WriteAt([]byte(s.path), 0)
	}
}

func (s projectServers) unlock() {
	if s.latest != nil {
		s.latest.Close()
	}
}

// projectMarks lie at the top of a checkout or of a build tree.
var projectMarks = []string{".git", "CMakeCache.txt", "build.ninja", "config.status"}

// projectOf returns the checkout or build tree that holds dir. Where none is marked, it is the folder in which the
// build was started, as far as that can be told.
func projectOf(dir string) string {
	for top := dir; !paths.HoldsHome(top); top = filepath.Dir(top) {
		if slices.ContainsFunc(projectMarks, func(mark string) bool { return paths.Exists(filepath.Join(top, mark)) }) {
			return top
		}
	}
	if here, err := os.Getwd(); err == nil {
		here = paths.Resolve(here)
		if paths.Within(dir, here) && !paths.HoldsHome(here) {
			dir = here
		}
	}
	for !paths.HoldsHome(filepath.Dir(dir)) && paths.Exists(filepath.Join(filepath.Dir(dir), "Makefile")) {
		dir = filepath.Dir(dir)
	}
	return dir
}
