package clients

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// format edits a file as text, at the places that its parser reports, so that the rest stays as it is.
type format interface {
	// decode's errors give the line.
	decode(text string) (map[string]any, error)
	// entry returns the named server in a decoded section, or nil.
	entry(section any, name string) any
	// add inserts a server that the text lacks.
	add(text, section, name string, fields object) string
	// set gives a key of an existing server a value. An object is merged into the one that is there.
	set(text, section, name string, f field) string
}

var errLayout = errors.New("its servers are laid out in a way that cannot be edited safely; " +
	"run setup without --write and paste the entry")

// Merge returns settings with the entry added or brought up to date. With no settings, it returns
// a whole file.
func (c Client) Merge(settings string, entry Entry) (string, error) {
	words := strings.Join(slices.Concat([]string{entry.Name, entry.Command}, entry.Args), " ")
	if !utf8.ValidString(words) {
		return "", fmt.Errorf("a client's settings cannot hold %q, which is not UTF-8", words)
	}
	if err := checkEncoding(settings); err != nil {
		return "", err
	}
	text := strings.TrimPrefix(settings, "\ufeff")
	mark := settings[:len(settings)-len(text)]
	before, err := c.format.decode(text)
	if err != nil {
		return "", err
	}
	existing := c.format.entry(before[c.section], entry.Name)
	old, _ := existing.(map[string]any)
	fields := c.fields(entry, old)
	switch {
	case existing == nil:
		text = c.format.add(text, c.section, entry.Name, fields)
	case old["command"] != entry.Command && !strings.Contains(fmt.Sprint(old["command"], old["args"]), "cli2mcp"):
		return "", fmt.Errorf("it has another server called %q: choose a different --name", entry.Name)
	default:
		for _, f := range fields {
			if !reflect.DeepEqual(old[f.key], f.value) {
				text = c.format.set(text, c.section, entry.Name, f)
			}
		}
	}
	if !c.changedOnly(before, text, entry.Name, fields) {
		return "", errLayout
	}
	return mark + text, nil
}

// changedOnly reads the edited text back: it must hold the fields, and all else that it held before.
func (c Client) changedOnly(before map[string]any, edited, name string, fields object) bool {
	after, err := c.format.decode(edited)
	if err != nil {
		return false
	}
	old, _ := c.format.entry(before[c.section], name).(map[string]any)
	got, _ := c.format.entry(after[c.section], name).(map[string]any)
	if _, listed := after[c.section].([]any); listed {
		fields = append(object{{"name", name}}, fields...)
	}
	if !reflect.DeepEqual(got, fields.setIn(old)) {
		return false
	}
	if old == nil { // take the new server out again
		switch servers := after[c.section].(type) {
		case map[string]any:
			delete(servers, name)
		case []any:
			after[c.section] = servers[:len(servers)-1]
		}
	}
	if before[c.section] == nil {
		delete(before, c.section)
		delete(after, c.section)
	}
	return len(before) == 0 || reflect.DeepEqual(before, after)
}

// checkEncoding refuses UTF-16 too, since the clients do.
func checkEncoding(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return fmt.Errorf("line %d is not UTF-8: save the file in that encoding", number)
		}
	}
	return nil
}

// keyed finds a server in the formats that keep them in a mapping.
type keyed struct{}

func (keyed) entry(section any, name string) any {
	servers, _ := section.(map[string]any)
	return servers[name]
}
