// Package plainjson writes JSON for people and models to read, with <, > and & left as they are.
package plainjson

import (
	"encoding/json"
	"strings"
)

// Text returns a value as JSON with no line break at its end. An empty indent gives one line.
func Text(value any, indent string) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}
