//go:build unix

package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func policyOf(t testing.TB, rules string) Policy {
	var policy Policy
	for text := range strings.FieldsSeq(rules) {
		rule, err := ParseRule(text)
		if err != nil {
			t.Fatal(err)
		}
		policy.Rules = append(policy.Rules, rule)
	}
	return policy
}

func TestMountsProtectWhatLiesInWritableGrants(t *testing.T) {
	cache := shield{name: "/p/link/app", target: "/p/real/app", passed: []string{"/p", "/p/link", "/p/real", "/p/real/app"}}
	got := planMounts(policyOf(t, "rw:/p rw:/p/nested ro:/p/a/b rw:/p/a/b/c ro:/other"), []shield{cache})
	want := []mount{
		{"/p", writable}, {"/p/a", pinned}, {"/p/a/b", readOnly}, {"/p/a/b/c", writable},
		{"/p/link", pinned}, {"/p/real", pinned}, {"/p/real/app", readOnly},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestHintedRulesTakeNothingAway(t *testing.T) {
	for _, c := range []struct{ has, added, want string }{
		{"ro:/a", "ro:/b net", "ro:/a ro:/b net"},
		{"ro:/a ro:/a/b", "rw:/a", "rw:/a"},
		{"rw:/a/b", "ro:/a", "rw:/a/b ro:/a"},
		{"rw:/a ro:/a/b", "rw:/a/b/c", "rw:/a ro:/a/b rw:/a/b/c"},
		{"ro:/a", "ro:/a/b", "ro:/a"},
	} {
		if got := policyOf(t, c.has).With(policyOf(t, c.added).Rules...); !slices.Equal(got, policyOf(t, c.want).Rules) {
			t.Errorf("%s with %s: %v", c.has, c.added, got)
		}
	}
}

func TestFlagsAreSafeToPaste(t *testing.T) {
	if got := Flags([]Rule{{Kind: ReadOnly, Path: "/it's $(here)"}}); got != `--sandbox 'ro:/it'\''s $(here)'` {
		t.Error(got)
	}
}

func FuzzParseRule(f *testing.F) {
	for _, seed := range []string{"ro:/a:b", "rw:~", "net", "off"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if rule, err := ParseRule(text); err == nil {
			if again, err := ParseRule(rule.String()); err != nil || again != rule {
				t.Errorf("%q became %q, %v", text, again, err)
			}
		}
	})
}
