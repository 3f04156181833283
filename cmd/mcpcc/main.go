// Command mcpcc wraps a C or C++ compiler, and gives each program that it links an MCP server.
package main

import (
	"os"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/bundle"
	"github.com/cli2mcp/cli2mcp/plugins"
)

func main() {
	plugins.HostIfAsked()
	self, _ := os.Executable()
	if program, isServer := strings.CutSuffix(self, bundle.ServerSuffix); isServer {
		serveBundle(program+bundle.Suffix, os.Args[1:])
	}
}
