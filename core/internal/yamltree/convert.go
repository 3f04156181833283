package yamltree

import "go.yaml.in/yaml/v4"

const (
	// maxValues and maxText count an alias as what it stands for, so that a short file cannot grow without end.
	maxValues = 400_000
	maxText   = 8 << 20
	// maxKeys keeps Node.Get quick.
	maxKeys = 1024

	nullTag  = "!!null"
	mergeTag = "!!merge"
)

// converter makes a Node of the parser's tree, with aliases and merge keys resolved.
type converter struct {
	values, text int
}

func (c *converter) convert(from *yaml.Node, depth int) (*Node, error) {
	if from.Kind == yaml.AliasNode {
		from = from.Alias
	}
	c.values++
	c.text += len(from.Value)
	switch {
	case depth > maxDepth:
		return nil, &Error{from.Line, errTooDeep}
	case c.values > maxValues:
		return nil, Errorf(from.Line, "the file holds more than the limit of %d keys and values", maxValues)
	case c.text > maxText:
		return nil, Errorf(from.Line, "aliases make the file larger than the limit of %d MiB", maxText>>20)
	case from.Kind == yaml.MappingNode:
		return c.convertMap(from, depth)
	case from.Kind == yaml.SequenceNode:
		return c.convertList(from, depth)
	}
	tag := from.ShortTag()
	if tag == nullTag {
		return &Node{Line: from.Line}, nil
	}
	bare := tag == "!!int" || tag == "!!float" || tag == "!!bool"
	return &Node{Kind: Scalar, Line: from.Line, Text: from.Value, Bare: bare}, nil
}

func (c *converter) convertList(from *yaml.Node, depth int) (*Node, error) {
	list := &Node{Kind: List, Line: from.Line}
	for _, value := range from.Content {
		item, err := c.convert(value, depth+1)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (c *converter) convertMap(from *yaml.Node, depth int) (*Node, error) {
	n := &Node{Kind: Map, Line: from.Line}
	var merged []Pair
	lines := map[string]int{}
	for i := 0; i < len(from.Content); i += 2 {
		key, err := c.key(from.Content[i], depth)
		if err != nil {
			return nil, err
		}
		line := from.Content[i].Line
		value, err := c.convert(from.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		if from.Content[i].ShortTag() == mergeTag {
			for _, source := range value.List() {
				merged = append(merged, source.Pairs...)
			}
			continue
		}
		if first, taken := lines[key]; taken {
			return nil, Errorf(line, "the key %.80q is already at line %d", key, first)
		}
		lines[key] = line
		n.Pairs = append(n.Pairs, Pair{key, line, value})
	}
	for _, pair := range merged {
		if _, taken := lines[pair.Key]; !taken {
			lines[pair.Key] = pair.Line
			n.Pairs = append(n.Pairs, pair)
		}
	}
	if len(n.Pairs) > maxKeys {
		return nil, Errorf(n.Pairs[maxKeys].Line, "a map has more than the limit of %d keys", maxKeys)
	}
	return n, nil
}

func (c *converter) key(from *yaml.Node, depth int) (string, error) {
	key, err := c.convert(from, depth+1)
	switch {
	case err != nil:
		return "", err
	case key.Kind == Null:
		return from.Value, nil
	case key.Kind != Scalar:
		return "", Errorf(from.Line, "a list or a map cannot be a key; put quotes around a value that starts with {{")
	}
	return key.Text, nil
}
