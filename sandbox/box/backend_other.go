//go:build !linux || !(amd64 || arm64)

package box

import (
	"runtime"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/unconfined"
)

func backend() sandbox.Backend {
	return unconfined.Backend{
		Reason: "the sandbox needs Linux on amd64 or arm64, and this is " + runtime.GOOS + "/" + runtime.GOARCH,
	}
}
