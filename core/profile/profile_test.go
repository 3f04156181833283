package profile

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/internal/yamltree"
	"github.com/cli2mcp/cli2mcp/core/plainjson"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

var update = flag.Bool("update", false, "rewrite the schema in docs/")

func TestTheDocsAreCurrent(t *testing.T) {
	const path = "../../docs/profile.schema.json"
	want, err := plainjson.Text(Schema(), "  ")
	if err == nil && *update {
		err = os.WriteFile(path, []byte(want+"\n"), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != want+"\n" {
		t.Error("the schema is out of date; run: go test ./core/profile -update")
	}
	page, _ := os.ReadFile("../../docs/profiles.md")
	for _, key := range new(Profile).keys() {
		if !strings.Contains(string(page), "| `"+key.name+"` |") {
			t.Errorf("docs/profiles.md has no row for %s", key.name)
		}
	}
}

func TestBuiltinsGrantNoWriteAndNoConnection(t *testing.T) {
	catalog := builtins()
	for name, listed := range catalog {
		profile := listed.profile()
		for _, program := range profile.Programs {
			if !listed.serves(program) {
				t.Errorf("%s would not be picked for %s", name, program)
			}
		}
		for _, rule := range profile.Rules {
			if rule != (sandbox.Rule{Kind: sandbox.Listen}) {
				t.Errorf("%s has the rule %s", name, rule)
			}
		}
		if _, err := catalog.Choose("", []string{name}); err != nil {
			t.Error(err)
		}
		for _, program := range profile.Programs {
			if picked := catalog.pick(program); picked != profile {
				t.Errorf("%s is claimed by both %s and %s", program, name, picked.Name)
			}
		}
	}
}

func TestANamePicksAProfile(t *testing.T) {
	for program, want := range map[string]string{
		"python": "python3", "/opt/bin/python3.11": "python3", "python3.13t": "python3", "gcc-12": "gcc",
		"pip3.11": "pip", "git.exe": "git", "sqlite3": "sqlite3", "sh": "", "dev": "", "gitk": "", "go-task": "",
	} {
		selection, err := builtins().Choose(program, nil)
		if err != nil || selection.Own.Name != want {
			t.Errorf("%s picks %q, want %q (%v)", program, selection.Own.Name, want, err)
		}
	}
	selection, _ := builtins().Choose("go", []string{None, "gh"})
	if got := selection.Names(); !slices.Equal(got, []string{"git", "gh"}) {
		t.Errorf("none and gh give %v", got)
	}
}

func TestAFaultHasItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"reads: [relative]":       "start the path with",
		"reads: [[/a]]":           "plain values",
		"reads: ['${A']":          "write $NAME",
		"reads: [~]":              "plain values",
		"env: [A=b]":              "takes a map",
		"env: {A-B: c}":           "a variable's name",
		"sandbox: [off]":          "only --sandbox",
		"sandbox: ['rw:.']":       "start the path with",
		"links: {../out: /a}":     "inside the cache",
		"ok_exit: [256]":          "up to 255",
		"syntax: ini":             "use lines",
		"syntax: [xml]":           "one value",
		"programs: a, b":          "one name",
		"includes: [none]":        "a profile's name",
		"description: again":      "description",
		"help: [\"a 'unclosed\"]": "help",
		"everyday: [" + strings.Repeat("a,", maxItems+1) + "]": "limit of 1024",
	} {
		_, err := Parse("tool", []byte("description: A tool\n"+text+"\n"))
		fault, ok := errors.AsType[*yamltree.Error](err)
		if !ok || fault.Line != 2 || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want line 2 and %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, listed := range builtins() {
		profile := listed.profile()
		f.Add(profile.Text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		_, err := Parse("tool", text)
		if _, located := errors.AsType[*yamltree.Error](err); err != nil && !located {
			t.Errorf("%v has no line", err)
		}
	})
}
