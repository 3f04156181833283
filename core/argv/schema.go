package argv

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Entry is a flag as a schema lists it.
type Entry struct {
	position int
	encoded  []byte
}

// Size is what the entry adds to a schema.
func (e Entry) Size() int { return len(e.encoded) }

// Entry describes the flag in up to sentence bytes. With 0, it says only what the key and the type do not tell.
func (f Flag) Entry(sentence int) Entry {
	const letterSentence = 48
	if sentence == 0 && len(f.property.key) == 1 {
		sentence = letterSentence
	}
	schema := f.property.schema(sentence)
	return Entry{f.property.position, append(appendProperty(nil, f.property.key, &schema), ',')}
}

// Schema is the tool's input schema, with the entries in the order of the help. Clients may check calls
// against it, so it should be closed only if it lists every key.
// It joins encoded properties: a jsonschema.Schema is large, and a tree of them slows a start.
func (t *Table) Schema(entries []Entry, closed bool) json.RawMessage {
	out := []byte(`{"type":"object","properties":{`)
	inHelpOrder := func(a, b Entry) int { return a.position - b.position }
	for _, entry := range slices.SortedFunc(slices.Values(entries), inHelpOrder) {
		out = append(out, entry.encoded...)
	}
	args := jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "string"}, Description: t.describeArgs()}
	stdin := jsonschema.Schema{Type: "string"}
	if len(t.chain) == 1 {
		stdin.Description = "Text for standard input."
	}
	out = append(appendProperty(out, ArgsKey, &args), ',')
	out = append(appendProperty(out, StdinKey, &stdin), '}')
	if closed {
		out = append(out, `,"additionalProperties":false`...)
	}
	return append(out, '}')
}

// Essentials says what cannot be guessed from a schema that has lost its descriptions.
func (t *Table) Essentials() string {
	return ArgsKey + ": " + t.describeArgs() + " " + StdinKey + ": Text for standard input. " +
		`Other keys are flags; "" gives one without its optional value. ` +
		"Keys have no order: where the order of flags matters, write them in " + ArgsKey + "."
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
	description := "Operands and other words"
	if len(command.Subcommands) > 0 {
		description = "A subcommand and its arguments"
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
	case p.isCount():
		value.Type = "integer"
	}
	if p.isList() {
		value = jsonschema.Schema{Type: "array", Items: new(value)}
	}
	value.Description = p.describe(sentence)
	return value
}

func (p *property) describe(sentence int) string {
	option := p.option
	var description string
	if sentence > 0 {
		description = text.Sentence(option.Description, sentence)
	}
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
	hasLooseChoices := sentence > 0 && len(option.Choices) > 0 && !p.isEnum()
	if hasLooseChoices && !strings.Contains(description, option.Choices[len(option.Choices)-1]) {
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
