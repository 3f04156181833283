package mcpcc

import (
	"cmp"
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/bundle"
	"github.com/cli2mcp/cli2mcp/core/plainjson"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

const mcpSpecVersion = "2025-11-25"

func (p *program) bundle(binaryPath, version string) bundle.Bundle {
	b := bundle.Bundle{Binary: bundle.Binary{Path: binaryPath}, MCPSpecVersion: mcpSpecVersion, MCPCCVersion: version}
	for _, t := range p.tools() {
		extension := bundle.Extension{Exec: t.exec, Kind: "raw"}
		if !t.isRaw() {
			extension.Kind = "structured"
			extension.ArgvMapping = t.mapping()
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
		if flag.attached {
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
		field("stdout", stringType), field("stderr", stringType),
		field("exitCode", integerType), field("durationMs", integerType),
		field("timedOut", booleanType), field("truncatedStdout", booleanType), field("truncatedStderr", booleanType),
	}
}

// schemaOf returns the schema of an object with its keys sorted, as all of a bundle's are.
func schemaOf(params []*param) json.RawMessage {
	schema := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}, // written as false
	}
	for _, p := range params {
		value := &jsonschema.Schema{Type: string(p.kind)}
		if p.isList() {
			value = &jsonschema.Schema{Type: "array", Items: value}
		}
		value.Description = cmp.Or(p.description.words, p.placeholder())
		schema.Properties[p.key] = value
		if p.required {
			schema.Required = append(schema.Required, p.key)
		}
	}
	encoded := jsontext.Value(encode(schema))
	_ = encoded.Canonicalize() // it has just been encoded, so it is valid
	return json.RawMessage(encoded)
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
