package toolset

import (
	"os"
	"runtime"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/clients"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/undo"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// trust is what the server relies on, and so what no call may change.
type trust struct {
	files, pluginDirs []string
	cacheDir          string
}

// shields adds the server's own files, and the settings that start servers, to what is trusted.
func (t trust) shields(host Host) sandbox.Shields {
	home, _ := os.UserHomeDir() // without one, only variables say where settings are
	folders := []string{t.cacheDir, config.ProfilesDir(), config.CallCachesDir()}
	hidden := named(append([]string{host.Audit.Path()}, host.Secrets...))
	slices.Sort(hidden)
	return sandbox.Shields{
		Trusted:  named(slices.Concat(t.files, t.pluginDirs, folders)),
		RunLater: clients.AllUserFiles(clients.Machine{OS: runtime.GOOS, Home: home, Getenv: os.Getenv}),
		Hidden:   slices.Compact(hidden),
	}
}

func named(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// newBox hides the journal of undo from every entry. A grant with no gate cannot hide it, and may
// cover its place only while there is none.
func newBox(config box.Config, keepsJournal bool) (*box.Box, error) {
	hiding := config
	hiding.Hidden = named(append(slices.Clone(config.Hidden), undo.Dir()))
	confined, err := box.New(hiding)
	if err != nil && !keepsJournal && !paths.Exists(undo.Dir()) {
		return box.New(config)
	}
	return confined, err
}

// settle drops a cache that calls can change, and returns whatever else they can.
func (t *trust) settle(confined *box.Box) (exposed []string) {
	caches := []string{t.cacheDir, config.CallCachesDir()} // the box has dropped the latter itself
	exposed = slices.DeleteFunc(slices.Clone(confined.Exposed), func(path string) bool {
		return slices.Contains(caches, path)
	})
	if slices.Contains(confined.Exposed, t.cacheDir) || confined.CheckLinks(t.cacheDir) != nil {
		t.cacheDir = ""
	}
	return exposed
}
