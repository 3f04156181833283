package argv

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
)

// Record binds the arguments of a tool that runs no argv to the fields of a struct, as leniently
// as a Table does. Fields are strings, int64s or bools, tagged with `json`, `about` and, if they
// must be given, `required`.
type Record[T any] struct{}

var recordTypes = map[reflect.Kind]string{reflect.String: "string", reflect.Int64: "integer", reflect.Bool: "boolean"}

func (Record[T]) fields() []reflect.StructField { return reflect.VisibleFields(reflect.TypeFor[T]()) }

// Schema is the tool's input schema.
func (r Record[T]) Schema() json.RawMessage { return encode(r.schema()) }

func (r Record[T]) schema() *jsonschema.Schema {
	schema := newObject()
	for _, field := range r.fields() {
		key := field.Tag.Get("json")
		addProperty(schema, key, &jsonschema.Schema{
			Type:        recordTypes[field.Type.Kind()],
			Description: field.Tag.Get("about"),
		})
		if field.Tag.Get("required") != "" {
			schema.Required = append(schema.Required, key)
		}
	}
	slices.Sort(schema.PropertyOrder)
	return schema
}

// Bind reads a call's arguments. Its error is for the caller to read.
func (r Record[T]) Bind(arguments json.RawMessage) (record T, err error) {
	members, err := Members(arguments)
	if err != nil {
		return record, err
	}
	fields := r.fields()
	target := reflect.ValueOf(&record).Elem()
	var keys []string
	for _, field := range fields {
		keys = append(keys, field.Tag.Get("json"))
	}
	for _, member := range members {
		i := slices.Index(keys, member.Key)
		if i < 0 && len(keys) == 0 {
			return record, fmt.Errorf("unknown key %.80q; this tool takes none", member.Key)
		} else if i < 0 {
			meant, found := text.NearMiss(member.Key, keys)
			unknown := unknownKey(member.Key, meant, found)
			return record, fmt.Errorf("%w. The keys are %s", unknown, strings.Join(keys, ", "))
		}
		if !setField(target.Field(i), member.Value) {
			return record, wrongType(member.Key, "a JSON "+recordTypes[fields[i].Type.Kind()], member.Value)
		}
	}
	for i, field := range fields {
		if field.Tag.Get("required") != "" && strings.TrimSpace(target.Field(i).String()) == "" {
			return record, fmt.Errorf("key %q is required", keys[i])
		}
	}
	return record, nil
}

func setField(field reflect.Value, value json.RawMessage) (ok bool) {
	text, ok := asText(value)
	switch {
	case field.Kind() == reflect.String:
		field.SetString(text)
	case meansAbsent(value):
	case field.Kind() == reflect.Bool:
		var on bool
		on, ok = asBool(value)
		field.SetBool(on)
	default:
		number, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
		field.SetInt(number)
		ok = err == nil
	}
	return ok
}
