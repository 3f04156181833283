package proxy

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Address is where calls believe the proxy to be. Nothing listens there: the broker sends a
// connection for it to the server, so the proxy has no port that another process could use.
var Address = netip.MustParseAddrPort("127.255.255.254:3128")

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
func addressesFor(
	ctx context.Context, p sandbox.Policy, lookUp resolver, host string, port uint16,
) (usable []netip.AddrPort, missing sandbox.Rule, err error) {
	target, ok := sandbox.HostRule(host, port)
	if !ok || port == 0 || strings.HasPrefix(host, "*") {
		return nil, sandbox.Rule{}, fmt.Errorf("%.100q is not a host", host)
	}
	if !p.AllowsHost(target) {
		return nil, target, nil
	}
	addresses, err := lookUp(ctx, "ip", target.Host)
	for _, address := range addresses {
		candidate := netip.AddrPortFrom(address.Unmap(), port)
		if isPublic(address) || p.AllowsHost(sandbox.AddressRule(candidate)) {
			usable = append(usable, candidate)
		} else if missing.Kind == "" || candidate.Addr().Is4() {
			missing = sandbox.AddressRule(candidate)
		}
	}
	return usable, missing, err
}

// Dialer returns the proxy's way out. It tells denied of each rule that a request lacked.
func Dialer(p sandbox.Policy, denied func(sandbox.Rule)) Dial {
	return func(ctx context.Context, host string, port uint16) (conn net.Conn, err error) {
		usable, missing, err := addressesFor(ctx, p, net.DefaultResolver.LookupNetIP, host, port)
		if len(usable) == 0 && missing.Kind != "" {
			denied(missing)
			return nil, fmt.Errorf("%w: it needs %s", ErrDenied, sandbox.Flags([]sandbox.Rule{missing}))
		}
		for i, address := range usable {
			var dialer net.Dialer
			if i < len(usable)-1 {
				dialer.Timeout = nextAddressTime
			}
			conn, err = dialer.DialContext(ctx, "tcp", address.String())
			if err == nil {
				break
			}
		}
		return conn, err
	}
}

// Environment points HTTP clients at the proxy.
func Environment() []string {
	env := []string{"NODE_USE_ENV_PROXY=1"}
	for _, key := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		env = append(env, key+"=http://"+Address.String())
	}
	return env
}
