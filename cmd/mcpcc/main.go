// Command mcpcc wraps a C or C++ compiler, and gives each program that it links an MCP server.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/cmd/mcpcc/early"
	"github.com/cli2mcp/cli2mcp/core/mcpcc"
	"github.com/cli2mcp/cli2mcp/plugins"
)

const usage = `Compile as gcc or clang does, and give each linked program a sandboxed MCP server.

Usage:
  mcpcc [options] -- COMPILER_ARG...
  mcpcc ARG...                          options and the compiler's arguments, mixed

Options:
  --mcpcc-cc COMPILER         The real compiler (default: $MCPCC_CC, $CC, clang, gcc)
  --mcpcc-artifacts-dir DIR   Where artifacts go (default: $MCPCC_ARTIFACTS_DIR, the program's folder)
  --mcpcc-mcp-json-out FILE   The bundle (default: PROGRAM.mcp.json)
  --mcpcc-server-out FILE     The server (default: PROGRAM.mcp-server)
  --mcpcc-manifest-out FILE   The manifest (default: PROGRAM.mcpcc-manifest.json)
  --mcpcc-llm-mode MODE       required, best-effort or off (default: $MCPCC_LLM_MODE, required if there is a key)
  --mcpcc-llm-model ID        The model (default: $MCPCC_LLM_MODEL, openai/gpt-4o-mini)
  --mcpcc-cache-dir DIR       The cache (default: $MCPCC_CACHE_DIR, ~/.cache/mcpcc)
  --mcpcc-verbose             Say what is done, on stderr
  --mcpcc-print-cc            Print the real compiler's path
  --mcpcc-print-header        Print mcpcc_annot.h
  --mcpcc-version             Show the version
  --mcpcc-help                Show this help

Environment:
  OPENROUTER_API_KEY          The key for generated descriptions
  MCPCC_OPENROUTER_BASE_URL   Any compatible API, in place of OpenRouter
  MCPCC_ALLOW_NO_LLM=1        Allows the mode off

The exit code is the compiler's; or 2 for a usage error, or 70 if only the artifacts failed.
`

func main() {
	plugins.HostIfAsked()
	switch command := early.Command; {
	case early.Bundle != "":
		serveBundle(filepath.Clean(early.Bundle))
	case command.Help:
		fmt.Print(usage)
	case command.Version:
		fmt.Println("mcpcc", frontend.Version)
	case command.PrintHeader:
		fmt.Print(mcpcc.Header)
	case command.PrintCC:
		fmt.Println(strings.Join(command.Compiler, " "))
	default:
		os.Exit(mcpcc.Link(command, frontend.Version))
	}
}
