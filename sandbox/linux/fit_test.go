//go:build linux && (amd64 || arm64)

package linux

import (
	"strings"
	"testing"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
)

func kernelOf(abi int, has string) Kernel {
	return Kernel{
		ABI: abi, Launches: true, Namespaces: strings.Contains(has, "namespaces"), privateProc: true,
		brokers: strings.Contains(has, "broker"), copiesSockets: strings.Contains(has, "sockets"),
	}
}

func TestWhatCannotBeEnforcedDoesNotStart(t *testing.T) {
	for _, c := range []struct {
		rules  string
		abi    int
		has    string
		starts bool
	}{
		{"ro:/a", 0, "namespaces broker sockets", false},
		{"rw:/a net", 1, "", true},
		{"net:example.com", 10, "namespaces", false},
		{"net:example.com", 10, "namespaces broker", true},
		{"net:example.com", 1, "broker sockets", true},
		{"net:example.com net", 1, "", true},
		{"net:443", 3, "namespaces", false},
		{"net:443", 4, "", true},
		{"unix:/s", 8, "namespaces", false},
		{"unix:/s", 9, "", true},
		{"rw:/a deny:/a/b ro:/a/c raw:/a/d", 1, "broker", true},
		{"rw:/a ro:/a/b", 10, "namespaces", false},
		{"rw:/a deny:/a/b", 10, "namespaces", false},
		{"raw:/a deny:/a/b", 10, "namespaces broker sockets", false},
		{"raw:/a rw:/a/b", 10, "namespaces broker sockets", false},
		{"ro:/a rw:/a/b deny:/a-b", 1, "", true},
	} {
		if _, err := fit(policyOf(t, c.rules), kernelOf(c.abi, c.has), false); (err == nil) != c.starts {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestEveryProtectionIsEnforcedOrNamedAsAGap(t *testing.T) {
	for abi := 1; abi <= 11; abi++ {
		for _, has := range []string{"", "broker", "broker sockets", "namespaces", "namespaces broker sockets"} {
			for _, rules := range []string{
				"ro:/a", "rw:/a", "listen", "rw:/a net", "net:443", "net:example.com", "net:example.com net:22 unix:/s",
			} {
				policy := policyOf(t, rules)
				p, err := fit(policy, kernelOf(abi, has), false)
				if err != nil {
					continue
				}
				f := p.filter
				gap := func(word string) bool { return strings.Contains(strings.Join(p.gaps, " "), word) }
				for what, holds := range map[string]bool{
					"truncation": abi >= 3 || p.Namespaces || f.DenyTruncate,
					"modes":      (p.Namespaces || f.Metadata != seccomp.Allowed) != gap("mode"),
					"signals":    (p.Namespaces || abi >= 6 || f.Signal != seccomp.Allowed) != gap("signal"),
					"hooks":      (f.Gate || !policy.Has(sandbox.ReadWrite)) != gap("hooks"),
					"tcp":        !f.TCP || f.AnyAddress || abi >= 4 || f.Connect == seccomp.Brokered,
					"udp":        !f.UDP || policy.Reach().All || abi >= 10,
					"loopback":   f.AnyAddress == gap("loopback"),
					"listen":     !f.TCP || f.Listen != seccomp.Allowed,
					"unix": abi >= 9 || f.Unix == seccomp.NoUnixSockets ||
						f.Unix == seccomp.ConnectedUnixSockets && f.Connect == seccomp.Brokered,
					"hosts": !policy.Reach().Hosts || f.Connect == seccomp.Brokered && p.proxy && !p.dns,
				} {
					if !holds {
						t.Errorf("%s: %s on ABI %d with %q", what, rules, abi, has)
					}
				}
			}
		}
	}
}

func TestReadOnlyPolicyNeedsNoBrokerWithNamespaces(t *testing.T) {
	for abi := 1; abi <= 11; abi++ {
		p, err := fit(policyOf(t, "ro:/a"), kernelOf(abi, "namespaces broker sockets"), false)
		if err != nil || p.filter.NeedsBroker() {
			t.Errorf("ABI %d: %+v, %v", abi, p.filter, err)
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
