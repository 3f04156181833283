package mcpcc

import (
	"cmp"
	"encoding/json"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/bundle"
	"github.com/cli2mcp/cli2mcp/core/plainjson"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

const mcpSpecVersion = "2025-11-25"

// The schemas' fields are in the order of their keys, as the bundle's are.
type (
	objectSchema struct {
		AdditionalProperties bool                   `json:"additionalProperties"`
		Properties           map[string]valueSchema `json:"properties"`
		Required             []string               `json:"required,omitempty"`
		Type                 string                 `json:"type"`
	}
	valueSchema struct {
		Description string       `json:"description,omitempty"`
		Items       *valueSchema `json:"items,omitempty"`
		Type        valueType    `json:"type"`
	}
)

func (p *program) bundle(binaryPath, version string) bundle.Bundle {
	b := bundle.Bundle{Binary: bundle.Binary{Path: binaryPath}, MCPSpecVersion: mcpSpecVersion, MCPCCVersion: version}
	for _, t := range p.tools() {
		extension := bundle.Extension{Exec: t.exec, Kind: "raw"}
		if !t.isRaw() {
			extension.Kind, extension.ArgvMapping = "structured", t.mapping()
		}
		b.Tools = append(b.Tools, bundle.Tool{
			Name: t.name, Title: t.title, Description: t.description.words,
			InputSchema: schemaOf(t.params()), OutputSchema: schemaOf(resultFields()), Extension: extension,
		})
	}
	return b
}

func (t *toolDraft) mapping() *bundle.ArgvMapping {
	mapping := &bundle.ArgvMapping{Options: []bundle.Option{}, PositionalProperty: argv.ArgsKey}
	for i, flag := range t.flags {
		style := "separate"
		if flag.attached || flag.arity == spec.OptionalValue {
			style = "attached"
		}
		mapping.Options = append(mapping.Options, bundle.Option{
			Property: flag.key, Long: flag.long, Short: flag.short, Arg: string(flag.arity),
			TakesValue: new(flag.arity != spec.NoValue), ValueStyle: style, Repeatable: flag.repeat, Position: i,
		})
	}
	return mapping
}

func resultFields() []*param {
	field := func(key string, kind valueType) *param { return &param{key: key, kind: kind, required: true} }
	return []*param{
		field("stdout", stringType), field("stderr", stringType), field("exitCode", integerType), field("durationMs", integerType),
		field("timedOut", booleanType), field("truncatedStdout", booleanType), field("truncatedStderr", booleanType),
	}
}

func schemaOf(params []*param) json.RawMessage {
	schema := objectSchema{Type: "object", Properties: map[string]valueSchema{}}
	for _, p := range params {
		value := valueSchema{Type: p.kind}
		if p.isList() {
			value = valueSchema{Type: "array", Items: new(value)}
		}
		value.Description = cmp.Or(p.description.words, p.placeholder())
		if schema.Properties[p.key] = value; p.required {
			schema.Required = append(schema.Required, p.key)
		}
	}
	return encode(schema)
}

// placeholder describes a flag of which only the table is known.
func (p *param) placeholder() string {
	switch p.arity {
	case spec.NoValue:
		return "Pass " + p.spelling() + "."
	case spec.RequiredValue:
		return "The value for " + p.spelling() + "."
	case spec.OptionalValue:
		return "The value for " + p.spelling() + `, or "" for the bare flag.`
	}
	return ""
}

func encode(value any) []byte {
	text, _ := plainjson.Text(value, "  ") // artifacts hold only strings, whole numbers and booleans
	return []byte(text + "\n")
}
