package helptext_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cli2mcp/cli2mcp/parsers-wasm/help/helptext"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

func TestTextThatIsNotHelp(t *testing.T) {
	for name, text := range map[string]string{
		"nothing":        "",
		"missing manual": "No manual entry for kiln-fire\n",
		"error":          "kiln: no such option '--help'\nAsk 'kiln --manual' instead.\n",
		"binary":         "\x00\x01\x02\uFFFD\nusage: kiln [-a]\n\x00\x00",
		"file listing":   "total 8\n-rw-r--r--  1 ann ann 12 May  1 a\n-rwxr-xr-x  1 ann ann 90 May  1 b\n",
		"diff":           "--- a\n+++ b\n@@ -1,2 +1 @@\n-the old line\n-another old line\n+a new line\n",
		"statistics":     "Usage: 45% of the disk\n",
		"bullets":        "To do:\n - glaze the cups\n - fire the bowls\n",
	} {
		if reply := parse(text); reply.Confidence != 0 {
			t.Errorf("%s: confidence %v for\n%s", name, reply.Confidence, outline(reply.Command))
		}
	}
}

func TestOtherKindsAreNotAnswered(t *testing.T) {
	if reply := helptext.Parse(sdk.Request{Kind: "elf", Input: "usage: kiln [-a]\n"}); reply.Confidence != 0 {
		t.Errorf("confidence = %v", reply.Confidence)
	}
}

func TestCommandIsNamedAfterThePath(t *testing.T) {
	const page = "usage: kiln shelf add [-a]\n"
	reply := helptext.Parse(sdk.Request{Kind: sdk.Help, Name: "kiln", Path: []string{"shelf", "add"}, Input: page})
	if reply.Command.Name != "add" {
		t.Errorf("name = %q", reply.Command.Name)
	}
}

func TestUsageHasOneFormALine(t *testing.T) {
	got := parse("Usage: kiln [-a]\n            [-b]  POT\n   or: kiln -c\n\nFire a pot.\n").Command.Usage
	if want := "kiln [-a] [-b] POT\nkiln -c"; got != want {
		t.Errorf("usage = %q, want %q", got, want)
	}
}

func TestDescriptions(t *testing.T) {
	for _, c := range []struct{ name, entry, want string }{
		{"wrapped", "  -a    heat the\n        kiln slowly", "heat the kiln slowly"},
		{"wrapped at a hyphen", "  -a    heat half-\n        dry pots", "heat half-dry pots"},
		{"wrapped at a flag", "  -a          the same as\n              --slow but hotter", "the same as --slow but hotter"},
		{"first paragraph", "  -a\n      Heat it.\n\n      Then wait.", "Heat it."},
		{"annotations", "  -a N   Heat it [default: 3] [env: HEAT=]", "Heat it"},
		{"remark", "  -a N   Heat it (default is to wait a while)", "Heat it (default is to wait a while)"},
		{"one space", "  -a <cone> Heat up to a cone", "Heat up to a cone"},
		{"leader", "  -a cone ....... heat up to a cone", "heat up to a cone"},
		{"colon", "  -a | --all  : heat all", "heat all"},
		{"shared", "  -a <c>\n  --all <c>\n        heat all", "heat all"},
		{"long", "  -a    Heat it. " + strings.Repeat("more ", 100), "Heat it."},
	} {
		options := parse("usage: kiln\n\n" + c.entry + "\n").Command.Options
		if len(options) == 0 || options[0].Description != c.want {
			t.Errorf("%s: got %+v, want %q", c.name, options, c.want)
		}
	}
}

func TestSummaries(t *testing.T) {
	for intro, want := range map[string]string{
		"kiln 2.1\nAnn Potter <ann@example.com>\n\nFires pots. Mind the heat.": "Fires pots.",
		"kiln - fires pots [version 2.1]":                                      "fires pots",
		"Copyright 2020 Ann Potter\n\nFires pots\nof any size.":                "Fires pots of any size.",
		"kiln: illegal option -- -":                                            "",
		"POT is a file of clay.":                                               "",
		"By default the door stays shut.":                                      "",
	} {
		if got := parse(intro + "\n\nusage: kiln [-a] POT\n").Command.Summary; got != want {
			t.Errorf("%q: summary = %q, want %q", intro, got, want)
		}
	}
}

// FuzzParse checks that any text gives a model that the host accepts, with each spelling in one option.
func FuzzParse(f *testing.F) {
	for _, fixture := range fixtures(f) {
		f.Add(fixture.page)
		for line := range strings.Lines(fixture.page) {
			f.Add("usage: kiln\n" + line)
		}
	}
	f.Add("usage: kiln\n  --at[= X Y]  place\n  --on [" + strings.Repeat("X ", 70) + "]  place\n")
	f.Fuzz(func(t *testing.T, text string) {
		reply := parse(strings.ToValidUTF8(text, "\uFFFD"))
		if err := reply.Command.Check(); err != nil {
			t.Fatal(err)
		}
		if reply.Confidence < 0 || reply.Confidence > 0.9 {
			t.Fatalf("confidence = %v", reply.Confidence)
		}
		seen := map[string]bool{}
		for _, o := range reply.Command.Options {
			for _, name := range o.Names {
				if seen[name] {
					t.Fatalf("%q is spelled twice", name)
				}
				seen[name] = true
			}
			if len(o.Description) > 300 || !utf8.ValidString(o.Description) {
				t.Fatalf("description %q", o.Description)
			}
		}
	})
}
