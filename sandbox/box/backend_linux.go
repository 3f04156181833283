//go:build amd64 || arm64

package box

import (
	"sync"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux"
	"github.com/cli2mcp/cli2mcp/sandbox/unconfined"
)

var backend = sync.OnceValue(func() sandbox.Backend {
	kernel := linux.ThisKernel()
	if !kernel.Launches {
		return unconfined.Backend{Reason: kernel.NoLandlock}
	}
	return kernel
})
