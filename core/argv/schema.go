package argv

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Detail trades a schema's size against what it says.
type Detail struct {
	// Sentence is the longest description of a flag, in bytes. With 0 there is none.
	Sentence int
	// MaxBytes leaves out the flags past that size, if it is set. Calls can still use them.
	MaxBytes int
	// Permits, if set, leaves out the flags that it rejects.
	Permits func(*spec.Option) bool
}

// Schema is the tool's input schema, with properties in the order of the help.
// It writes one property at a time: a jsonschema.Schema is large, and a tree of them slows a start.
func (t *Table) Schema(detail Detail) json.RawMessage {
	out := []byte(`{"type":"object","properties":{`)
	for _, p := range t.properties {
		if detail.MaxBytes > 0 && len(out) > detail.MaxBytes {
			break
		}
		if detail.Permits != nil && !detail.Permits(p.option) {
			continue
		}
		sentence := detail.Sentence
		if p.level < len(t.chain)-1 || p.option.Inherited {
			sentence = 0 // the parent's tool describes it
		}
		schema := p.schema(sentence)
		out = append(appendProperty(out, p.key, &schema), ',')
	}
	args := jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}, Description: t.describeArgs()}
	out = append(appendProperty(out, ArgsKey, &args), ',')
	out = appendProperty(out, StdinKey, &jsonschema.Schema{Type: "string", Description: "Text for standard input."})
	return append(out, `},"additionalProperties":false}`...)
}

// nothing is the schema that no value fits, which JSON writes as false.
var nothing = &jsonschema.Schema{Not: &jsonschema.Schema{}}

// newObject returns the schema of an object that has only the properties that are added to it.
func newObject() *jsonschema.Schema {
	return &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: nothing,
	}
}

func addProperty(object *jsonschema.Schema, key string, schema *jsonschema.Schema) {
	object.Properties[key] = schema
	object.PropertyOrder = append(object.PropertyOrder, key)
}

// Row is one property, for people to read.
type Row struct {
	Key, Type, Flags, Description string
}

// Summary says what a command does, as briefly as a Row describes a flag.
func Summary(command *spec.Command) string { return text.Sentence(command.Summary, 80) }

// Rows lists the properties that stand for flags.
func (t *Table) Rows() []Row {
	rows := make([]Row, len(t.properties))
	for i, p := range t.properties {
		schema := p.schema(80)
		rows[i] = Row{p.key, schema.Type, strings.Join(p.option.Names, ", "), schema.Description}
		if schema.Items != nil {
			rows[i].Type = schema.Items.Type + "[]"
		}
	}
	return rows
}

func (t *Table) describeArgs() string {
	command := t.chain[len(t.chain)-1]
	var operands []string
	for _, positional := range command.Positionals {
		operand := positional.Placeholder
		if positional.Repeat {
			operand += "..."
		}
		if !positional.Required {
			operand = "[" + operand + "]"
		}
		operands = append(operands, operand)
	}
	description := "Operands and other arguments, as they are"
	if len(command.Subcommands) > 0 {
		description = "A subcommand and its arguments, as they are"
	} else if len(operands) > 0 {
		description += ": " + text.Shorten(strings.Join(operands, " "), 200)
	}
	if input := inputFlag(command); input != "" {
		description += ". Keys apply to the output: write an input's own flags here, then " + input + " and its name"
	}
	return description + "."
}

// schema keeps to the subset of JSON Schema that every client accepts.
func (p *property) schema(sentence int) jsonschema.Schema {
	value := jsonschema.Schema{Type: "string"}
	switch {
	case p.option.Value == spec.NoValue:
		value.Type = "boolean"
	case p.isEnum():
		for _, choice := range p.option.Choices {
			value.Enum = append(value.Enum, choice)
		}
	case p.isNumeric():
		value.Type = string(p.option.Type)
	}
	if p.isList() {
		value = jsonschema.Schema{Type: "array", Items: new(value)}
	}
	if sentence > 0 {
		value.Description = p.describe(sentence)
	}
	return value
}

func (p *property) describe(sentence int) string {
	option := p.option
	description := text.Sentence(option.Description, sentence)
	var notes []string
	if option.Required {
		notes = append(notes, "required")
	}
	if takesCommand(option) {
		notes = append(notes, "a command, one word an item")
	}
	if option.Leading && option.Repeat {
		notes = append(notes, "passed before the other keys; flags that must precede it go with it in "+ArgsKey)
	}
	if option.Count > 1 {
		notes = append(notes, strconv.Itoa(option.Count)+" values")
	}
	if len(option.Choices) > 0 && !p.isEnum() && !strings.Contains(description, option.Choices[len(option.Choices)-1]) {
		notes = append(notes, text.Shorten(strings.Join(option.Choices, "|"), sentence))
	}
	if option.Value == spec.OptionalValue {
		notes = append(notes, `"" for the bare flag`)
	}
	if option.Default != "" && option.Default != "false" && len(option.Default) < sentence/2 {
		notes = append(notes, "default "+option.Default)
	}
	if len(notes) == 0 {
		return description
	}
	return strings.TrimSpace(strings.TrimSuffix(description, ".") + " (" + strings.Join(notes, "; ") + ")")
}
