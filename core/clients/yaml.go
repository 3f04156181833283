package clients

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
)

// yamlFormat is Continue's: a list of servers, each with its name.
type yamlFormat struct{}

// yamlHeader holds the keys that Continue requires of every file.
const yamlHeader = "name: cli2mcp\nversion: 0.0.1\nschema: v1\n"

// yamlPair is one entry of a block mapping.
type yamlPair struct{ Key, Value *yaml.Node }

func (yamlFormat) decode(text string) (settings map[string]any, err error) {
	root, err := yamltree.Document([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("line %w", err)
	}
	if root == nil {
		return nil, nil
	}
	err = root.Decode(&settings)
	return settings, err
}

func (yamlFormat) entry(section any, name string) any {
	servers, _ := section.([]any)
	for _, server := range servers {
		if fields, _ := server.(map[string]any); fields["name"] == name {
			return fields
		}
	}
	return nil
}

func (yamlFormat) add(text, section, name string, fields object) string {
	item := func(indent string) string {
		return indent + "- name: " + inline(name) + "\n" + spellYAML(fields, indent+"  ")
	}
	pairs := rootPairs(text)
	if len(pairs) == 0 {
		return insertLines(text, len(text), yamlHeader+section+":\n"+item("  "))
	}
	pair := findKey(pairs, section)
	indent := indentOf(pairs[0].Key)
	if pair == nil {
		_, end := extent(text, &pairs[len(pairs)-1])
		return insertLines(text, end, indent+section+":\n"+item(indent+"  "))
	}
	start, end := extent(text, pair)
	if isBlock(pair.Value, yaml.SequenceNode) {
		return insertLines(text, end, item(indentOf(pair.Value)))
	}
	return splice(text, start, end, section+":"+endComment(pair)+"\n"+item(indent+"  "))
}

func (yamlFormat) set(text, section, name string, f field) string {
	pair := findKey(rootPairs(text), section)
	if pair == nil {
		return text
	}
	for _, server := range pair.Value.Content {
		pairs := blockPairs(server)
		if named := findKey(pairs, "name"); named != nil && named.Value.Value == name {
			return setYAML(text, pairs, f)
		}
	}
	return text
}

// setYAML sets a field in a block mapping. An object holds only keys that are new.
func setYAML(text string, pairs []yamlPair, f field) string {
	pair := findKey(pairs, f.key)
	fields := object{f}
	if inner, ok := f.value.(object); ok && pair != nil && len(blockPairs(pair.Value)) > 0 {
		pairs = blockPairs(pair.Value)
		pair = nil
		fields = inner
	}
	indent := indentOf(pairs[0].Key)
	lines := spellYAML(fields, indent)
	if pair == nil {
		_, end := extent(text, &pairs[len(pairs)-1])
		return insertLines(text, end, lines)
	}
	start, end := extent(text, pair)
	first, rest, _ := strings.Cut(lines[len(indent):], "\n")
	return splice(text, start, end, first+endComment(pair)+"\n"+rest)
}

func rootPairs(text string) []yamlPair {
	root, _ := yamltree.Document([]byte(text)) // an edit that breaks the text is caught when it is read back
	return blockPairs(root)
}

func isBlock(node *yaml.Node, kind yaml.Kind) bool {
	return node != nil && node.Kind == kind && node.Style&yaml.FlowStyle == 0
}

func blockPairs(node *yaml.Node) (pairs []yamlPair) {
	if !isBlock(node, yaml.MappingNode) {
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		pairs = append(pairs, yamlPair{pair[0], pair[1]})
	}
	return pairs
}

func findKey(pairs []yamlPair, key string) *yamlPair {
	if i := slices.IndexFunc(pairs, func(pair yamlPair) bool { return pair.Key.Value == key }); i >= 0 {
		return &pairs[i]
	}
	return nil
}

func indentOf(node *yaml.Node) string { return strings.Repeat(" ", max(node.Column-1, 0)) }

// extent returns where a pair's key starts, and where the last line of its value ends. The parser
// records no ends, so that one is found by indentation.
func extent(text string, pair *yamlPair) (start, end int) {
	key := pair.Key
	for range key.Line - 1 {
		start = lineEnd(text, start)
	}
	depth := len(indentOf(key))
	end = lineEnd(text, start)
	start = min(start+depth, end)
	for at := end; at < len(text); at = lineEnd(text, at) {
		line := strings.TrimSpace(text[at:lineEnd(text, at)])
		indent := len(indentAt(text, at))
		switch {
		case line == "" || line[0] == '#':
		case indent > depth || indent == depth && (strings.HasPrefix(line+" ", "- ") || line[0] == ']'):
			end = lineEnd(text, at)
		default:
			return start, end
		}
	}
	return start, end
}

// endComment returns the comment that follows a pair's key or its value, with a space before it.
func endComment(pair *yamlPair) string {
	if comment := cmp.Or(pair.Key.LineComment, pair.Value.LineComment); comment != "" {
		return " " + comment
	}
	return ""
}

func spellYAML(fields object, indent string) string {
	var lines strings.Builder
	for _, f := range fields {
		if inner, ok := f.value.(object); ok {
			fmt.Fprintf(&lines, "%s%s:\n%s", indent, f.key, spellYAML(inner, indent+"  "))
		} else {
			fmt.Fprintf(&lines, "%s%s: %s\n", indent, bareKey(f.key), inline(f.value))
		}
	}
	return lines.String()
}
