// Package yamltree reads YAML, and so JSON, into a tree that keeps line numbers and keeps every
// scalar as it was written: `1.10` and `no` stay text until someone says what they are.
package yamltree

import "fmt"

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
	root, err := Document(text)
	if err != nil {
		return nil, err
	}
	if root == nil {
		return &Node{Line: 1}, nil
	}
	return new(converter).convert(root, 0)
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
