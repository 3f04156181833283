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
		if rule.Kind == Deny {
			policy.Denials = append(policy.Denials, DeniedPath{Rule: rule})
		}
	}
	return policy
}

func TestOnlyNarrowerPoliciesAreCovered(t *testing.T) {
	const entry = "rw:/a ro:/a/b deny:/a/c net:443 unix:/s"
	for rules, want := range map[string]bool{
		entry:                         true,
		"ro:/a deny:/a/c":             true,
		"rw:/a/d net:example.com:443": true,
		"ro:/a":                       false,
		"rw:/a deny:/a/c":             false,
		"ro:/b":                       false,
		"net":                         false,
		"unix:/t":                     false,
	} {
		if got := policyOf(t, entry).Covers(policyOf(t, rules)); got != want {
			t.Errorf("%s: %v", rules, got)
		}
	}
}

func TestHintedRulesTakeNothingAway(t *testing.T) {
	for _, c := range []struct{ has, added, want string }{
		{"ro:/a", "ro:/b net", "ro:/a ro:/b net"},
		{"ro:/a ro:/a/b", "rw:/a", "rw:/a"},
		{"ro:/a ro:/a/.env", "rw:/a", "ro:/a/.env rw:/a"},
		{"rw:/a/b", "ro:/a", "rw:/a/b ro:/a"},
		{"rw:/a ro:/a/b", "rw:/a/b/c", "rw:/a ro:/a/b rw:/a/b/c"},
		{"ro:/a", "ro:/a/.env", "ro:/a ro:/a/.env"},
		{"rw:/a rw:/a/.envrc", "rw:/a/.env ro:/a/.env", "rw:/a rw:/a/.envrc rw:/a/.env"},
		{"ro:/a", "ro:/b ro:/b/c", "ro:/a ro:/b"},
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
