package clients

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cli2mcp/cli2mcp/core/plainjson"
)

// Entry is a server that a client starts over stdio.
type Entry struct {
	Name, Command string
	Args          []string
	// Variables names what the server needs from the client's environment. No value is ever written.
	Variables []string
}

// object is a mapping that keeps its order.
type object []field

// field holds a string, a list of strings as []any, or an object.
type field struct {
	key   string
	value any
}

// fields spells an entry for this client. What the user has set in the old one's variables stays.
func (c Client) fields(entry Entry, old map[string]any) object {
	var fields, env object
	if c.typed {
		fields = object{{"type", "stdio"}}
	}
	args := make([]any, len(entry.Args))
	for i, arg := range entry.Args {
		args[i] = arg
	}
	fields = append(fields, field{"command", entry.Command}, field{"args", args})
	oldEnv, _ := old["env"].(map[string]any)
	forwarded, _ := old[c.forwardKey].([]any)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(entry.Variables))) {
		switch _, set := oldEnv[name]; {
		case set:
		case c.reference != "":
			env = append(env, field{name, fmt.Sprintf(c.reference, name)})
		case c.forwardKey != "" && !slices.Contains(forwarded, any(name)):
			forwarded = append(slices.Clip(forwarded), name)
		}
	}
	if len(env) > 0 {
		fields = append(fields, field{"env", env})
	}
	if len(forwarded) > 0 {
		fields = append(fields, field{c.forwardKey, forwarded})
	}
	return fields
}

// setIn sets the fields in a decoded mapping, which may be nil, and returns it.
func (o object) setIn(mapping map[string]any) map[string]any {
	if mapping == nil {
		mapping = map[string]any{}
	}
	for _, f := range o {
		if inner, ok := f.value.(object); ok {
			old, _ := mapping[f.key].(map[string]any)
			f.value = inner.setIn(old)
		}
		mapping[f.key] = f.value
	}
	return mapping
}

// inline spells a string or a list on one line, in a way that JSON, TOML and YAML all read.
func inline(value any) string {
	if list, ok := value.([]any); ok {
		items := make([]string, len(list))
		for i, item := range list {
			items[i] = inline(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	text, _ := plainjson.Text(value, "") // strings always encode
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || r == '\ufffe' || r == '\uffff' { // JSON takes these as they are; YAML and TOML do not
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// bareKey quotes a key only where TOML or YAML needs it.
func bareKey(key string) string {
	if key != "" && strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" {
		return key
	}
	return inline(key)
}
