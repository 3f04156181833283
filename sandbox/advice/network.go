package advice

import (
	"net/netip"
	"slices"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// ForHost returns the narrowest rules that this machine can enforce and that would allow a
// connection. An unknown host is "", and an unknown port 0.
func (a Advisor) ForHost(host string, port uint16) []sandbox.Rule {
	rule, named := sandbox.HostRule(host, port)
	allowed := a.Policy.AllowsHost(sandbox.Rule{Kind: sandbox.Net, Host: rule.Host, Port: port})
	switch {
	case a.Policy.Off || allowed && rule.Host != "localhost":
		return nil
	case named && a.Traits.HostRules && rule.Host == "localhost":
		loopback := sandbox.AddressRule(netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port))
		return slices.DeleteFunc([]sandbox.Rule{rule, loopback}, a.Policy.AllowsHost)
	case named && a.Traits.HostRules:
		return []sandbox.Rule{rule}
	case a.Traits.PortRules:
		return []sandbox.Rule{{Kind: sandbox.Net, Port: port}}
	}
	return []sandbox.Rule{{Kind: sandbox.Net}}
}

// WithoutProxy returns the rule for a program that looks a name up itself, and the host rules that
// it takes the place of: beside any of those, calls cannot resolve names. If they can, ok is false.
func (a Advisor) WithoutProxy(host string, port uint16) (rule sandbox.Rule, obsolete []sandbox.Rule, ok bool) {
	reach := a.Policy.Reach()
	if reach.All || reach.Ports && !reach.Hosts {
		return sandbox.Rule{}, nil, false
	}
	keepsHosts := a.Policy.Has(sandbox.Get)
	for _, own := range a.Policy.Rules {
		if own.Kind != sandbox.Net || own.Host == "" {
			continue
		}
		isForHost := own.Covers(sandbox.Rule{Kind: sandbox.Net, Host: host, Port: own.Port})
		if isForHost && port == 0 {
			port = own.Port
		}
		if own.Port == port || isForHost && own.Port == 0 {
			obsolete = append(obsolete, own)
		} else {
			keepsHosts = true
		}
	}
	if keepsHosts || port == 0 || !a.Traits.PortRules {
		return sandbox.Rule{Kind: sandbox.Net}, nil, true
	}
	return sandbox.Rule{Kind: sandbox.Net, Port: port}, obsolete, true
}
