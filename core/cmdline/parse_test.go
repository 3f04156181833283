package cmdline

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	_ "github.com/cli2mcp/cli2mcp/testscripts/seeded"
)

func texts(stage Stage) []string {
	words := []string{stage.Program}
	for _, word := range stage.Args {
		words = append(words, word.Text)
	}
	return words
}

// quoted spells words so that nothing in them means anything.
func quoted(words []string) string {
	var spelled []string
	for _, word := range words {
		spelled = append(spelled, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(spelled, " ")
}

func TestQuotedWordsStayText(t *testing.T) {
	word := rapid.StringOf(rapid.RuneFrom([]rune("ab é\r\n\t|&;<>()$`\\\"'*?[]#~={},!-")))
	rapid.Check(t, func(t *rapid.T) {
		commands := rapid.SliceOfN(rapid.SliceOfN(word, 1, 4), 1, 4).Draw(t, "commands")
		source := quoted(commands[0])
		for _, words := range commands[1:] {
			source += rapid.SampledFrom([]string{"|", " && ", "||", ";", "\n"}).Draw(t, "joint") + quoted(words)
		}
		line, err := Parse(source, "/home")
		if err != nil {
			t.Fatal(err)
		}
		var got [][]string
		for stage := range line.Stages() {
			got = append(got, texts(stage))
			if slices.ContainsFunc(stage.Args, func(word text.Word) bool { return word.Pattern != "" }) {
				t.Fatalf("a pattern in %q", source)
			}
		}
		if !slices.EqualFunc(got, commands, slices.Equal) {
			t.Fatalf("%q gave %q", source, got)
		}
	})
}

func TestWhatOnlyAShellCanDoIsRefused(t *testing.T) {
	for _, source := range []string{
		"", "# note", "a $b", `a "$b"`, "a $(b)", "a `b`", "a <(b)", "a $((1))", "a $'b'", "a @(b)", "A=1 b", "a &", "a & b",
		"a && b &", "(a)", "{ a; }", "a | (b)", "if a; then b; fi", "for a in b; do c; done", "a() { b; }", "[[ a ]]",
		"export a", "time a", "> a", "a 3> b", "a >&-", "a >& b", "a <> b", "a {b}>c", "a <<E\n$b\nE", "a <b <<<c", "a {b,c}",
		"a {1..3}", "a ~b", "a #1", "a 'b", "a 'b\x00'",
		strings.Repeat("a|", maxStages) + "a", strings.Repeat("$(", 100_000),
	} {
		if line, err := Parse(source, "/home"); err == nil {
			t.Errorf("%.40q gave %+v", source, line)
		}
	}
}

func TestHereDocuments(t *testing.T) {
	for source, want := range map[string]string{
		"a <<E\nx \\$y \\n\nE":     "x $y \\n\n",
		"a <<'E'\n$y \\$\nE":       "$y \\$\n",
		"a <<\\E\n$y \\$\nE":       "$y \\$\n",
		"a <<-E\n\tx\n\t\ty\n\tE":  "x\ny\n",
		"a <<E\nx\r\ny\r\nE":       "x\r\ny\r\n",
		"a <<E\nE":                 "",
		"a <<< 'x  y' | b <<<else": "x  y\n",
	} {
		line, err := Parse(source, "")
		if err != nil || *line[0].Stages[0].Stdin != want {
			t.Errorf("%q gave %+v, %v", source, line, err)
		}
	}
}

// FuzzParse checks that a line which is taken means the same once its words are quoted.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a b | c > d && e 2>&1; f *.go", "! a ~/b |& c <<E\nd\nE", `a "b\"" 'c' \d # e`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		line, err := Parse(source, "/home")
		if err != nil {
			return
		}
		for stage := range line.Stages() {
			words := texts(stage)
			again, err := Parse(quoted(words), "/home")
			if err != nil || !slices.Equal(texts(again[0].Stages[0]), words) {
				t.Fatalf("%q gave %q, and then %+v, %v", source, words, again, err)
			}
		}
	})
}
