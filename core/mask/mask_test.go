package mask

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func setOf(pairs ...string) *Set {
	s := &Set{}
	s.Add(pairs...)
	return s
}

func TestWhatIsMasked(t *testing.T) {
	for _, pair := range []string{
		"GH_TOKEN=ghp_abcDEF123", "PGPASSWORD=hunter2", "MYSQL_PWD=s3cret", "API_KEY=super-secret-value",
		"SECRET_KEY_BASE=0123456789ab", "npm_config__authToken=abcdefghijkl", "TOKEN_PROD=a1b2c3", "APIKEY2=a1b2c3",
		"AWS_SECRET_ACCESS_KEY=/no/such+file0", "AUTH=Bearer a1b2c3", "DATABASE_URL=postgres://me:p%40ssw0rd@db/x",
		"REMOTE=https://ghp_0123456789abcdefghij@example.com/a.git",
	} {
		if got := setOf(pair).String(pair); !strings.Contains(got, "[masked:") {
			t.Errorf("%s is not masked", pair)
		}
	}
	for _, pair := range []string{
		"KEY_SIZE=1", "KEYBOARD=us", "KEYBOARD=dvorak-classic", "TOKEN_FILE=/run/token.txt", "SSH_KEY=" + t.TempDir(),
		"PASSWORD=postgres", "TOKEN=12345678", "TOKEN=a-1", "TOKEN=", "USE_TOKEN=true", "SORT_KEY=created_at",
		"GIT_CONFIG_KEY_0=core.pager", "TOKEN_URL=https://example.com/token", "TOKENIZER=word-piece",
		"TOKEN=cli2mcp-secret-TOKEN", "REMOTE=ssh://git@example.com/a.git",
	} {
		if got := setOf(pair).String(pair); got != pair {
			t.Errorf("%s became %s", pair, got)
		}
	}
}

func TestPlainSecretsAreNamedAndWithheld(t *testing.T) {
	pairs := []string{"PASSWORD=abc", "TOKEN=a1b2c3", "USE_TOKEN=1", "HEADER=x: a1b2c3"}
	s := &Set{}
	if got := s.Add(pairs...); !slices.Equal(got, []string{"PASSWORD"}) {
		t.Errorf("too plain: %q", got)
	}
	if got := s.Withhold(pairs); !slices.Equal(got, []string{"USE_TOKEN=1", "HEADER=x: [masked:TOKEN]"}) {
		t.Errorf("kept: %q", got)
	}
}

func TestSpellings(t *testing.T) {
	const value = `a/b+c "é"<?>~\9 z`
	s := setOf("TOKEN=" + value)
	encoded, _ := json.Marshal(value)
	for _, spelled := range []string{
		string(encoded[1 : len(encoded)-1]), `a\/b+c \"é\"<?>~\\9 z`, `a/b+c \"\u00e9\"<?>~\\9 z`, url.QueryEscape(value),
		"a%2fb%2bc%20%22%c3%a9%22%3c%3f%3e~%5c9%20z", base64.StdEncoding.EncodeToString([]byte(value)),
	} {
		if got := s.String(spelled); got != "[masked:TOKEN]" {
			t.Errorf("%s became %s", spelled, got)
		}
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			got := s.String(encoding.EncodeToString([]byte(user + value + "\n")))
			if len(got) > len("[masked:TOKEN]")+12 || !strings.Contains(got, "[masked:TOKEN]") {
				t.Errorf("after %s: %s", user, got)
			}
		}
	}
	const line = "0123456789abcdefghijklmn"
	if got := setOf("KEY=-- top --\n" + line + "\n-- end --\n").String("2: " + line); got != "2: [masked:KEY]" {
		t.Errorf("a line of a key became %s", got)
	}
}

