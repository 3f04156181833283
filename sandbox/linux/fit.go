//go:build linux && (amd64 || arm64)

package linux

import (
	"fmt"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/hooks"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
	"github.com/cli2mcp/cli2mcp/sandbox/proxy"
)

// The Landlock versions that first cover each kind of access.
const (
	abiTruncate    = 3
	abiTCP         = 4
	abiSignalScope = 6
	abiUnixPaths   = 9
	abiUDP         = 10
)

// plan is how one policy is enforced on one kernel.
type plan struct {
	Kernel
	filter seccomp.Filter
	// proxy points HTTP clients at the proxy, and dns lets programs resolve names themselves.
	proxy, dns bool
	// privateShm puts the call's own folders on a new /dev/shm, which vanishes with the call.
	privateShm bool
	// gaps names the default protections that cannot be had here.
	gaps []string
	// exposed lists the trusted paths that a call can change.
	exposed []string
}

// fit decides how to enforce a policy. It touches nothing.
func fit(policy sandbox.Policy, shields []hooks.Shield, kernel Kernel, explain bool) (plan, error) {
	switch {
	case policy.Off:
		return plan{Kernel: Kernel{Launches: kernel.Launches}}, nil
	case kernel.ABI == 0:
		return plan{}, sandbox.CannotConfine(kernel.NoLandlock)
	case explain && !kernel.brokersSockets:
		return plan{}, fmt.Errorf("--explain cannot watch a call here: %s", kernel.NoBroker)
	}
	p := plan{Kernel: kernel, filter: seccomp.Filter{Trace: explain}}
	if err := p.fitSockets(policy); err != nil {
		return plan{}, err
	}
	if policy.Has(sandbox.ReadWrite) {
		p.filter.SetID = seccomp.Refused
		if kernel.brokers {
			p.filter.SetID = seccomp.Brokered
		}
	}
	if kernel.Namespaces {
		// These are mounted last, and would cover what a rule says of the machine's own.
		p.privateShm = !namesPathUnder(policy, "/dev/shm")
		p.privateProc = kernel.privateProc && !namesPathUnder(policy, "/proc")
		return p, nil
	}
	return p, p.fitWithoutNamespaces(policy, shields)
}

func (p *plan) fitSockets(policy sandbox.Policy) error {
	net := policy.Reach()
	f := &p.filter
	needed := net.Hosts || net.Ports && p.ABI < abiTCP || policy.Has(sandbox.Socket) && p.ABI < abiUnixPaths
	if needed && !p.brokersSockets {
		advice := "Without it, unix: needs Landlock ABI 9, net:PORT needs ABI 4, and net works everywhere"
		if net.Hosts && p.ABI >= abiTCP {
			advice = "Use --sandbox net:443 in place of the host rules"
		}
		return fmt.Errorf("the network rules cannot be enforced here: %s. %s", p.NoBroker, advice)
	}
	// For ports alone the broker is not needed, but it can say what was refused.
	if needed || p.brokersSockets && (net.Ports || f.Trace && !net.All) {
		f.Connect = seccomp.Brokered
	}
	f.AnyAddress = net.All
	f.TCP = policy.Has(sandbox.Net) || f.Trace
	p.dns = net.All || net.Ports && !net.Hosts
	f.UDP = net.All || p.dns && p.ABI >= abiUDP
	p.proxy = f.Connect == seccomp.Brokered && f.TCP && !f.UDP
	if p.ABI >= abiUnixPaths {
		f.Unix = seccomp.AllUnixSockets
	} else if policy.Has(sandbox.Socket) || f.Trace && f.Connect == seccomp.Brokered {
		f.Unix = seccomp.ConnectedUnixSockets
	}
	// Seccomp cannot tell a TCP socket from a Unix one, and listen binds a port by itself.
	if f.TCP && f.Unix != seccomp.NoUnixSockets && p.brokersSockets {
		f.Listen = seccomp.Brokered
	} else if f.TCP {
		f.Listen = seccomp.Refused
	}
	return nil
}

func (p *plan) fitWithoutNamespaces(policy sandbox.Policy, shields []hooks.Shield) error {
	for _, rule := range policy.Rules {
		if (rule.Kind == sandbox.ReadOnly || rule.Kind == sandbox.Deny) &&
			paths.WithinAny(rule.Path, policy.Paths(sandbox.ReadWrite)) {
			return needsMounts(rule, p.Kernel)
		}
	}
	f := &p.filter
	writes := policy.Has(sandbox.ReadWrite)
	f.NoNamespaces = true
	f.DenyTruncate = p.ABI < abiTruncate
	switch {
	case p.brokers:
		f.Metadata = seccomp.Brokered
	case !writes:
		f.Metadata = seccomp.Refused
	default:
		p.gaps = append(p.gaps, "a call can change the mode, times and attributes of files outside its writable grants")
	}
	if p.ABI < abiSignalScope && p.brokers {
		f.Signal = seccomp.Brokered
	} else if p.ABI < abiSignalScope {
		p.gaps = append(p.gaps, "a call can signal the user's other processes")
	}
	if writes {
		p.gaps = append(p.gaps, "a call can change git hooks and MCP clients' settings inside its writable grants")
	}
	for _, shield := range shields {
		if slices.ContainsFunc(shield.Passed, policy.Writes) {
			p.exposed = append(p.exposed, shield.Name)
		}
	}
	return nil
}

func needsMounts(rule sandbox.Rule, kernel Kernel) error {
	return fmt.Errorf("--sandbox %s lies inside a wider grant, which takes a mount namespace to enforce, and %s. "+
		"Grant the things beside it instead", rule, kernel.NoNamespaces)
}

func namesPathUnder(p sandbox.Policy, dir string) bool {
	under := func(path string) bool { return paths.Within(path, dir) }
	return slices.ContainsFunc(slices.Concat(p.Spelled, p.Installed, p.Paths(sandbox.Deny)), under)
}

func (p plan) networkEnv() (env []string) {
	if p.proxy {
		env = proxy.Environment()
	}
	if p.dns && !p.filter.UDP {
		env = append(env, "RES_OPTIONS=use-vc") // has the C library ask over TCP
	}
	return env
}
