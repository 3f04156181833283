//go:build unix

package sandbox

import (
	"os"
	"strings"
	"testing"
)

func kernelOf(abi int, has string) Kernel {
	return Kernel{
		ABI: abi, launcher: true, Namespaces: strings.Contains(has, "namespaces"), privateProc: true,
		brokers: strings.Contains(has, "broker"), brokersSockets: strings.Contains(has, "sockets"),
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
		{"net:example.com", 10, "namespaces broker", false},
		{"net:example.com", 1, "broker sockets", true},
		{"net:example.com net", 1, "", true},
		{"net:443", 3, "namespaces broker", false},
		{"net:443", 4, "", true},
		{"unix:/s", 8, "namespaces broker", false},
		{"unix:/s", 9, "", true},
		{"rw:/a ro:/a/b", 10, "broker sockets", false},
		{"rw:/a deny:/a/b", 10, "broker sockets", false},
		{"rw:/a deny:/a/b ro:/a/c", 1, "namespaces", true},
		{"ro:/a rw:/a/b deny:/a-b", 1, "", true},
	} {
		if _, err := fit(policyOf(t, c.rules), nil, kernelOf(c.abi, c.has), false); (err == nil) != c.starts {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestEveryProtectionIsEnforcedOrNamedAsAGap(t *testing.T) {
	for abi := 1; abi <= 11; abi++ {
		for _, has := range []string{"", "broker", "broker sockets", "namespaces", "namespaces broker sockets"} {
			for _, rules := range []string{"ro:/a", "rw:/a", "rw:/a net", "net:443", "net:example.com", "net:example.com net:22 unix:/s"} {
				policy := policyOf(t, rules)
				p, err := fit(policy, nil, kernelOf(abi, has), false)
				if err != nil {
					continue
				}
				f, gap := p.filter, func(word string) bool { return strings.Contains(strings.Join(p.gaps, " "), word) }
				for what, holds := range map[string]bool{
					"truncation": abi >= 3 || p.Namespaces || f.denyTruncate,
					"modes":      (p.Namespaces || f.metadata != allowed) != gap("mode"),
					"signals":    (p.Namespaces || abi >= 6 || f.signal != allowed) != gap("signal"),
					"hooks":      (p.Namespaces || !policy.has(ReadWrite)) != gap("hooks"),
					"tcp":        !f.tcp || f.anyAddress || abi >= 4 || f.connect == brokered,
					"udp":        !f.udp || f.anyAddress || abi >= 10,
					"listen":     !f.tcp || f.listen != allowed,
					"unix":       abi >= 9 || f.unix == noUnixSockets || f.unix == connectedUnixSockets && f.connect == brokered,
					"hosts":      !policy.network().hosts || f.connect == brokered && p.proxy && !p.dns && !f.udp,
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
		if p, err := fit(policyOf(t, "ro:/a"), nil, kernelOf(abi, "namespaces broker sockets"), false); err != nil || p.filter.needsBroker() {
			t.Errorf("ABI %d: %+v, %v", abi, p.filter, err)
		}
	}
}

func TestSecondProgramCannotUndoADenial(t *testing.T) {
	program := resolve(t.TempDir()) + "/program"
	if err := os.WriteFile(program, nil, 0o755); err != nil {
		t.Fatal(err)
	}
	box := &Sandbox{Policy: policyOf(t, "deny:"+program), plan: plan{Kernel: kernelOf(1, "")}}
	if _, err := box.Running(program); err == nil {
		t.Error("the denied program was granted")
	}
}
