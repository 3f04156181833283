package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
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
	target, ok := exactHost(host, port)
	if !ok {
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

// Exit is the proxy's way out: straight to a host, or through the server's own proxy.
type Exit struct {
	policy   sandbox.Policy
	lacks    func(sandbox.Rule)
	denied   func(sandbox.Denial)
	lookUp   resolver
	upstream func(*url.URL) (*url.URL, error)
}

// Dialer returns the way out under a policy. It tells lacks of each host that no rule grants, and denied
// of whatever else it refuses.
func Dialer(p sandbox.Policy, lacks func(sandbox.Rule), denied func(sandbox.Denial)) Exit {
	return Exit{policy: p, lacks: lacks, denied: denied, lookUp: net.DefaultResolver.LookupNetIP, upstream: serversProxy()}
}

// forGets returns the way out for requests that only read, for which a Get rule is enough.
func (e Exit) forGets() Exit {
	e.policy = e.policy.ForGets()
	e.lacks = func(missing sandbox.Rule) {
		missing.Kind = sandbox.Get
		e.denied(sandbox.Denial{Access: sandbox.Connect, Target: addressText(missing), Rule: missing})
	}
	return e
}

// deny notes why a host that is granted was refused, and the rule that would help, if any.
func (e Exit) deny(target, rule sandbox.Rule, reason string) error {
	e.denied(sandbox.Denial{
		Access: sandbox.Connect, Target: addressText(target), Rule: rule, Reason: sandbox.Reason(reason),
	})
	return ErrDenied
}

func (e Exit) refuse(missing sandbox.Rule) error {
	e.lacks(missing)
	return fmt.Errorf("%w: it needs %s", ErrDenied, sandbox.Flags([]sandbox.Rule{missing}))
}

func splitAddress(address string) (host string, port uint16, err error) {
	host, portText, err := net.SplitHostPort(address)
	number, badPort := strconv.ParseUint(portText, 10, 16)
	return host, uint16(number), errors.Join(err, badPort)
}

// exactHost returns the rule for one port of one host.
func exactHost(host string, port uint16) (sandbox.Rule, bool) {
	target, ok := sandbox.HostRule(host, port)
	return target, ok && port != 0 && !strings.HasPrefix(host, "*")
}

func targetOf(address string) (sandbox.Rule, bool) {
	host, port, err := splitAddress(address)
	if err != nil {
		return sandbox.Rule{}, false
	}
	return exactHost(host, port)
}

func addressText(target sandbox.Rule) string {
	return net.JoinHostPort(target.Host, strconv.Itoa(int(target.Port)))
}

type dialer func(ctx context.Context, address string) (net.Conn, error)

// direct connects to one of a host's allowed addresses.
func (e Exit) direct(ctx context.Context, address string) (conn net.Conn, err error) {
	host, port, err := splitAddress(address)
	if err != nil {
		return nil, err
	}
	usable, missing, err := addressesFor(ctx, e.policy, e.lookUp, host, port)
	if len(usable) == 0 && missing.Kind != "" {
		return nil, e.refuse(missing)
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

// upstreamFor returns the server's own proxy for an address, or nil if there is none. That proxy chooses
// among a name's addresses, so all that are known here must be allowed. Behind one, names often cannot be
// resolved at all, and then only the name is checked.
func (e Exit) upstreamFor(ctx context.Context, scheme, address string) (*url.URL, error) {
	upstream, err := e.upstream(&url.URL{Scheme: scheme, Host: address})
	if upstream == nil {
		return nil, err
	}
	host, port, err := splitAddress(address)
	if err != nil {
		return nil, err
	}
	ifPossible := func(ctx context.Context, network, host string) ([]netip.Addr, error) {
		ctx, cancel := context.WithTimeout(ctx, nextAddressTime)
		defer cancel()
		addresses, _ := e.lookUp(ctx, network, host)
		return addresses, nil
	}
	_, missing, err := addressesFor(ctx, e.policy, ifPossible, host, port)
	if missing.Kind != "" {
		return nil, e.refuse(missing)
	}
	if err != nil {
		return nil, err
	}
	return upstream, nil
}

// tunnel connects to an address for a CONNECT request.
func (e Exit) tunnel(ctx context.Context, address string) (net.Conn, error) {
	upstream, err := e.upstreamFor(ctx, "https", address)
	switch {
	case err != nil:
		return nil, err
	case upstream != nil:
		return tunnelThrough(ctx, upstream, address)
	}
	return e.direct(ctx, address)
}

// Environment points HTTP clients at the proxy.
func Environment() []string {
	env := []string{"NODE_USE_ENV_PROXY=1"}
	for _, key := range []string{"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"} {
		env = append(env, key+"=http://"+Address.String())
	}
	return env
}
