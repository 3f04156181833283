package toolset

import (
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// callPolicy adds the profile's read-only subcommands, unless a shell or a fixed subcommand gives a
// call's first word another meaning.
func (p *Program) callPolicy(root *spec.Command) callpolicy.Policy {
	policy := p.options.Calls
	fixed := p.options.FixedArgs
	startsAtTop := len(fixed) == 0 || strings.HasPrefix(fixed[0], "-") && len(root.Subcommands) > 0
	if startsAtTop && p.options.Shell == "" {
		policy.Reads = slices.Concat(policy.Reads, p.Profile.ReadOnly)
	}
	return policy
}

// reading returns a call.Entry's Reading. The cache stays, since a read such as `go vet` cannot do without.
func reading(full *box.Box) func() (*box.Box, error) {
	if full.Policy.Off || !slices.ContainsFunc(full.Policy.Rules, sandbox.Rule.GrantsWriting) {
		return nil
	}
	return sync.OnceValues(func() (*box.Box, error) {
		policy := full.Policy.WithoutWrites()
		policy.Scratch = full.Policy.Scratch
		return full.Under(policy)
	})
}
