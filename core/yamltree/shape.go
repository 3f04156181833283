package yamltree

import (
	"cmp"

	"github.com/goccy/go-yaml/token"
)

const (
	maxDepth = 64
	// The parser's time grows with the square of the keys in one map, and of the empty values in a file.
	maxKeys  = 1024
	maxEmpty = 4096
)

// checkShape applies the limits that the parser has to be spared.
func checkShape(tokens token.Tokens) error {
	type level struct{ column, keys int }
	blocks, flows := []level{{}}, []level(nil) // those that are open, by indentation and by brackets
	enter := func(column int) *level {
		if len(flows) > 0 {
			return &flows[len(flows)-1]
		}
		for len(blocks) > 1 && blocks[len(blocks)-1].column > column {
			blocks = blocks[:len(blocks)-1]
		}
		if blocks[len(blocks)-1].column < column {
			blocks = append(blocks, level{column: column})
		}
		return &blocks[len(blocks)-1]
	}
	empty := 0
	for _, t := range tokens {
		if isEmpty(t) {
			if empty++; empty > maxEmpty {
				return Errorf(t.Position.Line, "the file holds more than the limit of %d empty values", maxEmpty)
			}
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flows = append(flows, level{})
		case token.SequenceEndType, token.MappingEndType:
			flows = flows[:max(len(flows)-1, 0)]
		case token.SequenceEntryType:
			enter(t.Position.Column)
		case token.MappingValueType:
			open := enter(cmp.Or(t.Prev, t).Position.Column)
			if open.keys++; open.keys > maxKeys {
				return Errorf(t.Position.Line, "a map has more than the limit of %d keys", maxKeys)
			}
		}
		if len(blocks)-1+len(flows) > maxDepth || t.Type == token.SequenceEntryType && t.Position.Column > 8*maxDepth {
			return Errorf(t.Position.Line, "values nest deeper than the limit of %d", maxDepth)
		}
	}
	return nil
}

// isEmpty reports whether a colon or a dash has no value after it.
func isEmpty(t *token.Token) bool {
	if t.Type != token.MappingValueType && t.Type != token.SequenceEntryType || t.Prev == nil {
		return false
	}
	next, column := t.Next, t.Position.Column
	for next != nil && next.Type == token.CommentType {
		next = next.Next
	}
	if next == nil || next.Type == token.CollectEntryType || next.Type == token.MappingEndType {
		return true
	}
	if t.Type == token.MappingValueType {
		if column = t.Prev.Position.Column; next.Type == token.SequenceEntryType {
			column-- // a list may stand level with its key
		}
	}
	return next.Position.Line > t.Position.Line && next.Position.Column <= column
}
