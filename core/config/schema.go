package config

import (
	"cmp"
	"slices"

	"github.com/spf13/pflag"
)

// Schema is the part of JSON Schema that describes the file to an editor.
type Schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Additional  *bool              `json:"additionalProperties,omitempty"`
	If          *Schema            `json:"if,omitempty"`
	Then        *Schema            `json:"then,omitempty"`
}

// FileSchema derives the schema from the options, so that the two cannot drift apart.
func FileSchema(serverFlags *pflag.FlagSet) *Schema {
	of := func(description string, types ...string) *Schema {
		return &Schema{Description: description, Type: types}
	}
	option := func(flag *pflag.Flag) *Schema {
		_, usage := pflag.UnquoteUsage(flag)
		schema := of(usage, "string", "integer")
		if flag.Value.Type() == "bool" {
			schema.Type = []string{"boolean", "string"}
		} else if isRepeatable(flag) {
			schema.Type, schema.Items = append(schema.Type, "array"), of("", "string", "integer")
		}
		if flag.Name == "env" {
			schema.Type = append(schema.Type, "object")
		}
		return schema
	}
	entry := &Schema{Required: []string{"command"}, Additional: new(false), Properties: map[string]*Schema{
		"command": of("The program, with any fixed arguments", "string", "array"),
		"args":    of("Fixed arguments", "array"),
		"type":    of("cli gives one tool that takes a line of arguments", "string"),
	}}
	flags := entryFlags(&Options{})
	for _, key := range slices.Concat(entryKeys(flags), ownKeys) {
		if flag := flags.Lookup(cmp.Or(otherNames[key], flagName(key))); flag != nil {
			entry.Properties[key] = option(flag)
		} else if entry.Properties[key] == nil {
			entry.Properties[key] = of("Passed over")
		}
	}
	isOurs := &Schema{Properties: map[string]*Schema{"type": {Enum: []string{"cli"}}}}
	root := &Schema{
		Dialect: "http://json-schema.org/draft-07/schema#", Description: "A cli2mcp config file", Type: []string{"object"}, Required: []string{"servers"},
		Properties: map[string]*Schema{
			"servers":   {Type: []string{"array"}, Items: &Schema{Type: []string{"object"}, If: isOurs, Then: entry}},
			"variables": of("Values for {{NAME}}", "object"),
			"tests":     of("Tests for cli2mcp check", "array"),
		},
	}
	for _, key := range serverKeys(serverFlags) {
		root.Properties[key] = option(serverFlags.Lookup(flagName(key)))
	}
	return root
}
