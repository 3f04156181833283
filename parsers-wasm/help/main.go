// Command help is the built-in plugin that reads help text. It declines every other kind of request.
package main

import (
	"github.com/cli2mcp/cli2mcp/parsers-wasm/help/helptext"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

func main() {
	sdk.Main(helptext.Parse)
}
