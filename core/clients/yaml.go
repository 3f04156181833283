package clients

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// yamlFormat is Continue's: a list of servers, each with its name.
type yamlFormat struct{}

// yamlHeader holds the keys that Continue requires of every file.
const yamlHeader = "name: cli2mcp\nversion: 0.0.1\nschema: v1\n"

// withLF keeps the parser from miscounting lines.
func withLF(text string) []byte { return []byte(strings.ReplaceAll(text, "\r\n", "\n")) }

func (yamlFormat) decode(text string) (settings map[string]any, err error) {
	err = yaml.Unmarshal(withLF(text), &settings)
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		at := located.GetToken().Position
		err = fmt.Errorf("line %d, column %d: %s", at.Line, at.Column, located.GetMessage())
	}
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
	pair, indent := findKey(pairs, section), indentOf(pairs[0].Key.GetToken())
	if pair == nil {
		_, end := extent(text, pairs[len(pairs)-1])
		return insertLines(text, end, indent+section+":\n"+item(indent+"  "))
	}
	start, end := extent(text, pair)
	if list, ok := pair.Value.(*ast.SequenceNode); ok && !list.IsFlowStyle {
		return insertLines(text, end, item(indentOf(list.Start)))
	}
	return splice(text, start, end, section+":"+endComment(text[start:end])+"\n"+item(indent+"  "))
}

func (yamlFormat) set(text, section, name string, f field) string {
	pair := findKey(rootPairs(text), section)
	if pair == nil {
		return text
	}
	if list, ok := pair.Value.(*ast.SequenceNode); ok {
		for _, server := range list.Values {
			pairs := blockPairs(server)
			if named := findKey(pairs, "name"); named != nil && named.Value.GetToken().Value == name {
				return setYAML(text, pairs, f)
			}
		}
	}
	return text
}

// setYAML sets a field in a block mapping. An object holds only keys that are new.
func setYAML(text string, pairs []*ast.MappingValueNode, f field) string {
	pair, fields := findKey(pairs, f.key), object{f}
	if inner, ok := f.value.(object); ok && pair != nil && len(blockPairs(pair.Value)) > 0 {
		pairs, pair, fields = blockPairs(pair.Value), nil, inner
	}
	indent := indentOf(pairs[0].Key.GetToken())
	lines := spellYAML(fields, indent)
	if pair == nil {
		_, end := extent(text, pairs[len(pairs)-1])
		return insertLines(text, end, lines)
	}
	start, end := extent(text, pair)
	first, rest, _ := strings.Cut(lines[len(indent):], "\n")
	return splice(text, start, end, first+endComment(text[start:end])+"\n"+rest)
}

func rootPairs(text string) []*ast.MappingValueNode {
	file, err := parser.ParseBytes(withLF(text), 0)
	if err != nil {
		return nil
	}
	for _, document := range file.Docs { // a directive counts as one
		if pairs := blockPairs(document.Body); pairs != nil {
			return pairs
		}
	}
	return nil
}

func blockPairs(node ast.Node) []*ast.MappingValueNode {
	if mapping, ok := node.(*ast.MappingNode); ok && !mapping.IsFlowStyle {
		return mapping.Values
	}
	return nil
}

func findKey(pairs []*ast.MappingValueNode, key string) *ast.MappingValueNode {
	if i := slices.IndexFunc(pairs, func(pair *ast.MappingValueNode) bool { return pair.Key.GetToken().Value == key }); i >= 0 {
		return pairs[i]
	}
	return nil
}

func indentOf(t *token.Token) string { return strings.Repeat(" ", max(t.Position.Column-1, 0)) }

// extent returns where a pair's key starts, and where the last line of its value ends. The parser
// records no ends, so that one is found by indentation.
func extent(text string, pair *ast.MappingValueNode) (start, end int) {
	key := pair.Key.GetToken()
	for range key.Position.Line - 1 {
		start = lineEnd(text, start)
	}
	depth := len(indentOf(key))
	end = lineEnd(text, start)
	start = min(start+depth, end)
	for at := end; at < len(text); at = lineEnd(text, at) {
		line, indent := strings.TrimSpace(text[at:lineEnd(text, at)]), len(indentAt(text, at))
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

// endComment returns the comment on the first line of a pair, with a space before it.
func endComment(pair string) string {
	for _, t := range lexer.Tokenize(strings.TrimRight(pair[:lineEnd(pair, 0)], "\r\n")) {
		if t.Type == token.CommentType {
			return " #" + t.Value
		}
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
