package manpage

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// An entryStyle writes the entry of a flag. The value is empty for a switch.
type entryStyle func(name, value, description string) string

func roffTerm(name, value string) string {
	term := `\fB` + strings.ReplaceAll("--"+name, "-", `\-`) + `\fR`
	if value != "" {
		term += `=\fI` + value + `\fR`
	}
	return term
}

var entryStyles = []entryStyle{
	func(n, v, d string) string { return ".TP\n" + roffTerm(n, v) + "\n" + d + "\n" },
	func(n, v, d string) string { return `.IP "` + roffTerm(n, v) + "\" 4\n.IX Item\n" + d + "\n" },
	func(n, v, d string) string { return ".PP\n" + roffTerm(n, v) + "\n.RS 4\n" + d + "\n.RE\n" },
	func(n, v, d string) string { return ".PP\n" + roffTerm(n, v) + "\n\t" + d + "\n" },
	func(n, v, d string) string {
		if v != "" {
			n += " Ns = Ns Ar " + v
		}
		return ".Bl -tag\n.It Fl Fl " + n + "\n" + d + "\n.El\n"
	},
}

// Whatever the mix of styles, a page gives exactly the flags that were written, and none that it only mentions.
func TestWrittenFlagsAreReadBack(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		page := ".TH KILN 1\n.SH NAME\nkiln \\- heat pots\n.SH OPTIONS\n"
		want := []string{"heat pots"}
		for i := range 2 + random.IntN(12) {
			name := "stage" + strconv.Itoa(i) + []string{"", "-top", "-of-two"}[random.IntN(3)]
			value := []string{"", "degrees", "FILE"}[random.IntN(3)]
			description := "Step " + strconv.Itoa(random.IntN(100)) + " of the firing."
			page += entryStyles[random.IntN(len(entryStyles))](name, value, description)
			if random.IntN(3) == 0 {
				page += ".PP\n" + roffTerm("mentioned", "") + "\nis no flag of this program.\n"
			}
			arity := spec.RequiredValue
			if value == "" {
				arity = spec.NoValue
			}
			want = append(want, "--"+name+" "+string(arity)+": "+description)
		}
		if got := outline(parse(page).Command); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %q, want %q, from\n%s", seed, got, want, page)
		}
	}
}

func checkValid(t *testing.T, page string) {
	t.Helper()
	for _, path := range [][]string{nil, {"fire"}} {
		reply := parse(page, path...)
		if err := reply.Command.Check(); err != nil {
			t.Fatalf("%v, from\n%s", err, page)
		}
	}
}

func TestDamagedPagesGiveValidCommands(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, style := range styles {
		page := fixture(t, style.file)
		for range 300 {
			checkValid(t, page[:random.IntN(len(page))]+page[random.IntN(len(page)):])
		}
	}
}

func TestMacrosAndStringsThatCallThemselvesEnd(t *testing.T) {
	page := ".de X\n" + strings.Repeat(".X \\\\$1\\\\$1\n", 50) + "..\n.X ab\n.ds s \\*s\\*s\n" +
		".SH NAME\nkiln \\- heat\\*s pots\n"
	if got := parse(page).Command.Summary; got != "heat pots" {
		t.Errorf("the summary is %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, style := range styles {
		f.Add(fixture(f, style.file))
	}
	f.Fuzz(checkValid)
}
