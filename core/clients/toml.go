package clients

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFormat keeps each server in a table of its own.
type tomlFormat struct{ keyed }

func (tomlFormat) decode(text string) (settings map[string]any, err error) {
	err = toml.Unmarshal([]byte(text), &settings)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := located.Position()
		err = fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return settings, err
}

func (tomlFormat) add(text, section, name string, fields object) string {
	var table strings.Builder
	if strings.TrimSpace(text) != "" {
		table.WriteString("\n")
	}
	fmt.Fprintf(&table, "[%s.%s]\n", section, bareKey(name))
	for _, f := range fields {
		fmt.Fprintf(&table, "%s = %s\n", f.key, inline(f.value))
	}
	return insertLines(text, len(text), table.String())
}

func (tomlFormat) set(text, section, name string, f field) string {
	pair := f.key + " = " + inline(f.value)
	if key, end, found := findPair(text, section, name, f.key); found {
		return splice(text, key, end, pair)
	}
	key, end, found := findPair(text, section, name, "command")
	if !found {
		return text
	}
	// What precedes the command's key, indentation or dotted keys, precedes the new one too.
	return insertLines(text, lineEnd(text, end), text[lineStart(text, key):key]+pair+"\n")
}

// findPair returns where the last key of a path starts, and where its value ends.
func findPair(text string, path ...string) (key, end int, found bool) {
	var parser unstable.Parser
	var table []string
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		node := parser.Expression()
		var keys []string
		for parts := node.Key(); parts.Next(); {
			keys = append(keys, string(parts.Node().Data))
			key = int(parts.Node().Raw.Offset)
		}
		if node.Kind != unstable.KeyValue {
			table = keys
		} else if slices.Equal(slices.Concat(table, keys), path) {
			return key, int(node.Raw.Offset + node.Raw.Length), true
		}
	}
	return 0, 0, false
}
