package gitconfig

import (
	"slices"
	"testing"
)

func FuzzFormatKeepsEveryEntry(f *testing.F) {
	f.Add("[a \"b\\\"\\\\\"]\nc = \" d\\t#\\n\\\"\" e\\\nf\ng\n[h.I]\nj=")
	f.Fuzz(func(t *testing.T, content string) {
		want, _ := Parse([]byte(content))
		got, err := Parse([]byte(Format(want)))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	})
}
