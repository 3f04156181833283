package clients

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat is JSON with comments and trailing commas.
type jsonFormat struct{ keyed }

// parseJSON returns the text and its tree. A text with no value, as editors leave behind, gains an empty object.
func parseJSON(text string) (string, hujson.Value, error) {
	root, err := hujson.Parse([]byte(text))
	if err == nil {
		return text, root, nil
	}
	// The added line break also ends a comment on the last line.
	for _, ending := range []string{"", "{}\n"} {
		completed := insertLines(text, len(text), ending)
		if root, err := hujson.Parse([]byte(completed)); err == nil && (ending == "" || root.StartOffset >= len(text)) {
			return completed, root, nil
		}
	}
	return text, root, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
}

func (jsonFormat) decode(text string) (settings map[string]any, err error) {
	text, root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	if root.Value.Kind() != '{' {
		return nil, fmt.Errorf("line %d: the settings must be a JSON object", 1+strings.Count(text[:root.StartOffset], "\n"))
	}
	root.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
	decoder.UseNumber()
	err = decoder.Decode(&settings)
	return settings, err
}

func (jsonFormat) add(text, section, name string, fields object) string {
	return setJSON(text, []string{section, name}, fields)
}

func (jsonFormat) set(text, section, name string, f field) string {
	inner, ok := f.value.(object)
	if !ok {
		return setJSON(text, []string{section, name, f.key}, f.value)
	}
	for _, member := range inner {
		text = setJSON(text, []string{section, name, f.key, member.key}, member.value)
	}
	return text
}

// setJSON puts a value at a path, and makes the objects that lead there.
func setJSON(text string, path []string, value any) string {
	text, node, err := parseJSON(text)
	if err != nil {
		return text
	}
	unit := "  "
	if root, ok := node.Value.(*hujson.Object); ok && len(root.Members) > 0 {
		unit = cmp.Or(indentAt(text, root.Members[0].Name.StartOffset), unit)
	}
	for ; len(path) > 0 && node.Value.Kind() == '{'; path = path[1:] {
		member, found := findMember(node, path[0])
		if !found {
			return appendMember(text, node, field{path[0], nest(path[1:], value)}, unit)
		}
		node = member
	}
	spelled := spellJSON(nest(path, value), indentAt(text, node.StartOffset), unit)
	return splice(text, node.StartOffset, node.EndOffset, spelled)
}

// findMember takes the last of two equal keys, as the clients do.
func findMember(parent hujson.Value, key string) (hujson.Value, bool) {
	for _, member := range slices.Backward(parent.Value.(*hujson.Object).Members) {
		if member.Name.Value.(hujson.Literal).String() == key {
			return member.Value, true
		}
	}
	return hujson.Value{}, false
}

func nest(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		value = object{{key, value}}
	}
	return value
}

// appendMember writes below any comments that end the object, so that they stay with their lines.
func appendMember(text string, parent hujson.Value, f field, unit string) string {
	outer := indentAt(text, parent.StartOffset)
	brace := parent.EndOffset - 1
	at := len(strings.TrimRight(text[:brace], " \t\r\n"))
	closing := "\n" + outer
	if i := strings.IndexAny(text[at:brace], "\r\n"); i >= 0 {
		at += i
		closing = ""
	}
	members := parent.Value.(*hujson.Object).Members
	insert := "\n" + outer + unit + inline(f.key) + ": " + spellJSON(f.value, outer+unit, unit)
	if len(members) == 0 {
		return splice(text, at, at, insert+closing)
	}
	last := members[len(members)-1].Value
	if last.AfterExtra != nil { // which is how hujson records a trailing comma
		return splice(text, at, at, insert+","+closing)
	}
	return splice(splice(text, at, at, insert+closing), last.EndOffset, last.EndOffset, ",")
}

func spellJSON(value any, indent, unit string) string {
	fields, ok := value.(object)
	if !ok {
		return inline(value)
	}
	lines := make([]string, len(fields))
	for i, f := range fields {
		lines[i] = indent + unit + inline(f.key) + ": " + spellJSON(f.value, indent+unit, unit)
	}
	return "{\n" + strings.Join(lines, ",\n") + "\n" + indent + "}"
}
