package helptext_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// row is one option of a made-up program.
type row struct {
	short, long, value string
	arity              spec.Arity
	words              []string
}

// layout prints a row the way one family of help does.
type layout struct {
	preamble string
	// required and optional are the notations for a value; optional is empty where the family has none.
	required, optional string
	// valueTwice is set where the short spelling shows the value too.
	valueTwice bool
	// margin is the indent of a row, pad that of one with no short spelling, and column that of descriptions.
	margin, pad, column int
}

var layouts = map[string]layout{
	"getopt": {
		preamble: "Usage: kiln [OPTION]...\n\n",
		required: "=%s", optional: "[=%s]", margin: 2, pad: 6, column: 28,
	},
	"argparse": {
		preamble: "usage: kiln [-h]\n\noptions:\n  -h, --help            show this help message and exit\n",
		required: " %s", optional: " [%s]", valueTwice: true, margin: 2, pad: 2, column: 24,
	},
	"click": {
		preamble: "Usage: kiln [OPTIONS]\n\nOptions:\n  --help                        Show this message and exit.\n",
		required: " %s", margin: 2, pad: 2, column: 32,
	},
	"clap": {
		preamble: "Usage: kiln [OPTIONS]\n\nOptions:\n  -h, --help\n          Print help\n",
		required: " <%s>", optional: " [<%s>]", margin: 2, pad: 6, column: 10,
	},
	"commander": {
		preamble: "Usage: kiln [options]\n\nOptions:\n  -h, --help                  display help for command\n",
		required: " <%s>", optional: " [%s]", margin: 2, pad: 2, column: 30,
	},
	"git": {
		preamble: "usage: kiln [<options>]\n\n",
		required: " <%s>", optional: "[=<%s>]", margin: 4, pad: 4, column: 26,
	},
}

func (l layout) print(r row) string {
	value := ""
	switch r.arity {
	case spec.RequiredValue:
		value = fmt.Sprintf(l.required, r.value)
	case spec.OptionalValue:
		value = fmt.Sprintf(l.optional, r.value)
	}
	text := strings.Repeat(" ", l.pad) + r.long + value
	if r.short != "" {
		short := r.short
		if l.valueTwice {
			short += value
		}
		text = strings.Repeat(" ", l.margin) + short + ", " + r.long + value
	}
	if len(text)+2 > l.column {
		text += "\n" + strings.Repeat(" ", l.column)
	} else {
		text += strings.Repeat(" ", l.column-len(text))
	}
	var lines []string
	for words := range slices.Chunk(r.words, 4) {
		lines = append(lines, strings.Join(words, " "))
	}
	return text + strings.Join(lines, "\n"+strings.Repeat(" ", l.column)) + "\n"
}

func drawRows(t *rapid.T, l layout) []row {
	arities := []spec.Arity{spec.NoValue, spec.RequiredValue, spec.OptionalValue}
	if l.optional == "" {
		arities = arities[:2]
	}
	prose := rapid.SampledFrom([]string{"heat", "the", "Kiln", "POT", "slowly,", "(twice)", "--other", "-z", "it."})
	longFlag := rapid.StringMatching(`--[a-g][a-z]{1,7}(-[a-z]{2,8})?`)
	longs := rapid.SliceOfNDistinct(longFlag, 1, 12, rapid.ID).Draw(t, "longs")
	rows := make([]row, len(longs))
	for i, long := range longs {
		rows[i] = row{
			long:  long,
			value: rapid.StringMatching(`[A-Z]{1,8}`).Draw(t, "value"),
			arity: rapid.SampledFrom(arities).Draw(t, "arity"),
			words: append([]string{"Set", "up"}, rapid.SliceOfN(prose, 1, 12).Draw(t, "words")...),
		}
		if rapid.Bool().Draw(t, "short") {
			rows[i].short = "-" + string(rune('A'+i))
		}
	}
	return rows
}

func TestPrintedTablesAreReadBack(t *testing.T) {
	for name, l := range layouts {
		t.Run(name, func(t *testing.T) {
			rapid.Check(t, func(t *rapid.T) {
				var page strings.Builder
				var got, want []string
				page.WriteString(l.preamble)
				for _, r := range drawRows(t, l) {
					page.WriteString(l.print(r))
					want = append(want, fmt.Sprintln(strings.Fields(r.short+" "+r.long), r.arity, strings.Join(r.words, " ")))
				}
				for _, o := range parse(page.String()).Command.Options {
					if !slices.Contains(o.Names, "--help") {
						got = append(got, fmt.Sprintln(o.Names, o.Value, o.Description))
					}
				}
				if !slices.Equal(got, want) {
					t.Fatalf("%s\ngot  %q\nwant %q", page.String(), got, want)
				}
			})
		})
	}
}
