//go:build linux && (amd64 || arm64)

package linux

import (
	"fmt"
	"slices"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/broker"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/seccomp"
	"github.com/cli2mcp/cli2mcp/sandbox/proxy"
)

func (p *plan) fitSockets() error {
	policy := p.policy
	net := policy.Reach()
	if err := p.checkSocketRules(); err != nil {
		return err
	}
	f := &p.filter
	usesNetwork := policy.HasNetwork() || policy.Has(sandbox.Listen)
	// Where the broker runs anyway, it also tells what was refused.
	wanted := usesNetwork || f.Trace || policy.Has(sandbox.ReadWrite) || policy.Has(sandbox.Socket) && p.ABI < abiUnixPaths
	brokered := p.brokers && wanted
	p.dns = net.All || net.Ports && !net.Hosts
	sendsUDP := net.All || p.dns && p.ABI >= abiUDP
	f.TCP = policy.HasNetwork() || brokered
	f.UDP = sendsUDP || brokered && p.ABI >= abiUDP
	f.AnyAddress = net.All && !brokered
	if p.ABI >= abiUnixPaths {
		f.Unix = seccomp.AllUnixSockets
	} else if brokered {
		f.Unix = seccomp.ConnectedUnixSockets
	}
	if !brokered {
		p.fitSocketsWithoutBroker()
		return nil
	}
	f.Connect = seccomp.Brokered
	f.Listen = seccomp.Brokered // seccomp cannot tell a TCP socket from a Unix one, and listen binds a port by itself
	f.HoldSockets = !p.copiesSockets
	if usesNetwork && p.ABI >= abiUDP {
		f.Send = seccomp.Brokered
	}
	p.proxy = (policy.Has(sandbox.Net) || f.Trace) && !sendsUDP || policy.EndsTLS()
	if slices.Contains(policy.Rules, sandbox.Rule{Kind: sandbox.Listen}) && !broker.CanSign() {
		p.gaps = append(p.gaps, "this kernel has no TCP_MD5SIG, so the machine's other programs can reach a call's listeners")
	}
	return nil
}

func (p *plan) checkSocketRules() error {
	if p.policy.EndsTLS() && !p.brokers {
		return fmt.Errorf("--secret and get: cannot be enforced here: %s", p.NoBroker)
	}
	net := p.policy.Reach()
	needsBroker := net.Hosts || net.Ports && p.ABI < abiTCP || p.policy.Has(sandbox.Socket) && p.ABI < abiUnixPaths
	if p.brokers || !needsBroker {
		return nil
	}
	advice := "Without it, unix: needs Landlock ABI 9, net:PORT needs ABI 4, and net works everywhere"
	if net.Hosts && p.ABI >= abiTCP {
		advice = "Use --sandbox net:443 in place of the host rules"
	}
	return fmt.Errorf("the network rules cannot be enforced here: %s. %s", p.NoBroker, advice)
}

// fitSocketsWithoutBroker leaves `listen` unused: a profile may have asked for it, and it only adds.
func (p *plan) fitSocketsWithoutBroker() {
	if p.filter.TCP {
		p.filter.Listen = seccomp.Refused
	}
	if p.filter.AnyAddress {
		p.gaps = append(p.gaps, "net also reaches loopback and link-local addresses")
	}
	if p.policy.Has(sandbox.Listen) {
		p.gaps = append(p.gaps, "a call cannot listen, in spite of the rule")
	}
}

func (p *plan) networkEnv() (env []string) {
	if p.proxy {
		env = proxy.Environment()
	}
	if p.proxy && p.policy.Has(sandbox.Listen) { // the proxy cannot reach the call's own listeners
		env = append(env, "no_proxy=localhost,127.0.0.1,::1", "NO_PROXY=localhost,127.0.0.1,::1")
	}
	if p.dns && !p.filter.UDP {
		env = append(env, "RES_OPTIONS=use-vc") // has the C library ask over TCP
	}
	return env
}