// replaceSlowly is the plain statement of what a Finder does.
func replaceSlowly(patterns []Pattern, text string) string {
	var out strings.Builder
	for text != "" {
		best := Pattern{}
		for _, p := range patterns {
			if strings.HasPrefix(text, p.Text) && len(p.Text) > len(best.Text) {
				best = p
			}
		}
		if best.Text == "" {
			best = Pattern{Text: text[:1], Marker: text[:1]}
		}
		out.WriteString(best.Marker)
		text = text[len(best.Text):]
	}
	return out.String()
}

func TestSplitsChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(length int) string {
		letters := make([]byte, length)
		for i := range letters {
			letters[i] = "aa1"[random.IntN(3)]
		}
		return string(letters)
	}
	for range 1000 {
		first := "a" + word(4+random.IntN(40)) + "1"
		second := first[random.IntN(len(first)):] + word(random.IntN(9)) + "a1a1a1"
		s := setOf("A_KEY="+first, "B_KEY="+second, "C_KEY="+first+word(3))
		text := word(random.IntN(40)) + first + word(random.IntN(9)) + second + first[:random.IntN(len(first)+1)]
		want := replaceSlowly(s.patterns(), text)
		var got bytes.Buffer
		masked, flush := s.Stream(&got)
		for rest := text; rest != ""; {
			size := 1 + random.IntN(min(len(rest), 30))
			_, _ = io.WriteString(masked, rest[:size])
			rest = rest[size:]
		}
		flush()
		if got.String() != want || s.String(text) != want || strings.Contains(want, first) {
			t.Fatalf("%s and %s in %s:\n got %s\nwant %s", first, second, text, &got, want)
		}
	}
}

func TestPatternsShorterThanAGram(t *testing.T) {
	patterns := []Pattern{{"a", "1"}, {"abc", "2"}, {"abcabd", "3"}}
	const text = "xabcabcabdab"
	if got, _ := NewFinder(patterns).Replace([]byte(text), true); string(got) != "x231b" {
		t.Errorf("%s became %s", text, got)
	}
}

func TestOnlyAPossibleStartIsHeldBack(t *testing.T) {
	var got bytes.Buffer
	masked, _ := setOf("TOKEN=a1b2c3").Stream(&got)
	_, _ = io.WriteString(masked, "50% done\na1b")
	if got.String() != "50% done\n" {
		t.Errorf("passed on %q", &got)
	}
	if same, _ := setOf("COLOR=a1b2c3").Stream(&got); same != &got {
		t.Error("a stream with nothing to mask is wrapped")
	}
}

func FuzzNoValueComesThrough(f *testing.F) {
	f.Add("a1b2c3", "a1b2c3d4", "x a1b", "2c3 y", []byte{1, 5, 2})
	f.Add(`a/b+c "é"<?>~\9 z`, "a1a1a1a1", "a1a1a", "%2F", []byte{0})
	f.Add("-- top --\n0123456789abcdefghijklmn\n", "postgres://me:p%40ssw0rd@db/x", "", "\xff", []byte{200, 3})
	f.Fuzz(func(t *testing.T, first, second, before, after string, sizes []byte) {
		s := setOf("A_KEY="+first, "B_KEY="+second)
		patterns := s.patterns()
		text := before + first + after + second + url.QueryEscape(first) + base64.StdEncoding.EncodeToString([]byte(second))
		var got bytes.Buffer
		masked, flush := s.Stream(&got)
		rest := text
		for _, size := range sizes {
			cut := min(int(size), len(rest))
			_, _ = io.WriteString(masked, rest[:cut])
			rest = rest[cut:]
		}
		_, _ = io.WriteString(masked, rest)
		flush()
		if want := replaceSlowly(patterns, text); got.String() != want || s.String(text) != want {
			t.Fatalf("%q:\n got %q\nwant %q", text, &got, want)
		}
		// A value may be part of a marker, so only what lies between those counts.
		for _, between := range regexp.MustCompile(`\[masked:[AB]_KEY]`).Split(got.String(), -1) {
			for _, p := range patterns {
				if strings.Contains(between, p.Text) {
					t.Fatalf("%q is still in %q", p.Text, &got)
				}
			}
		}
	})
}
