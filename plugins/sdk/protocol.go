// Package sdk is the plugin protocol, and the entry point for plugins written in Go.
//
// A plugin is a WASI command that reads one Request from stdin and writes one Reply to stdout,
// both as JSON. Each side ignores keys that it does not know.
package sdk

import "github.com/cli2mcp/cli2mcp/core/spec"

// ABI is the version of the protocol.
const ABI = 1

// Kind names the sort of input in a Request. A plugin answers a kind that it does not know
// with confidence 0.
type Kind string

// The kinds.
const (
	// Help is the output of a program's help command, in Input.
	Help Kind = "help"
	// Flags is a page that the command's help points to for more flags, in Input. Other commands may share it.
	Flags Kind = "flags"
	// Commands is the program's listing of the command's subcommands, or its completion of them, in Input.
	Commands Kind = "commands"
	// Manual is a manual page, in Input: its roff source with every .so file in place, or the page as
	// a program printed it. A plugin declines one that is not about the command that Name and Path give.
	Manual Kind = "manual"
	// CSource is one preprocessed C or C++ file without its system headers, in Input.
	CSource Kind = "c-source"
	// ELF is a linked program, in Data. Sections that hold debugging information may be cut out.
	ELF Kind = "elf"
)

// Request asks a plugin to describe one command.
type Request struct {
	ABI  int  `json:"abi"`
	Kind Kind `json:"kind"`
	// Name is the program's base name.
	Name string `json:"name"`
	// Path lists the subcommands that lead to this page; it is empty for the program's own.
	Path []string `json:"path,omitempty"`
	// Input is valid UTF-8 with LF line ends, free of terminal escapes and overstrikes.
	Input string `json:"input"`
	// Data is base64 on the wire.
	Data []byte `json:"data,omitempty"`
}

// Reply is a plugin's reading of a Request.
type Reply struct {
	ABI int `json:"abi"`
	// Confidence runs from 0, "not mine", to 1. The highest wins.
	Confidence float64 `json:"confidence"`
	// Format names the layout that the plugin recognised, for people to read.
	Format  string       `json:"format,omitempty"`
	Command spec.Command `json:"command"`
}
