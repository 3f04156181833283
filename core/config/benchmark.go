package config

// This file holds all that is known of agent-benchmark's config files, which load as they are.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
)

var (
	// benchmarkAliases maps its keys to ours.
	benchmarkAliases = map[string]string{
		"working_dir":                 "cwd",
		"help_commands":               "help_command",
		"disable_help_auto_discovery": "no_discovery",
	}
	// benchmarkUnusedKeys stand in its entries, and mean nothing for a program.
	benchmarkUnusedKeys = []string{"tools_from_cli", "server_delay", "process_delay", "url", "headers"}
	// benchmarkTopKeys describe its suite, though we have options of the same names.
	benchmarkTopKeys = []string{"name", "description"}
)

// ownKey returns our name for an entry's key.
func ownKey(key string) string {
	return cmp.Or(benchmarkAliases[strings.ReplaceAll(key, "-", "_")], key)
}

func isBenchmarkOnly(key string) bool {
	return key == "type" || slices.Contains(benchmarkUnusedKeys, key)
}

// benchmarkEntryKeys lists those of its keys that have an effect.
func benchmarkEntryKeys() []string {
	return append([]string{"type"}, slices.Sorted(maps.Keys(benchmarkAliases))...)
}

// foreignType returns the type of an entry that is not a command-line program, or nil.
func foreignType(entry *yamltree.Node) *yamltree.Node {
	kind := entry.Get("type")
	if kind.String() == "" || strings.EqualFold(kind.String(), "cli") {
		return nil
	}
	return kind
}

// applyBenchmarkDefaults gives an entry with a type the tool cli_execute, or LABEL_execute if that is taken.
func (f *File) applyBenchmarkDefaults(entry *Entry, node *yamltree.Node) {
	if node.Get("type") == nil {
		return
	}
	if len(entry.Tools) == 0 {
		entry.Tools = []string{ExecuteTools}
	}
	entry.ToolPrefix = cmp.Or(entry.ToolPrefix, "cli")
	taken := slices.ContainsFunc(f.Entries, func(other Entry) bool { return other.ToolPrefix == entry.ToolPrefix })
	if taken && node.Get("tool_prefix") == nil {
		entry.ToolPrefix = entry.Label
	}
}

// withBenchmarkKeys adds its keys to the schema of an entry, and leaves entries of other types unchecked.
func withBenchmarkKeys(entry *jsonschema.Schema) *jsonschema.Schema {
	entry.Properties["type"] = schemaOf("cli gives one tool that takes a line of arguments", "string")
	for alias, key := range benchmarkAliases {
		entry.Properties[alias] = entry.Properties[key].CloneSchemas()
	}
	for _, key := range benchmarkUnusedKeys {
		entry.Properties[key] = schemaOf("Passed over")
	}
	isProgram := &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{"type": {Enum: []any{"cli"}}}}
	return &jsonschema.Schema{Type: "object", If: isProgram, Then: entry}
}

// sessionTests returns the tests of its sessions. One that needs a model is marked to be skipped.
func (f *File) sessionTests() ([]Test, error) {
	var tests []Test
	for _, session := range f.root.Get("sessions").List() {
		for i, node := range session.Get("tests").List() {
			test, err := f.readTest(node, i, isAboutTheCall)
			if err != nil {
				return nil, err
			}
			test.Suite = session.Get("name").String()
			for j, call := range test.Calls {
				test.Calls[j].MayBeForeign = !strings.HasSuffix(call.Tool, "_execute")
			}
			tests = append(tests, test)
		}
	}
	return tests, nil
}

// isAboutTheCall is false for the assertions that are about the model.
func isAboutTheCall(kind string) bool { return strings.HasPrefix(kind, "cli_") }

// plainAssertions opens the groups among its assertions, and adds the calls that they describe to the test. It
// returns the other assertions.
func (f *File) plainAssertions(test *Test, assertions *yamltree.Node) []*yamltree.Node {
	var plain []*yamltree.Node
	for _, node := range assertions.List() {
		switch {
		case node.Get("type").String() == "tool_param_equals":
			f.addCall(test, node.Get("tool"), node.Get("params"))
		case node.Get("allOf") != nil:
			plain = append(plain, f.plainAssertions(test, node.Get("allOf"))...)
		case node.Get("anyOf") != nil || node.Get("not") != nil:
			test.Skip = "it has an anyOf or a not"
		default:
			plain = append(plain, node)
		}
	}
	return plain
}
