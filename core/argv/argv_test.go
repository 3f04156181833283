package argv

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"pgregory.net/rapid"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/spec"
	_ "github.com/cli2mcp/cli2mcp/testscripts/seeded"
)

func commandOf(t testing.TB, text string) *spec.Command {
	var command spec.Command
	if err := json.Unmarshal([]byte(text), &command); err != nil {
		t.Fatal(err)
	}
	if err := command.Check(); err != nil {
		t.Fatal(err)
	}
	return &command
}

const everyKind = `{"options":[
	{"names":["-v","--verbose","--loud"]},
	{"names":["--verify"],"negation":"--no-verify"},
	{"names":["--watch"],"negation":"--watch=false","default":"true"},
	{"names":["-#"]},
	{"names":["-r","--range"],"value":"required"},
	{"names":["--redirs"],"value":"required","type":"integer"},
	{"names":["-o"],"value":"required","join":"either"},
	{"names":["-mtime"],"value":"required","join":"separate"},
	{"names":["-std"],"value":"required","join":"equals"},
	{"names":["-Wl,"],"value":"required","join":"attached"},
	{"names":["-I"],"value":"required","join":"attached"},
	{"names":["--arg"],"value":"required","count":2},
	{"names":["--pair"],"value":"required","count":2,"join":"either"},
	{"names":["--files"],"value":"required","variadic":true,"join":"either"},
	{"names":["--regexp"],"value":"required","repeat":true},
	{"names":["--mode"],"value":"required","choices":["fast","slow"],"exhaustive":true},
	{"names":["--color"],"value":"optional","choices":["never"],"exhaustive":true},
	{"names":["--depth"],"value":"optional","greedy":true}]}`

func TestBind(t *testing.T) {
	expectArgv(t, New(commandOf(t, everyKind)), map[string]string{
		`{"loud":true,"hash":"TRUE"}`:                     "--verbose -#",
		`{"loud":true,"verbose":true}`:                    "--verbose",
		`{"no-verify":true,"o":"a","hash":true}`:          "-# --no-verify -o a",
		`{"verify":true,"no-verify":true}`:                "error: keys have no order",
		`{"files":["a"],"args":["b","--","-c"]}`:          "b --files a -- -c",
		`{"depth":"","files":["a"],"o":"b","args":["c"]}`: "-o b c --files a --depth",
		`{"verify":false,"watch":false}`:                  "--watch=false",
		`{"no-verify":true}`:                              "--no-verify",
		`{"range":"-x"}`:                                  "-r-x",
		`{"range":"-"}`:                                   "--range -",
		`{"redirs":-1}`:                                   "--redirs -1",
		`{"redirs":1e3}`:                                  "--redirs 1000",
		`{"redirs":"10M"}`:                                "--redirs 10M",
		`{"redirs":"","mode":"null"}`:                     "",
		`{"o":"-x","mtime":"-x"}`:                         "-o-x -mtime -x",
		`{"std":"c11","Wl":"-s"}`:                         "-std=c11 -Wl,-s",
		`{"arg":[["a","-b"],["c",1]]}`:                    "--arg a -b --arg c 1",
		`{"files":["a","b"],"args":["c"]}`:                "c --files a b",
		`{"regexp":"[\"a\",\"b\"]"}`:                      "--regexp a --regexp b",
		`{"regexp":"[1]","range":"[\"a\"]"}`:              `--range ["a"] --regexp [1]`,
		`{"regexp":"null"}`:                               "error: could mean a value or none",
		`{"range":"null"}`:                                "--range null",
		`{"I":["a",""],"args":["c"]}`:                     "-Ia -I  c",
		`{"color":true,"args":["c"]}`:                     "--color c",
		`{"color":"yes"}`:                                 "--color=yes",
		`{"color":false}`:                                 "",
		`{"depth":"","args":["c"]}`:                       "c --depth",
		`{"redirs":1.5}`:                                  "error: a whole number",
		`{"redirs":"many"}`:                               "error: a number",
		`{"mode":"quick"}`:                                "error: one of fast, slow",
		`{"arg":["a"]}`:                                   "error: an array of 2 values",
		`{"pair":["a","--verify"]}`:                       "error: would take it for a flag",
		`{"files":["a","-v"]}`:                            "error: would take it for a flag",
		`{"o":"a","o":"b"}`:                               "error: given twice",
		`{"o":true}`:                                      "error: a string",
		`["a"]`:                                           "error: one JSON object",
		`{} {}`:                                           "error: one JSON object",
	})
}

