package bundle

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const sample = `{"mcpSpecVersion":"2025-11-25","binary":{"path":"./p"},"tools":[{"name":"p",
"inputSchema":{"type":"object","properties":{"n":{"type":"integer"}}},
"x-mcpcc":{"exec":{"timeoutMs":5},"argvMapping":{"options":[
{"property":"n","long":"--n","arg":"required","valueStyle":"separate"},
{"param":"v","short":"-v","takesValue":false}]}}}]}`

func TestBadBundlesSayWhatIsWrong(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`"mcpSpecVersion"`, `"other"`, "mcpSpecVersion is missing"},
		{`"./p"`, `""`, "binary.path is missing"},
		{`"object"`, `"array"`, "inputSchema of type object"},
		{`"argvMapping"`, `"other"`, "argvMapping is missing"},
		{`:5}`, `:-5}`, "p.mcp.json:3: "},
		{`"separate"`, `"apart"`, `valueStyle is "apart"`},
		{`"long":"--n",`, ``, "option 1: it needs a property, and long or short"},
		{`"param":"v"`, `"param":"n"`, `option 2: the property "n" is mapped twice`},
	} {
		_, err := parse("p.mcp.json", []byte(strings.Replace(sample, c.from, c.to, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s for %s: %v", c.to, c.from, err)
		}
	}
}

func TestWhichBinaryIsServed(t *testing.T) {
	dir := t.TempDir()
	beside := filepath.Join(dir, "p")
	named := filepath.Join(t.TempDir(), "p")
	b := Bundle{Binary: Binary{Path: named}}
	expect := func(bundle, want string) {
		t.Helper()
		if got := b.program(filepath.Join(dir, bundle)); got != want {
			t.Errorf("%s serves %s", bundle, got)
		}
	}
	create := func(path string) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expect("p.mcp.json", named)
	create(beside)
	expect("tools.json", beside)
	create(named)
	expect("tools.json", named)
	expect("p.mcp.json", beside)
}

// FuzzBundle checks that the tools of any accepted bundle can be called, and pass nothing unasked.
func FuzzBundle(f *testing.F) {
	f.Add([]byte(sample), []byte(`{"v":true,"n":1,"args":["x"]}`))
	f.Fuzz(func(t *testing.T, data, arguments []byte) {
		b, err := parse("p.mcp.json", data)
		for i := 0; err == nil && i < len(b.Tools); i++ {
			table, err := b.Tools[i].table()
			if err != nil {
				t.Fatal(err)
			}
			_, _ = table.Bind(arguments)
			if call, _ := table.Bind(nil); len(call.Args) > 0 {
				t.Errorf("an empty call passes %q", call.Args)
			}
		}
	})
}
