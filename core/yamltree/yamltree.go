// Package yamltree reads YAML, and so JSON, into a tree that keeps line numbers and keeps every
// scalar as it was written: `1.10` and `no` stay text until someone says what they are.
package yamltree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
)

// maxNodes counts an alias as what it stands for, so that a short file cannot grow without end.
const maxNodes = 1 << 20

// Kind is the shape of a Node.
type Kind int

// The kinds.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// Node is one value. A nil Node is null.
type Node struct {
	Kind Kind
	Line int
	Text string
	// Bare marks a scalar that YAML reads as a number or a boolean.
	Bare  bool
	Items []*Node
	Pairs []Pair

	size int
}

// Pair is one entry of a map.
type Pair struct {
	Key   string
	Line  int
	Value *Node
}

// Error is a fault at a line.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %v", e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an Error.
func Errorf(line int, format string, args ...any) error {
	return &Error{line, fmt.Errorf(format, args...)}
}

// Parse reads one document of UTF-8.
func Parse(text []byte) (*Node, error) {
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	if json.Valid(text) {
		text = bytes.ReplaceAll(text, []byte("\t"), []byte(" ")) // YAML forbids them as indentation
	}
	tokens := lexer.Tokenize(string(text))
	if err := checkShape(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if fault, ok := errors.AsType[yaml.Error](err); ok && fault.GetToken() != nil {
		return nil, Errorf(fault.GetToken().Position.Line, "%s", fault.GetMessage())
	} else if err != nil {
		return nil, &Error{1, err}
	}
	documents := slices.DeleteFunc(file.Docs, func(doc *ast.DocumentNode) bool { return doc.Body == nil || doc.Body.Type() == ast.DirectiveType })
	if len(documents) > 1 {
		return nil, Errorf(documents[1].Body.GetToken().Position.Line, "a second document starts here; keep one")
	} else if len(documents) == 0 {
		return &Node{Line: 1}, nil
	}
	return anchors{}.convert(documents[0].Body)
}

type anchors map[string]*Node

func (a anchors) convert(from ast.Node) (n *Node, err error) {
	if from == nil {
		return &Node{}, nil
	}
	n = &Node{Line: from.GetToken().Position.Line, size: 1}
	switch from := from.(type) {
	case *ast.NullNode:
	case *ast.AnchorNode:
		n, err = a.convert(from.Value)
		a[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		if target := a[from.Value.GetToken().Value]; target != nil {
			return target, nil
		}
		return nil, Errorf(n.Line, "no anchor is named %s; quote a value that starts with *", from.Value.GetToken().Value)
	case *ast.TagNode:
		return a.convert(from.Value)
	case *ast.LiteralNode:
		n.Kind, n.Text = Scalar, from.Value.Value
	case *ast.StringNode:
		n.Kind, n.Text = Scalar, from.Value
	case *ast.SequenceNode:
		n.Kind = List
		for _, value := range from.Values {
			item, err := a.convert(value)
			if err != nil {
				return nil, err
			}
			n.Items, n.size = append(n.Items, item), n.size+item.size
		}
	case *ast.MappingNode:
		err = a.fillMap(n, from.Values)
	case *ast.MappingValueNode:
		err = a.fillMap(n, []*ast.MappingValueNode{from})
	default:
		n.Kind, n.Text, n.Bare = Scalar, from.GetToken().Value, true
	}
	if err == nil && n.size > maxNodes {
		err = Errorf(n.Line, "the file holds more than the limit of %d values", maxNodes)
	}
	return n, err
}

func (a anchors) fillMap(n *Node, entries []*ast.MappingValueNode) error {
	n.Kind = Map
	var merged []Pair
	seen := map[string]bool{}
	for _, entry := range entries {
		value, err := a.convert(entry.Value)
		if err != nil {
			return err
		}
		key := entry.Key.GetToken()
		if n.size += value.size; n.size > maxNodes {
			return nil
		}
		if !entry.Key.IsMergeKey() {
			n.Pairs, seen[key.Value] = append(n.Pairs, Pair{key.Value, key.Position.Line, value}), true
			continue
		}
		for _, source := range value.List() {
			merged = append(merged, source.Pairs...)
		}
	}
	for _, pair := range merged {
		if !seen[pair.Key] {
			n.Pairs, seen[pair.Key] = append(n.Pairs, pair), true
		}
	}
	return nil
}

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	for i := 0; n != nil && i < len(n.Pairs); i++ {
		if n.Pairs[i].Key == key && n.Pairs[i].Value.Kind != Null {
			return n.Pairs[i].Value
		}
	}
	return nil
}

// String returns a scalar's text, and otherwise "".
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// List returns a list's items, and any other value as a list of one.
func (n *Node) List() []*Node {
	switch {
	case n == nil || n.Kind == Null:
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}
