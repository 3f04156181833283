package argv

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
)

const searcher = `{"operandsFirst":true,"options":[
	{"names":["-delete"],"role":"action"},
	{"names":["-prune"],"role":"action"},
	{"names":["-exec"],"role":"action","value":"required","variadic":true,"terminator":";","join":"separate"},
	{"names":["-print"],"role":"output"},
	{"names":["-name"],"value":"required","join":"separate"},
	{"names":["-empty"]},
	{"names":["-maxdepth"],"role":"setting","value":"required","join":"separate"},
	{"names":["-not"],"role":"operator"},
	{"names":["-o"],"role":"operator"},
	{"names":["-L"],"leading":true}]}`

const runner = `{"optionsFirst":true,"options":[
	{"names":["-m"],"value":"required","role":"last"},
	{"names":["-c"],"value":"required","role":"last"},
	{"names":["--tags"],"value":"required","variadic":true},
	{"names":["--keep"],"value":"required","orderedWith":["--drop"]},
	{"names":["--drop","--omit"],"value":"required"},
	{"names":["-i"],"value":"required","leading":true},
	{"names":["-q"]}]}`

const lister = `{"options":[
	{"names":["-x","--exec"],"value":"required","variadic":true,"role":"rest"},
	{"names":["--batch"],"value":"required","variadic":true,"role":"rest"},
	{"names":["--tag"],"value":"required","repeat":true,"greedy":true},
	{"names":["-q"]}]}`

func TestExpressions(t *testing.T) {
	expectArgv(t, New(commandOf(t, searcher)), map[string]string{
		`{"delete":true,"print":true,"name":"a","args":["d"]}`: "d -name a -print -delete",
		`{"empty":true,"maxdepth":1,"L":true,"args":["d"]}`:    "-L d -maxdepth 1 -empty",

		`{"name":"a","args":["-L","d","e","-delete"]}`:               "-L d e -name a -delete",
		`{"name":"a","args":["d","-empty","!","(","-prune",")"]}`:    "d -empty -name a ! ( -prune )",
		`{"name":"a","args":["d","-exec","x","-o",";"]}`:             "d -name a -exec x -o ;",
		`{"delete":true,"args":["d","-name","-o"]}`:                  "d -name -o -delete",
		`{"delete":true,"args":["(","-empty","-o","-name","a",")"]}`: "( -empty -o -name a ) -delete",
		`{"maxdepth":1,"args":["d","-empty","-o","-print"]}`:         "d -maxdepth 1 -empty -o -print",
		`{"exec":["rm","-f","{}"]}`:                                  "-exec rm -f {} ;",
		`{"exec":["rm","{}","+"]}`:                                   "-exec rm {} +",
		`{"exec":"rm {} ;"}`:                                         "-exec rm {} ;",
		`{"exec":["true",";","-delete"]}`:                            "error: ends its command",
		`{"delete":true,"args":["d","-empty","-o","-name","a"]}`:     `error: either side of "-o"`,
		`{"name":"a","delete":true,"args":["d","!"]}`:                `error: either side of "!"`,
		`{"empty":true,"delete":true,"args":["d","!","-name"]}`:      `error: either side of "-name"`,
		`{"delete":true,"args":["d","-prune"]}`:                      "error: its order with -prune",
		`{"delete":true,"exec":["x"]}`:                               "error: keys have no order",
		`{"print":true,"exec":["x"]}`:                                "error: its order with -print",
		`{"not":true}`:                                               "error: is an operator",
	})
}

func TestExpressionWithoutRoles(t *testing.T) {
	const model = `{"operandsFirst":true,"options":[{"names":["-not"]},{"names":["-or"]},
		{"names":["-name"],"value":"required"},{"names":["-delete"]}]}`
	expectArgv(t, New(commandOf(t, model)), map[string]string{
		`{"delete":true,"name":"a","args":["d"]}`: "d -name a -delete",
		`{"name":"a","args":["d","-delete"]}`:     "error: no safe place",
		`{"not":true}`:                            "error: is an operator",
	})
}

