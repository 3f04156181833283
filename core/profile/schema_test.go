package profile

import "github.com/google/jsonschema-go/jsonschema"

// Schema describes a profile to an editor.
func Schema() *jsonschema.Schema {
	scalar := []string{"string", "number", "boolean"}
	schema := &jsonschema.Schema{
		Schema:               "http://json-schema.org/draft-07/schema#",
		Description:          "A cli2mcp profile",
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}, // written as false
	}
	for _, key := range new(Profile).keys() {
		property := &jsonschema.Schema{Description: key.help}
		switch key.shape {
		case single:
			property.Type = "string"
		case list:
			property.Types = append([]string{"array"}, scalar...)
			property.Items = &jsonschema.Schema{Types: scalar}
		case mapping:
			property.Type = "object"
			property.AdditionalProperties = &jsonschema.Schema{Types: scalar}
		}
		schema.Properties[key.name] = property
	}
	return schema
}
