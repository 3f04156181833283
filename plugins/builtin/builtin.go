// Package builtin embeds the plugins that ship with cli2mcp. `make wasm` rebuilds them from parsers-wasm.
package builtin

import _ "embed"

//go:embed help.wasm
var help []byte

// Help names the module that reads help pages.
const Help = "help"

// Module returns a built-in module, or nil.
func Module(name string) []byte {
	if name == Help {
		return help
	}
	return nil
}
