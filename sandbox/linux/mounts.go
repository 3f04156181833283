//go:build linux && (amd64 || arm64)

package linux

import (
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// mounts says how a call's view of the machine, which is read-only, departs from that.
type mounts struct {
	// writable holds the outermost paths that it may write. What must not change inside them is the gate's care.
	writable []string
	// hidden holds paths, outside those, that it must not read.
	hidden []string
}

func planMounts(policy sandbox.Policy, privateDir string, hidden []string) mounts {
	writable := slices.Concat(policy.Paths(sandbox.ReadWrite), policy.Ungated())
	if privateDir != "" {
		writable = append(writable, privateDir)
	}
	return mounts{writable: paths.Outermost(writable), hidden: paths.Outermost(hidden)}
}
