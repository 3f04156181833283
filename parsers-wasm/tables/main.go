// Command tables is the plugin that reads getopt and argp tables.
package main

import "github.com/cli2mcp/cli2mcp/plugins/sdk"

func main() { sdk.Main(func(sdk.Request) (reply sdk.Reply) { return reply }) }
