// Package bundle is the <bin>.mcp.json format that mcpcc writes, and the tools that it defines.
//
// Read checks every tool's mapping, so a fault in one is reported at start-up and not by a call.
package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/mcpcc/driver"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/textfile"
)

// The end of the name of the tool that takes a whole argv, and the property that holds it.
const (
	RawSuffix = ".run_raw"
	ArgvKey   = "argv"
)

var maxBundle = textfile.Size{Bytes: 16 << 20, Objects: 100_000, Values: 500_000}

// Bundle describes one compiled program. Fields are in the order of their keys, since the file's keys are sorted.
type Bundle struct {
	Binary         Binary `json:"binary"`
	MCPSpecVersion string `json:"mcpSpecVersion"`
	MCPCCVersion   string `json:"mcpccVersion"`
	Tools          []Tool `json:"tools"`
}

// Binary says where the program is and where it runs. Relative paths start at the bundle's folder.
type Binary struct {
	DefaultCwd *string `json:"defaultCwd"`
	Path       string  `json:"path"`
}

// Tool is an MCP tool, with how to run it.
type Tool struct {
	Description  string          `json:"description"`
	InputSchema  json.RawMessage `json:"inputSchema"`
	Name         string          `json:"name"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Title        string          `json:"title,omitempty"`
	Extension    Extension       `json:"x-mcpcc"`
}

// Extension is a tool's x-mcpcc object.
type Extension struct {
	ArgvMapping *ArgvMapping `json:"argvMapping,omitempty"`
	Exec        Exec         `json:"exec"`
	// Kind is "structured" or "raw". A reader goes by RawSuffix instead.
	Kind string `json:"kind"`
}

// Exec holds a tool's limits. One that is left out has its default.
type Exec struct {
	MaxStderrBytes *uint64 `json:"maxStderrBytes,omitempty"`
	MaxStdoutBytes *uint64 `json:"maxStdoutBytes,omitempty"`
	TimeoutMs      *uint64 `json:"timeoutMs,omitempty"`
}

// The defaults of Exec.
const (
	DefaultTimeoutMs = 30_000
	DefaultMaxBytes  = 1 << 20
)

// ArgvMapping lists a structured tool's flags in the order in which they are passed.
type ArgvMapping struct {
	// ArgsParam is the older key for PositionalProperty.
	ArgsParam          string   `json:"argsParam,omitempty"`
	Options            []Option `json:"options"`
	PositionalProperty string   `json:"positionalProperty,omitempty"`
}

// Option maps a property to a flag.
type Option struct {
	// Arg is none, required or optional.
	Arg  string `json:"arg,omitempty"`
	Long string `json:"long,omitempty"`
	// Param is the older key for Property.
	Param      string `json:"param,omitempty"`
	Position   int    `json:"position"`
	Property   string `json:"property"`
	Repeatable bool   `json:"repeatable"`
	Short      string `json:"short,omitempty"`
	TakesValue *bool  `json:"takesValue,omitempty"`
	// ValueStyle is separate or attached.
	ValueStyle string `json:"valueStyle,omitempty"`
}

// Read loads a bundle.
func Read(path string) (*Bundle, error) {
	data, err := textfile.ReadJSON(path, maxBundle)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*Bundle, error) {
	var b Bundle
	if err := json.Unmarshal(data, &b); err != nil {
		return nil, textfile.LocateJSON(path, data, 0, err)
	}
	var err error
	switch {
	case b.MCPSpecVersion == "":
		err = errors.New("mcpSpecVersion is missing")
	case b.Binary.Path == "":
		err = errors.New("binary.path is missing")
	case len(b.Tools) == 0:
		err = errors.New("it has no tools")
	}
	for i := 0; i < len(b.Tools) && err == nil; i++ {
		_, err = b.Tools[i].table()
		if err != nil {
			err = fmt.Errorf("tool %d (%.80q): %w", i+1, b.Tools[i].Name, err)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; link the program again to rewrite it", path, err)
	}
	return &b, nil
}

// program finds the binary for the bundle at path. One that lies beside the bundle under the
// bundle's name wins, so that the files can be copied elsewhere together.
func (b *Bundle) program(path string) string {
	beside := filepath.Join(filepath.Dir(path), filepath.Base(b.Binary.Path))
	named := paths.From(filepath.Dir(path), b.Binary.Path)
	if driver.IsFile(beside) && (beside == strings.TrimSuffix(path, driver.BundleSuffix) || !driver.IsFile(named)) {
		return beside
	}
	return named
}
