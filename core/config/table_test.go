package config

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/core/plainjson"
)

var update = flag.Bool("update", false, "rewrite the schema and the reference in docs/")

func TestTheCommittedCopiesAreCurrent(t *testing.T) {
	schema, err := plainjson.Text(Schema(), "  ")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"config.schema.json": schema + "\n", "options.md": Reference()} {
		path := "../../docs/" + name
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("docs/%s is out of date; run: go test ./core/config -update", name)
		}
	}
}

func TestDefaultsFillOnlyWhatNoToolMayDecide(t *testing.T) {
	got := Options{MaxTools: 5}.WithDefaults()
	want := Options{MaxTools: 5, Stderr: "include", TaskTimeout: 2 * time.Hour, DetachAfter: 50 * time.Second}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// sampleFor returns a value that the option takes, and that is not its default.
func sampleFor(t *testing.T, name string) string {
	for _, sample := range []string{"7", "true", "ro:/a", "drop", "warn", "only", "A=b", "A@b"} {
		option := findKey(new(Settings).table(), name)
		if option.value.set(sample) == nil && !option.value.isZero() {
			return sample
		}
	}
	t.Fatalf("no sample suits --%s", name)
	return ""
}

func TestAKeyMeansWhatItsFlagDoes(t *testing.T) {
	schema, err := Schema().Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, option := range new(Settings).table() {
		if option.place == notInFile {
			continue
		}
		sample := sampleFor(t, option.Name)
		var want Settings
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		want.Register(flags, ForServe)
		if err := flags.Set(option.Name, option.Anchor(sample, "/config")); err != nil {
			t.Fatal(err)
		}
		want.Options.Command = "a"
		want.Options.Trusted = []string{"/config/tools.yaml"}
		want.Options.FromFile = true

		entry := map[string]any{"command": "a"}
		document := map[string]any{"servers": []any{entry}}
		if option.place == atTop {
			document[option.key()] = sample
		} else {
			entry[option.key()] = sample
		}
		if err := schema.Validate(document); err != nil {
			t.Errorf("%s: %v", option.key(), err)
		}
		encoded, _ := json.Marshal(document)
		file, err := parseText(string(encoded))
		if err != nil {
			t.Fatal(err)
		}
		got := file.Entries[0].Options
		if !reflect.DeepEqual(got, want.Options.WithDefaults()) || !reflect.DeepEqual(file.Server, want.Server) {
			t.Errorf("%s gives %+v and %+v, and the flag %+v", option.key(), got, file.Server, want)
		}
	}
}
