// Package builtin embeds the plugins that ship with cli2mcp. `make wasm` rebuilds them from parsers-wasm.
package builtin

import _ "embed"

var (
	//go:embed help.wasm
	help []byte
	//go:embed manual.wasm
	manual []byte
	//go:embed tables.wasm
	tables []byte
)

// The built-in modules: one reads help pages, one manuals, and one getopt and argp tables.
const (
	Help   = "help"
	Manual = "manual"
	Tables = "tables"
)

// Module returns a built-in module, or nil.
func Module(name string) []byte {
	return map[string][]byte{Help: help, Manual: manual, Tables: tables}[name]
}
