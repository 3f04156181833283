package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/sandbox/proxy"
)

const dnsPort = 53

// proxyAddress is where calls believe the proxy to be. Nothing listens there: the broker sends a
// connection for it to the server, so the proxy has no port that another process could use.
var proxyAddress = netip.MustParseAddrPort("127.255.255.254:3128")

// reach says which kinds of network rule are in force.
type reach struct {
	all, ports, hosts bool
}

func (p Policy) network() (r reach) {
	for _, rule := range p.Rules {
		switch {
		case rule == Rule{Kind: Net}:
			return reach{all: true}
		case rule.Kind == Net && rule.Host == "":
			r.ports = true
		case rule.Kind == Net:
			r.hosts = true
		}
	}
	return r
}

// coversHost reports whether a Net rule allows all that another does.
func (r Rule) coversHost(other Rule) bool {
	suffix, wild := strings.CutPrefix(r.Host, "*")
	_, notAddress := netip.ParseAddr(other.Host)
	return r.Kind == Net && other.Kind == Net && (r.Port == 0 || r.Port == other.Port) &&
		(r.Host == "" || r.Host == other.Host || wild && notAddress != nil && strings.HasSuffix(other.Host, suffix))
}

func (p Policy) allowsHost(target Rule) bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.coversHost(target) })
}

func addressRule(address netip.AddrPort) Rule {
	return Rule{Kind: Net, Host: address.Addr().Unmap().WithZone("").String(), Port: address.Port()}
}

// innerRanges are neither public nor recognised by netip as private: "this network", carrier NAT
// (where some clouds keep their metadata), protocol assignments, and two local IPv6 ranges.
var innerRanges = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("64:ff9b:1::/48"), netip.MustParsePrefix("fec0::/10"),
}

// carriesIPv4 gives the offset of the IPv4 address that NAT64, 6to4 and two older forms stand for.
var carriesIPv4 = map[netip.Prefix]int{
	netip.MustParsePrefix("64:ff9b::/96"): 12, netip.MustParsePrefix("2002::/16"): 2,
	netip.MustParsePrefix("::/96"): 12, netip.MustParsePrefix("::ffff:0:0:0/96"): 12,
}

func isPublic(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	for prefix, offset := range carriesIPv4 {
		if prefix.Contains(address) {
			address = netip.AddrFrom4([4]byte(address.AsSlice()[offset:]))
		}
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(innerRanges, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

type resolver func(ctx context.Context, network, host string) ([]netip.Addr, error)

// addressesFor returns where the proxy may connect for a host, or else the rule that is missing.
// A name is looked up only once it is allowed, and only the addresses checked here are used.
func (p Policy) addressesFor(ctx context.Context, lookUp resolver, host string, port uint16) (usable []netip.AddrPort, missing Rule, err error) {
	target, ok := hostRule(host, port)
	if !ok || port == 0 || strings.HasPrefix(host, "*") {
		return nil, Rule{}, fmt.Errorf("%.100q is not a host", host)
	}
	if !p.allowsHost(target) {
		return nil, target, nil
	}
	addresses, err := lookUp(ctx, "ip", target.Host)
	for _, address := range addresses {
		candidate := netip.AddrPortFrom(address.Unmap(), port)
		if isPublic(address) || p.allowsHost(addressRule(candidate)) {
			usable = append(usable, candidate)
		} else if missing.Kind == "" || candidate.Addr().Is4() {
			missing = addressRule(candidate)
		}
	}
	return usable, missing, err
}

// dialer returns the proxy's way out. It tells denied of each rule that a request lacked.
func (p Policy) dialer(denied func(Rule)) proxy.Dial {
	return func(ctx context.Context, host string, port uint16) (conn net.Conn, err error) {
		usable, missing, err := p.addressesFor(ctx, net.DefaultResolver.LookupNetIP, host, port)
		if len(usable) == 0 && missing.Kind != "" {
			denied(missing)
			return nil, fmt.Errorf("%w: it needs %s", proxy.ErrDenied, Flags([]Rule{missing}))
		}
		for i, address := range usable {
			var dialer net.Dialer
			if i < len(usable)-1 {
				dialer.Timeout = proxy.NextAddressTime
			}
			if conn, err = dialer.DialContext(ctx, "tcp", address.String()); err == nil {
				break
			}
		}
		return conn, err
	}
}

func (p plan) networkEnv() (env []string) {
	if p.proxy {
		for _, key := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
			env = append(env, key+"=http://"+proxyAddress.String())
		}
		env = append(env, "NODE_USE_ENV_PROXY=1")
	}
	if p.dns && !p.filter.udp {
		env = append(env, "RES_OPTIONS=use-vc") // has the C library ask over TCP
	}
	return env
}
