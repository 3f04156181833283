package toolset

import (
	"context"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

// fixed describes the fixed arguments to the argv builder. The help without them is read when a
// call first needs it. The served model stands in where the user chose it, or probes are not confined.
func (p *Program) fixed(served discover.Model) argv.Fixed {
	bare := func() *spec.Command {
		if p.Known != nil || len(p.options.HelpCommands) > 0 || p.TopHelpOnly {
			return served.At(nil)
		}
		program := discover.Program{
			Probes:      p.Probes,
			TopHelpOnly: true,
			Mask:        p.Mask,
			Plugins:     p.Plugins,
			CacheDir:    p.CacheDir,
			Refresh:     p.Refresh,
			Log:         hclog.NewNullLogger(), // many a shell has no --help
		}
		model := program.Outline(context.Background())
		return &model.Command
	}
	return argv.Fixed{Args: p.FixedArgs, Bare: sync.OnceValue(bare)}
}
