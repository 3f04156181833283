package toolset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// caching gives each entry a cache of its own. What one entry's call leaves there could otherwise
// run with another's secrets, or past its call policy.
func caching(options config.Options) box.Caching {
	env := slices.Clone(options.Env)
	for i, pair := range env {
		if key, _, _ := strings.Cut(pair, "="); slices.Contains(options.PassedOn, key) {
			env[i] = key // a token that is renewed is the same token
		}
	}
	identity, _ := json.Marshal([]any{ // these are only text
		options.Command, options.FixedArgs, options.Script, options.Shell, options.Name, options.ToolPrefix,
		options.Profiles, env, options.Calls,
	})
	return box.Caching{
		Root:     config.CallCachesDir(),
		Label:    argv.Name(cmp.Or(options.Name, filepath.Base(options.Command))),
		Identity: string(identity),
	}
}

// checkProfiles refuses a profile of the user's that calls could rewrite, since it decides what they are granted.
func (p *Program) checkProfiles(sandboxed *box.Box) error {
	for _, used := range p.Profiles.All {
		if used.File != "" && slices.Contains(sandboxed.Exposed, used.File) {
			return fmt.Errorf("calls could rewrite the profile %s: take it out of their writable grants, "+
				"or add --profile none", used.File)
		}
	}
	return nil
}

// okExit prefers the user's codes. Where a shell reads the arguments, a code may be another program's.
func (p *Program) okExit() []int {
	if len(p.options.OKExit) > 0 || p.options.Shell != "" {
		return p.options.OKExit
	}
	return p.Profiles.Own.OKExit
}
