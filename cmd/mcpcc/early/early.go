// Package early hands compile steps to the compiler while the program is still initialising.
//
// The server's libraries take longer to initialise than a compile step may cost. Go initialises
// a package once its imports are ready, and this one's are among the first.
package early

import (
	"os"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
)

var (
	// Bundle is the bundle to serve, if this binary is a server.
	Bundle string
	// Command is what is left for main to do, if it is not.
	Command driver.Command
)

func init() {
	// The server's helpers are this binary with a hidden first argument. Their packages are too heavy to import.
	if len(os.Args) >= 2 && strings.HasPrefix(os.Args[1], "--internal-") {
		return
	}
	Bundle = driver.OwnBundle()
	if Bundle == "" {
		Command = driver.Dispatch(os.Args[1:])
	}
}
