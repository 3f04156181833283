package mcpcc

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/bundle"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/extract"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

var extracted = spec.Command{Options: []spec.Option{
	{Names: []string{"-c", "--color", "--colour"}, Value: spec.OptionalValue},
	{Names: []string{"--args"}, Value: spec.RequiredValue},
	{Names: []string{"--a.b"}, Value: spec.NoValue},
	{Names: []string{"--a_b"}, Value: spec.NoValue},
	{Names: []string{"--color"}, Value: spec.NoValue},
	{Names: []string{"-?"}, Value: spec.NoValue},
	{Names: []string{"--pair"}, Value: spec.RequiredValue, Count: 2},
}}

func authored(command spec.Command) extract.Table {
	table := extract.Table{Authored: true}
	table.Command = command
	return table
}

func TestEachLongNameGetsAValidKey(t *testing.T) {
	var got []string
	for _, option := range newProgram("p", authored(extracted)).structured.mapping().Options {
		got = append(got, option.Property+"="+option.Long+option.Short)
	}
	want := "color=--color-c colour=--colour-c args-flag=--args a_b=--a.b a_b-2=--a_b question=-?"
	if strings.Join(got, " ") != want {
		t.Error(got)
	}
}

func TestNewPropertyForAKnownFlagTakesItsValue(t *testing.T) {
	p := newProgram("p", authored(extracted))
	p.annotate(annotations{params: []paramRecord{{Tool: "p", Property: "shade", Long: "--color"}}}, func(string) {})
	if got := find(p.structured.flags, "shade"); got.arity != spec.OptionalValue || got.kind != stringType {
		t.Errorf("%+v", got)
	}
}

func TestToolName(t *testing.T) {
	for path, want := range map[string]string{
		"./a.out":                "a.out",
		"x/g++ é":                "g____",
		"p.run_raw":              "p_run_raw",
		strings.Repeat("n", 200): strings.Repeat("n", 120),
	} {
		if got := toolName(path); got != want {
			t.Errorf("%s: %s", path, got)
		}
	}
}

// FuzzAnnotations checks that whatever a section holds, the bundle is one that a server accepts.
func FuzzAnnotations(f *testing.F) {
	f.Add([]byte(`MCPCC_TOOL:{"name":"p","timeoutMs":5}` + "\x00\x00OTHER:x\x00" +
		`MCPCC_PARAM:{"tool":"p","property":"args","short":"-a","type":"number","repeatable":true}`))
	f.Add([]byte(`MCPCC_PARAM:{"tool":"p.run_raw","property":"argv","required":false,"takesValue":false}`))
	path := filepath.Join(f.TempDir(), "p.mcp.json")
	f.Fuzz(func(t *testing.T, section []byte) {
		p := newProgram("p", authored(extracted))
		records, _ := parseAnnotations(section)
		p.annotate(records, func(string) {})
		if err := os.WriteFile(path, encode(p.bundle("./p", "1")), 0o600); err != nil {
			t.Fatal(err)
		}
		read, err := bundle.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		var schema jsonschema.Schema
		if err := json.Unmarshal(read.Tools[0].InputSchema, &schema); err != nil ||
			len(schema.Properties) != len(p.structured.params()) {
			t.Errorf("a property is lost: %v\n%s", err, read.Tools[0].InputSchema)
		}
		for key := range schema.Properties {
			if key != argv.Name(key) || key == argv.StdinKey {
				t.Errorf("the key %q is not valid", key)
			}
		}
	})
}
