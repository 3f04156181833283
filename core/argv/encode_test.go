package argv

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

func TestEncodeSaysWhatTheLibraryWould(t *testing.T) {
	table := New(&spec.Command{Options: []spec.Option{
		{
			Names:    []string{"--quiet"},
			Value:    spec.NoValue,
			Argument: spec.Argument{Description: "Say \"<nothing>\" & go \\ é."},
		},
		{Names: []string{"--jobs"}, Value: spec.RequiredValue, Argument: spec.Argument{Type: spec.Integer}},
		{
			Names: []string{"--when"}, Value: spec.RequiredValue, Repeat: true,
			Argument: spec.Argument{Choices: []string{"a", "b"}, Exhaustive: true},
		},
	}})
	type fields struct {
		ID    string `json:"id" about:"Which one." required:"yes"`
		Limit int64  `json:"limit"`
	}
	schemas := []*jsonschema.Schema{Record[fields]{}.schema(), Record[struct{}]{}.schema()}
	for _, p := range table.properties {
		schemas = append(schemas, new(p.schema(100)))
	}
	for _, schema := range schemas {
		library, err := json.Marshal(schema)
		if err != nil {
			t.Fatal(err)
		}
		ours := encode(schema)
		var got, want any
		if json.Unmarshal(ours, &got) != nil || json.Unmarshal(library, &want) != nil {
			t.Fatalf("not JSON:\n%s\n%s", ours, library)
		}
		if !reflect.DeepEqual(got, want) || len(ours) != len(library) {
			t.Errorf("got  %s\nwant %s", ours, library)
		}
	}
}
