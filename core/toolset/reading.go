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
	if p.options.Shell == "" && p.fixesOnlyFlags(root) {
		policy.Reads = slices.Concat(policy.Reads, p.Profile.ReadOnly)
		policy.ScopeFlags = p.Profile.ScopeFlags
	}
	return policy
}

// fixesOnlyFlags reports whether each fixed argument is a flag, or surely the value of one.
func (p *Program) fixesOnlyFlags(root *spec.Command) bool {
	isValue := false
	for _, word := range p.options.FixedArgs {
		if !isValue && !strings.HasPrefix(word, "-") {
			return false
		}
		takesValue := func(option spec.Option) bool {
			return option.Value == spec.RequiredValue && slices.Contains(option.Names, word)
		}
		isValue = !isValue && (slices.Contains(p.Profile.ScopeFlags, word) || slices.ContainsFunc(root.Options, takesValue))
	}
	return len(p.options.FixedArgs) == 0 || len(root.Subcommands) > 0
}

// reading returns a call.Entry's Reading. The cache stays, since a read such as `go vet` is slow without,
// unless this machine confines calls better that way.
func reading(full *box.Box) func() (*box.Box, error) {
	if full.Policy.Off || !slices.ContainsFunc(full.Policy.Rules, sandbox.Rule.GrantsWriting) {
		return nil
	}
	return sync.OnceValues(func() (*box.Box, error) {
		policy := full.Policy.WithoutWrites()
		policy.ForReads = true
		cached := policy
		cached.Scratch = full.Policy.Scratch
		confined, err := full.Under(cached)
		if err != nil || len(confined.Gaps) == 0 {
			return confined, err
		}
		uncached, err := full.Under(policy)
		if err != nil || len(uncached.Gaps) < len(confined.Gaps) {
			return uncached, err
		}
		return confined, nil
	})
}
