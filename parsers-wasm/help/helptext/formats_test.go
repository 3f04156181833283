package helptext_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/parsers-wasm/help/helptext"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// fixture is a file in testdata: a page, a divider, and what must be read from the page.
type fixture struct{ name, page, want string }

func fixtures(t testing.TB) []fixture {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	var all []fixture
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		page, want, _ := strings.Cut(string(data), "== want ==\n")
		all = append(all, fixture{strings.TrimSuffix(filepath.Base(path), ".txt"), page, strings.TrimSpace(want)})
	}
	return all
}

func TestFormats(t *testing.T) {
	for _, f := range fixtures(t) {
		t.Run(f.name, func(t *testing.T) {
			reply := parse(f.page)
			c := reply.Command
			got := traits{"format " + reply.Format}
			got.add(c.Summary != "", "summary %s", c.Summary)
			got.add(c.Aliases != nil, "aliases %s", strings.Join(c.Aliases, ","))
			got.add(c.OperandsFirst, "operands first")
			got.add(c.OptionsFirst, "options first")
			got.add(c.FullHelp != nil, "full help %s", strings.Join(c.FullHelp, " "))
			if got := strings.TrimSpace(strings.Join(append(got, outline(c)), "\n")); got != f.want {
				t.Errorf("got\n%s\n\nwant\n%s", got, f.want)
			}
			if reply.Confidence <= 0 || reply.Confidence > 0.9 {
				t.Errorf("confidence = %v", reply.Confidence)
			}
		})
	}
}

func TestSubcommandThatPrintsItsParentsPage(t *testing.T) {
	const page = `usage: kiln shelf list [--all]
   or: kiln shelf [--verbose] show [-n] <name>
   or: kiln shelf clear (--every| [--] <name>...)
`
	for name, want := range map[string]string{
		"show":  "--verbose\n-n\noperand name needed",
		"clear": "--every\noperand name needed repeat",
	} {
		path := []string{"shelf", name}
		reply := helptext.Parse(sdk.Request{ABI: sdk.ABI, Kind: sdk.Help, Name: "kiln", Path: path, Input: page})
		if got := outline(reply.Command); got != want {
			t.Errorf("%s: got\n%s\n\nwant\n%s", name, got, want)
		}
	}
}

func TestProgramThatItsHostRunsAsASubcommand(t *testing.T) {
	const page = "kiln glaze <command>\n\nkiln glaze mix:\n  Stir a batch.\n"
	reply := helptext.Parse(sdk.Request{ABI: sdk.ABI, Kind: sdk.Help, Name: "kiln-glaze", Input: page})
	const want = `command mix "Stir a batch."`
	if got := outline(reply.Command); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPointers(t *testing.T) {
	for text, want := range map[string]string{
		"For more about fire flags, see 'kiln help fire'.":               "flags: help fire",
		"Run 'kiln help glaze' and 'kiln help glazeflag' for more.":      "flags: help glazeflag",
		"It also accepts the options of fire. Run:\n    kiln fire -help": "flags: fire -help",
		"This is an alias for:\n    kiln fire -wet":                      "flags: fire --help",
		"It also accepts the options of fire. Run:\n    kiln fire now":   "",
		"For more about cool flags, see 'kiln help cool'.":               "",
		"For more about clay, see 'kiln help clay'.":                     "",
		"See 'kiln smash flags' for all flags.":                          "",
		"See 'kiln help ../flags' for all flags.":                        "",
	} {
		input := "usage: kiln glaze [-a] [fire flags]\n\n" + text + "\n"
		reply := helptext.Parse(sdk.Request{Kind: sdk.Help, Name: "kiln", Path: []string{"glaze"}, Input: input})
		got := ""
		for _, pointer := range reply.Command.MoreHelp {
			got += string(pointer.Lists) + ": " + strings.Join(pointer.Args, " ")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestVerbsOfAnObject(t *testing.T) {
	const page = `Usage: wheel pot [ throw | trim | dry ] NAME
       wheel [-all] pot smash NAME
`
	reply := helptext.Parse(sdk.Request{Kind: sdk.Help, Name: "wheel", Path: []string{"pot"}, Input: page})
	for _, name := range []string{"throw", "trim", "dry", "smash"} {
		if reply.Command.Subcommand(name) == nil {
			t.Errorf("no %s in\n%s", name, outline(reply.Command))
		}
	}
}

func TestSoleSubcommand(t *testing.T) {
	const page = "usage: kiln shelf count <name>\n"
	reply := helptext.Parse(sdk.Request{Kind: sdk.Help, Name: "kiln", Path: []string{"shelf"}, Input: page})
	if reply.Command.Subcommand("count") == nil {
		t.Errorf("got %s", outline(reply.Command))
	}
}