// expectArgv checks each call against its words, or against "error: " and a part of its refusal.
func expectArgv(t *testing.T, table *Table, calls map[string]string) {
	t.Helper()
	for arguments, want := range calls {
		call, err := table.Bind(json.RawMessage(arguments))
		if problem, fails := strings.CutPrefix(want, "error: "); fails {
			if err == nil || !strings.Contains(err.Error(), problem) {
				t.Errorf("%s: got %q, %v", arguments, call.Args, err)
			}
		} else if got := strings.Join(call.Args, " "); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", arguments, got, err, want)
		}
	}
}

// A real parser must read back exactly the values that were sent, and set no other flag.
func TestArgvRoundTrips(t *testing.T) {
	table := New(commandOf(t, `{"options":[{"names":["-f","--force"]},
		{"names":["--name"],"value":"required","join":"either"},
		{"names":["-x"],"value":"required","join":"either"},
		{"names":["-d","--data"],"value":"required"},
		{"names":["--when"],"value":"optional"}]}`))
	word := rapid.OneOf(rapid.StringMatching(`-{0,2}(f|force|name|x|)[= a1]{0,2}`), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SampledFrom([]string{"name", "x", "data", "when"})
		sent := rapid.MapOf(keys, rapid.SliceOfN(word, 1, 3)).Draw(t, "call")
		arguments, _ := json.Marshal(sent)
		call, err := table.Bind(arguments)
		if err != nil {
			t.Fatal(err)
		}
		read := map[string][]string{}
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		force := flags.BoolP("force", "f", false, "")
		for name, short := range map[string]string{"name": "", "x": "x", "data": "d", "when": ""} {
			flags.FuncP(name, short, "", func(value string) error {
				read[name] = append(read[name], strings.TrimPrefix(value, "<bare>"))
				return nil
			})
		}
		flags.Lookup("when").NoOptDefVal = "<bare>"
		if err := flags.Parse(call.Args); err != nil || *force || flags.NArg() > 0 || !reflect.DeepEqual(read, sent) {
			t.Fatalf("%q was read as %q, %v", call.Args, read, err)
		}
	})
}

func TestEveryFlagGetsItsOwnValidKey(t *testing.T) {
	valid := regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	name := rapid.StringMatching(`--?(args|stdin|[a.é#?]{1,3}|x{63,66})`)
	rapid.Check(t, func(t *rapid.T) {
		var command spec.Command
		for _, name := range rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "flags") {
			command.Options = append(command.Options, spec.Option{Names: []string{name}, Value: spec.NoValue})
		}
		table := New(&command)
		var schema struct{ Properties map[string]json.RawMessage }
		var entries []Entry
		for _, p := range table.properties {
			entries = append(entries, Flag{property: p}.Entry(50))
		}
		err := json.Unmarshal(table.Schema(entries, true), &schema)
		if err != nil || len(schema.Properties) != len(command.Options)+2 {
			t.Fatalf("%d properties, %v", len(schema.Properties), err)
		}
		for i, row := range table.Rows() {
			call, err := table.Bind(json.RawMessage(`{"` + row.Key + `":true}`))
			if !valid.MatchString(row.Key) || err != nil || call.Args[0] != command.Options[i].Names[0] {
				t.Fatalf("key %q gives %q, %v", row.Key, call.Args, err)
			}
		}
	})
}

func FuzzBind(f *testing.F) {
	f.Add(`{"arg":["a","b"],"redirs":1e2,"color":"","args":"[1]","stdin":"x"}`)
	f.Add(`"{\"files\":[\"a\"]}"`)
	table := New(commandOf(f, everyKind))
	f.Fuzz(func(t *testing.T, arguments string) {
		call, err := table.Bind(json.RawMessage(arguments))
		if err == nil && len(call.Args) > 0 && !json.Valid([]byte(strings.TrimSpace(arguments))) {
			t.Errorf("invalid JSON gave %q", call.Args)
		}
	})
}

func TestSplitWords(t *testing.T) {
	for line, want := range map[string][]string{
		`a 'b c' "d \"e\" \x" f\ g '' *.go A=1 {x}`: {"a", "b c", `d "e" \x`, "f g", "", "*.go", "A=1", "{x}"},
		"": {},
	} {
		if got, err := text.SplitWords(line); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %q, %v", line, got, err)
		}
	}
	for _, line := range []string{
		"a; b", "a;", "a &", "a | b", "a && b", "a >f", "$(a)", "`a`", `"$HOME"`, "a\nb", "a #b", "'a", "() { a; }", "<(a)",
	} {
		if got, err := text.SplitWords(line); err == nil {
			t.Errorf("%s: %q", line, got)
		}
	}
}
