// Command manual is the built-in plugin that reads manual pages. It declines every other kind of request.
package main

import (
	"github.com/cli2mcp/cli2mcp/parsers-wasm/manual/manpage"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

func main() {
	sdk.Main(manpage.Parse)
}
