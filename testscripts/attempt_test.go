//go:build linux

package testscripts

import (
	"fmt"
	"os"

	"github.com/cli2mcp/cli2mcp/sandbox/attempt"
)

// attemptMain is the program `attempt ACTION TARGET`.
func attemptMain() {
	if len(os.Args) != 3 {
		fmt.Println("Usage: attempt [options] ACTION TARGET\n\nOptions:\n  --help  Show this help")
		return
	}
	attempt.Main(os.Args[1], os.Args[2])
}
