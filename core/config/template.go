package config

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
)

const (
	maxExpanded = 1 << 20
	// maxAllExpanded bounds what templates add to the whole file.
	maxAllExpanded = 4 << 20
	maxNesting     = 16
)

var errValueTooLarge = fmt.Errorf("a value grows past the limit of %d MiB", maxExpanded>>20)

// placeholder matches {{NAME}} and {{{NAME}}}, and leaves alone the {{.Field}} of other templates.
var placeholder = text.Pattern(`\{\{\{\s*([A-Za-z_]\w*)\s*\}\}\}|\{\{\s*([A-Za-z_]\w*)\s*\}\}`)

// expand replaces each {{NAME}} with one of the file's variables, or else the environment's. One
// that is not set is an error: left empty, it could turn a grant of a folder into a grant of /.
func (f *File) expand(text string) (string, error) { return f.expandWithin(text, nil) }

// expandWithin takes the names of the variables that are being expanded.
func (f *File) expandWithin(text string, within []string) (string, error) {
	if len(text) > maxExpanded {
		return "", errValueTooLarge
	}
	var expanded strings.Builder
	for {
		match := placeholder().FindStringIndex(text)
		if match == nil {
			return expanded.String() + text, nil
		}
		value, err := f.lookUp(strings.Trim(text[match[0]:match[1]], "{} \t\r\n\f"), within)
		if err != nil {
			return "", err
		}
		expanded.WriteString(text[:match[0]])
		expanded.WriteString(value)
		text = text[match[1]:]
		f.expanded += len(value)
		if expanded.Len()+len(text) > maxExpanded {
			return "", errValueTooLarge
		}
		if f.expanded > maxAllExpanded {
			return "", fmt.Errorf("variables add more than the limit of %d MiB to the file", maxAllExpanded>>20)
		}
	}
}

// Variables returns, as KEY=VALUE pairs, the entries' variables and every {{NAME}} that the file uses.
func (f *File) Variables() (pairs []string) {
	for _, entry := range f.Entries {
		pairs = append(pairs, entry.Env...)
	}
	for _, values := range []map[string]string{f.fromEnvironment, f.values} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			pairs = append(pairs, name+"="+values[name])
		}
	}
	return pairs
}

func (f *File) lookUp(name string, within []string) (string, error) {
	if value, known := f.values[name]; known {
		return value, nil
	}
	variable := f.root.Get("variables").Get(name)
	// A variable may take its own name from the environment: `KEY: "{{KEY}}"`.
	if variable == nil || variable.Kind != yamltree.Scalar || slices.Contains(within, name) {
		value := os.Getenv(name)
		if value == "" {
			return "", fmt.Errorf("{{%s}} is not set: define it under variables, or in the environment", name)
		}
		f.fromEnvironment[name] = value
		return value, nil
	}
	if len(within) == maxNesting {
		return "", fmt.Errorf("variables refer to each other more than %d deep", maxNesting)
	}
	value, err := f.expandWithin(variable.Text, append(within, name))
	if err != nil {
		return "", err
	}
	f.values[name] = value
	return value, nil
}
