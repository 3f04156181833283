// Package builtin embeds the plugins that ship with cli2mcp. `make wasm` rebuilds them from parsers-wasm.
package builtin

import _ "embed"

var (
	//go:embed help.wasm
	help []byte
	//go:embed tables.wasm
	tables []byte
)

// The built-in modules: one reads help pages, and one getopt and argp tables.
const (
	Help   = "help"
	Tables = "tables"
)

// Module returns a built-in module, or nil.
func Module(name string) []byte { return map[string][]byte{Help: help, Tables: tables}[name] }
