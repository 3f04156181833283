package proxy

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

func resolvingTo(addresses string) resolver {
	return func(context.Context, string, string) (found []netip.Addr, _ error) {
		for text := range strings.FieldsSeq(addresses) {
			found = append(found, netip.MustParseAddr(text))
		}
		return found, nil
	}
}

func TestInnerAddressesNeedARuleOfTheirOwn(t *testing.T) {
	for address := range strings.FieldsSeq(`127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1
		100.64.0.1 192.0.0.8 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 fec0::1%eth0 ff02::1
		::ffff:127.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1
		2002:a00:1::1 ::10.0.0.1 ::ffff:0:a00:1`) {
		policy := policyOf(t, "net:example.com")
		usable, missing, err := addressesFor(t.Context(), policy, resolvingTo(address), "example.com", 443)
		if len(usable) > 0 || missing.Port != 443 || err != nil {
			t.Errorf("%s: %v, missing %v, %v", address, usable, missing, err)
			continue
		}
		policy.Rules = append(policy.Rules, missing)
		if usable, _, _ := addressesFor(t.Context(), policy, resolvingTo(address), "example.com", 443); len(usable) != 1 {
			t.Errorf("%s is not allowed by %v", address, missing)
		}
	}
}

func TestOnlyCheckedAddressesAreUsed(t *testing.T) {
	for _, c := range []struct{ rules, host, resolves, want string }{
		{"net:example.com", "EXAMPLE.com.", "203.0.113.1 2001:db8::1", "[203.0.113.1:443 [2001:db8::1]:443]"},
		{"net:*.example.com:443", "a.b.example.com", "10.0.0.1 ::ffff:203.0.113.1", "[203.0.113.1:443]"},
		{"net:example.com", "example.com", "64:ff9b::203.0.113.1", "[[64:ff9b::cb00:7101]:443]"},
		{"net:example.com net:10.0.0.1", "example.com", "10.0.0.1 10.0.0.2", "[10.0.0.1:443]"},
		{"net:example.com net:10.0.0.1:80", "example.com", "10.0.0.1", "[]"},
		{"net:443", "example.com", "10.0.0.1", "[10.0.0.1:443]"},
	} {
		usable, _, err := addressesFor(t.Context(), policyOf(t, c.rules), resolvingTo(c.resolves), c.host, 443)
		if fmt.Sprint(usable) != c.want || err != nil {
			t.Errorf("%+v: %v, %v", c, usable, err)
		}
	}
}

func TestUngrantedNamesAreNeverLookedUp(t *testing.T) {
	policy := policyOf(t, "net:*.example.com net:example.org:80 net:203.0.113.1 net:22")
	lookUp := func(_ context.Context, _, host string) ([]netip.Addr, error) {
		t.Errorf("%q was looked up", host)
		return nil, nil
	}
	for _, host := range []string{
		"example.com", "notexample.com", "a.example.com.example.net", "example.org", "a.example.org", "203.0.113.2",
		"", "*.example.com", ".example.com", "a.net/.example.com", "a.net\x00.example.com", "::1%.example.com", "3405803777",
	} {
		usable, missing, err := addressesFor(t.Context(), policy, lookUp, host, 443)
		if len(usable) > 0 || missing.Kind == "" && err == nil {
			t.Errorf("%q: %v, missing %v, %v", host, usable, missing, err)
		}
	}
}

func policyOf(t *testing.T, rules string) (policy sandbox.Policy) {
	for text := range strings.FieldsSeq(rules) {
		rule, err := sandbox.ParseRule(text)
		if err != nil {
			t.Fatal(err)
		}
		policy.Rules = append(policy.Rules, rule)
	}
	return policy
}
