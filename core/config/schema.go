package config

import "github.com/google/jsonschema-go/jsonschema"

// Schema describes a config file to an editor.
func Schema() *jsonschema.Schema {
	entry := &jsonschema.Schema{
		Required:             []string{"command"},
		Properties:           propertiesAt(inEntry),
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}, // written as false
	}
	entry.Properties["command"] = schemaOf("The program, with any fixed arguments", "string", "array")
	entry.Properties["args"] = schemaOf("Fixed arguments", "array")

	file := &jsonschema.Schema{
		Schema:      "http://json-schema.org/draft-07/schema#",
		Description: "A cli2mcp config file",
		Type:        "object",
		Required:    []string{"servers"},
		Properties:  propertiesAt(atTop),
	}
	file.Properties["servers"] = &jsonschema.Schema{Type: "array", Items: withBenchmarkKeys(entry)}
	file.Properties["variables"] = schemaOf("Values for {{NAME}}", "object")
	file.Properties["tests"] = schemaOf("Tests for cli2mcp check", "array")
	return file
}

func propertiesAt(where place) map[string]*jsonschema.Schema {
	properties := map[string]*jsonschema.Schema{}
	for _, option := range new(Settings).keyed(where) {
		properties[option.key()] = option.schema()
	}
	return properties
}

// schema always allows a string, since any value may be a {{VARIABLE}}.
func (o *Option) schema() *jsonschema.Schema {
	if o.Argument == "" {
		return schemaOf(o.Description(), "boolean", "string")
	}
	schema := schemaOf(o.Description(), "string", "integer")
	if o.value.repeatable {
		schema.Types = append(schema.Types, "array")
		schema.Items = schemaOf("", "string", "integer")
	}
	if o.value.takesMap {
		schema.Types = append(schema.Types, "object")
	}
	return schema
}

func schemaOf(description string, types ...string) *jsonschema.Schema {
	return &jsonschema.Schema{Description: description, Types: types}
}
