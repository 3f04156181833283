// Command tables is the built-in plugin that reads getopt and argp tables, from a linked program or
// from a preprocessed source. It declines every other kind of request.
package main

import (
	"github.com/cli2mcp/cli2mcp/parsers-wasm/tables/csource"
	"github.com/cli2mcp/cli2mcp/parsers-wasm/tables/program"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

func main() { sdk.Main(extract) }

func extract(request sdk.Request) (reply sdk.Reply) {
	switch request.Kind {
	case sdk.ELF:
		reply = program.Extract(request.Data)
	case sdk.CSource:
		reply = csource.Extract(request.Input)
	}
	if reply.Confidence > 0 {
		reply.Command.Name = request.Name
	}
	return reply
}