func TestPlaces(t *testing.T) {
	expectArgv(t, New(commandOf(t, runner)), map[string]string{
		`{"m":"a","q":true,"i":"b","args":["-c"]}`: "-i b -q -m a -c",
		`{"q":true,"tags":["a"],"args":["b"]}`:     "--tags a -q b",
		`{"tags":["a"],"args":["b"]}`:              `error: it would take "b"`,
		`{"m":"a","c":"b"}`:                        "error: keys have no order",
		`{"keep":"a","omit":"b"}`:                  "error: keys have no order",
		`{"drop":"a","omit":"b"}`:                  "error: two keys stand for --drop",
	})
	expectArgv(t, New(commandOf(t, lister)), map[string]string{
		`{"exec":["rm","-f"],"tag":["a","b"],"q":true,"args":["c"]}`: "-q c --tag a --tag b --exec rm -f",

		`{"exec":"rm","batch":"ls"}`:      "error: keys have no order",
		`{"exec":"rm","args":["--","a"]}`: "error: it must come last",
		`{"exec":"rm","args":["-x","a"]}`: "error: it must come last",
	})
	expectArgv(t, New(commandOf(t, runner), commandOf(t, `{"name":"sub"}`)), map[string]string{
		`{"tags":["a"]}`:          `error: it would take "sub"`,
		`{"tags":["a"],"q":true}`: "--tags a -q sub",
	})
}

func TestArgvDependsOnlyOnTheSetOfKeys(t *testing.T) {
	for _, model := range []string{everyKind, searcher, runner, lister} {
		table := New(commandOf(t, model))
		members := []string{`"args":["d","-empty"]`}
		for key, p := range table.byKey {
			value := fmt.Sprintf(`[%q,"1"]`, key+"1")
			if p.schema(0).Type == "boolean" {
				value = "true"
			}
			members = append(members, fmt.Sprintf("%q:%s", key, value))
		}
		slices.Sort(members)
		bind := func(members []string) ([]string, bool) {
			call, err := table.Bind(json.RawMessage("{" + strings.Join(members, ",") + "}"))
			return call.Args, err == nil
		}
		rapid.Check(t, func(t *rapid.T) {
			chosen := rapid.SliceOfNDistinct(rapid.SampledFrom(members), 2, 5, rapid.ID).Draw(t, "members")
			first, firstRuns := bind(chosen)
			second, secondRuns := bind(rapid.Permutation(chosen).Draw(t, "shuffled"))
			if firstRuns != secondRuns || !slices.Equal(first, second) {
				t.Fatalf("%q, then %q", first, second)
			}
		})
	}
}

func TestHugeCallsAreRefusedCheaply(t *testing.T) {
	const size = 15 << 20
	short := "[" + strings.Repeat(`"a",`, size/4) + `"a"]`
	var keys strings.Builder
	for i := 0; keys.Len() < size; i++ {
		fmt.Fprintf(&keys, `"%d":null,`, i)
	}
	table := New(commandOf(t, everyKind))
	for name, arguments := range map[string]string{
		"short args":   `{"args":` + short + `}`,
		"short values": `{"regexp":` + short + `}`,
		"long args":    `{"args":["` + strings.Repeat("a", size) + `"]}`,
		"keys":         `{` + keys.String() + `"o":"a"}`,
	} {
		request := json.RawMessage(arguments)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := table.Bind(request)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), "than the limit") {
			t.Errorf("%s: %v", name, err)
		}
		allocated := after.TotalAlloc - before.TotalAlloc
		t.Logf("%s: %d MiB", name, allocated>>20)
		if allocated > 3*size {
			t.Errorf("%s: binding allocated %d MiB", name, allocated>>20)
		}
	}
}

func TestNearMiss(t *testing.T) {
	keys := []string{"all-namespaces", "no-cache", "exclude", "recursive", "dry-run", "verbose", "n"}
	for word, want := range map[string]string{
		"dryRun": "dry-run", "verbos": "verbose", "vrebose": "verbose", "recurs": "recursive", "recurseve": "recursive",
		"namespace": "", "cache": "", "include": "", "all": "", "N": "", "": "",
	} {
		if got, found := text.NearMiss(word, keys); got != want || found != (want != "") {
			t.Errorf("%q: got %q, %v", word, got, found)
		}
	}
}
