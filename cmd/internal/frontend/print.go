package frontend

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/cli2mcp/cli2mcp/core/plainjson"
)

// Printable keeps text from a file or a plugin from steering the terminal or breaking a table.
func Printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

// PrintJSON writes a value to standard output, on one line if indent is empty.
func PrintJSON(value any, indent string) error {
	text, err := plainjson.Text(value, indent)
	if err != nil {
		return err
	}
	_, err = fmt.Println(text)
	return err
}
