package sandbox

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
)

// policyWith takes rules and credentials.
func policyWith(t *testing.T, words string) (p Policy) {
	for word := range strings.FieldsSeq(words) {
		if credential, err := ParseCredential(word); err == nil {
			p.Credentials = append(p.Credentials, credential.Holding("canary"))
			continue
		}
		rule, err := ParseRule(word)
		if err != nil {
			t.Fatal(err)
		}
		p.Rules = append(p.Rules, rule)
	}
	return p
}

func TestTheNarrowerGrantHoldsForASecretsHost(t *testing.T) {
	target := Rule{Kind: Net, Host: "api.example.com", Port: 443}
	for words, onlyGets := range map[string]bool{
		"T@api.example.com":                                         false,
		"T@api.example.com get:example.com":                         false,
		"T@api.example.com get:api.example.com:443":                 true,
		"T@api.example.com:443 get:api.example.com:8443":            true,
		"T@*.example.com get:api.example.com":                       true,
		"T@api.example.com get:*.example.com net net:443":           true,
		"T@api.example.com get:api.example.com net:api.example.com": false,
		"get:api.example.com net":                                   false,
	} {
		if got := policyWith(t, words).OnlyGets(target); got != onlyGets {
			t.Errorf("%s: only gets is %v", words, got)
		}
	}
}

func TestConnectionsPastTheProxyAreDiverted(t *testing.T) {
	address := netip.MustParseAddrPort("203.0.113.1:443")
	for words, diverts := range map[string]bool{
		"T@203.0.113.1": true, "get:203.0.113.1:443": true, "T@example.com net": true, "T@example.com net:443": true,
		"T@example.com": false, "T@example.com:8443 net": false, "T@203.0.113.2 net": false, "net": false,
	} {
		if got := policyWith(t, words).Diverts(address); got != diverts {
			t.Errorf("%s: diverts is %v", words, got)
		}
	}
}

func TestANarrowerPolicyCannotWidenASecret(t *testing.T) {
	p := policyWith(t, "T@example.com get:example.com rw:/a")
	if !p.Covers(p.WithoutWrites()) || !p.WithoutWrites().ReadOnly() || !p.Covers(p.WithoutConnections()) {
		t.Error("it does not cover its own narrower forms")
	}
	if p.Covers(Policy{Credentials: p.Credentials}) || p.Covers(policyWith(t, "U@example.com get:example.com")) {
		t.Error("it covers a wider use of a secret")
	}
	if printed := fmt.Sprintf("%v %+v %#v", p, p.Credentials, p); strings.Contains(printed, "canary") {
		t.Errorf("printed as %s", printed)
	}
}

func FuzzCredential(f *testing.F) {
	for _, seed := range []string{"T@example.com", "T@[::1]:8443/x-api-key", "T@::1", "T@443", "@/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		credential, err := ParseCredential(text)
		if again, _ := ParseCredential(credential.String()); err == nil && again != credential {
			t.Errorf("%q reads as %v, and then as %v", text, credential, again)
		}
	})
}
