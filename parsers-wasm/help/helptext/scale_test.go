package helptext_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// shape is a page that grows by repeating a unit. A unit may hold "%d" for its number.
type shape struct{ name, prefix, unit string }

var manualParagraph = strings.Repeat("        Heat the kiln until the cone bends, then hold it there for a while.\n", 4)

var shapes = []shape{
	{"manual", "Usage: kiln [OPTIONS]\n\n", "    --heat-%d=CONE\n" + strings.Repeat(manualParagraph+"\n", 2)},
	{"options", "Options:\n", "  -a, --heat-%d=CONE   heat up\n"},
	{"same option", "Options:\n", "  --heat=cone%d   heat up\n"},
	{"commands", "Commands:\n", "  fire%d   fire a pot\n"},
	{"operands", "Arguments:\n", "  POT%d   a pot\n"},
	{"headings", "Usage: kiln\n", "Global options:\n"},
	{"usages", "", "usage: kiln [-a%d]\n"},
	{"blank lines", "  -a  heat\n", "\n"},
	{"one word", "  --", "a"},
	{"one line of flags", "  ", "-a%d "},
	{"one description", "  -a N  ", "one of (default [x "},
	{"open brackets", "usage: kiln ", "["},
	{"bracket lines", "", "  -a " + strings.Repeat("[ <", 600) + "\n"},
	{"bracket usages", "", "usage: kiln " + strings.Repeat("[ ", 900) + strings.Repeat("] ", 900) + "\n"},
	{"long value", "  -a [", "b%d "},
	{"box rows", "╭─ Options ─╮\n", "│ --heat-%d  TEXT  heat up │\n"},
	{"box cell", "╭─ Options ─╮\n│ --heat  TEXT  up │\n", "│               up │\n"},
	{"boxes", "", "╭─ Options ─╮\n│ -a  b │\n"},
	{"grid", "  ", "-a be quiet  "},
	{"definitions", "usage: kiln A\n", "A := { b | c }\n"},
	{"quoted lists", "  -a N  ", `is: "a", `},
	{"command arguments", "Commands:\n  fire ", "POT "},
	{"uncued lists", "  -a N  ", "x: a, b; 'c' "},
	{"choice rows", "  -a N  heat\n", "      cone%d  hot\n"},
	{"named sets", "usage: kiln A ...\n", "A\n" + strings.Repeat("         b\n", 50)},
	{"aliases", "usage: kiln " + strings.Repeat("a ", 9000) + "\n", "Aliases: a, B\n"},
	{"rows below a long usage", "usage: kiln " + strings.Repeat("a", 30000) + " ...\nCommands:\n", "  b c  d\n"},
	{"mentions", "  -a  heat\n", "--no-a%d "},
}

func (s shape) page(size int) string {
	var page strings.Builder
	page.WriteString(s.prefix)
	numbered := strings.Contains(s.unit, "%d")
	for i := 0; page.Len() < size; i++ {
		if numbered {
			fmt.Fprintf(&page, s.unit, i)
		} else {
			page.WriteString(s.unit)
		}
	}
	return page.String()
}

// TestHugePages has a limit that linear time meets many times over, and quadratic time cannot.
func TestHugePages(t *testing.T) {
	for _, s := range shapes {
		page := s.page(1 << 20)
		start := time.Now()
		reply := parse(page)
		if elapsed := time.Since(start); elapsed > 10*time.Second {
			t.Errorf("%s took %v", s.name, elapsed)
		}
		if err := reply.Command.Check(); err != nil {
			t.Errorf("%s: %v", s.name, err)
		}
	}
}

// BenchmarkParse shows linear time as a throughput that holds from 64 KB to 4 MB.
func BenchmarkParse(b *testing.B) {
	for _, s := range shapes {
		for _, size := range []int{64 << 10, 4 << 20} {
			b.Run(fmt.Sprintf("%s/%dKB", s.name, size>>10), func(b *testing.B) {
				page := s.page(size)
				b.SetBytes(int64(len(page)))
				for b.Loop() {
					parse(page)
				}
			})
		}
	}
}
