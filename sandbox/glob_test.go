package sandbox

import (
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestGlobsCoverMatchesAndWhatIsUnderThem(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"/p/*.env", "/p/a.env", true},
		{"/p/*.env", "/p/.env", true},
		{"/p/*.env", "/p/A.ENV", true},
		{"/p/*.env", "/p/sub/a.env", false},
		{"/p/**/.env", "/p/.env", true},
		{"/p/**/.env", "/p/a/b/.env", true},
		{"/p/**/.env", "/p/a/.env/file", true},
		{"/p/**/.env", "/p/a/.envrc", false},
		{"/p/**/.env", "/q/.env", false},
		{"/p/[id]/*.pem", "/p/[id]/key.pem", true},
		{"/p/key[!0-9]", "/p/key1", false},
	} {
		glob, err := ParseGlob(c.pattern)
		if err != nil || glob.Covers(c.path) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
	for _, pattern := range []string{"/p/[a", "/p/*.{pem,key}"} {
		if _, err := ParseGlob(pattern); err == nil {
			t.Errorf("%s was taken", pattern)
		}
	}
}

// coversByDefinition tries every way in which ** can be spent.
func coversByDefinition(parts, names []string) bool {
	switch {
	case len(parts) == 0:
		return true
	case parts[0] == "**":
		return coversByDefinition(parts[1:], names) || len(names) > 0 && coversByDefinition(parts, names[1:])
	case len(names) == 0:
		return false
	}
	matched, _ := path.Match(parts[0], names[0])
	return matched && coversByDefinition(parts[1:], names[1:])
}

func TestGlobsAgreeWithTheirDefinition(t *testing.T) {
	names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "ab"}), 1, 4)
	join := func(parts ...string) string { return "/" + strings.Join(parts, "/") }
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "*", "**", "a*", "?"}), 1, 5).Draw(t, "pattern")
		glob, err := ParseGlob(join(parts...))
		if err != nil {
			t.Fatal(err)
		}
		first := names.Draw(t, "first")
		if glob.Covers(join(first...)) != coversByDefinition(parts, first) {
			t.Fatal("it differs from the definition")
		}
		second := join(names.Draw(t, "second")...)
		rest := join(names.Draw(t, "rest")...)
		if glob.TreatsAlike(join(first...), second) && glob.Covers(join(first...)+rest) != glob.Covers(second+rest) {
			t.Fatal("it does not treat them alike")
		}
	})
}
