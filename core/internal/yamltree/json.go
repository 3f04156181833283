package yamltree

import (
	"bytes"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v4"
)

// readJSON reads valid JSON, some of which the YAML parser refuses: "\ud83d\ude00", for one.
func readJSON(text []byte) (*yaml.Node, error) {
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	document := &yaml.Node{}
	open := []*yaml.Node{document}
	line := 1
	for len(open) > 1 || len(document.Content) == 0 {
		start := tokens.InputOffset()
		token, err := tokens.Token()
		line += bytes.Count(text[start:tokens.InputOffset()], []byte("\n"))
		if err != nil {
			return nil, &Error{line, err}
		}
		if token == json.Delim(']') || token == json.Delim('}') {
			open = open[:len(open)-1]
			continue
		}
		node := jsonNode(token)
		node.Line = line
		parent := open[len(open)-1]
		parent.Content = append(parent.Content, node)
		if node.Kind != yaml.ScalarNode {
			open = append(open, node)
		}
		if len(open)-1 > maxDepth {
			return nil, &Error{line, errTooDeep}
		}
	}
	return document.Content[0], nil
}

func jsonNode(token json.Token) *yaml.Node {
	switch token {
	case json.Delim('['):
		return &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	case json.Delim('{'):
		return &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag}
	}
	if text, isString := token.(string); isString {
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
}
