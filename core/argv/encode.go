package argv

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

// encode writes the keywords that this package sets, and no others. It stands in for the type's own
// MarshalJSON, which nearly doubles the time that a server for git takes to start.
func encode(schema *jsonschema.Schema) json.RawMessage { return appendSchema(nil, schema) }

func appendSchema(out []byte, schema *jsonschema.Schema) []byte {
	out = appendString(append(out, `{"type":`...), schema.Type)
	if schema.Items != nil {
		out = appendSchema(append(out, `,"items":`...), schema.Items)
	}
	if len(schema.Enum) > 0 {
		choices, _ := json.Marshal(schema.Enum) // they are strings
		out = append(append(out, `,"enum":`...), choices...)
	}
	if schema.Description != "" {
		out = appendString(append(out, `,"description":`...), schema.Description)
	}
	if schema.Properties != nil {
		out = append(out, `,"properties":{`...)
		for i, key := range schema.PropertyOrder {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendProperty(out, key, schema.Properties[key])
		}
		out = append(out, '}')
	}
	if len(schema.Required) > 0 {
		keys, _ := json.Marshal(schema.Required) // they are strings
		out = append(append(out, `,"required":`...), keys...)
	}
	if schema.AdditionalProperties == nothing {
		out = append(out, `,"additionalProperties":false`...)
	}
	return append(out, '}')
}

func appendProperty(out []byte, key string, schema *jsonschema.Schema) []byte {
	out = append(appendString(out, key), ':')
	return appendSchema(out, schema)
}

// appendString escapes as encoding/json does, so that a schema has the size that it will have on the wire.
func appendString(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return append(out, quoted...)
}
