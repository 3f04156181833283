package sandbox

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// DNSPort is the port that name resolution uses.
const DNSPort = 53

const (
	digits        = "0123456789"
	labelLetters  = "abcdefghijklmnopqrstuvwxyz-_" + digits
	maxHostLength = 253
	httpsPort     = 443
)

// parseNet reads what follows "net:": a port, a host, or both.
func parseNet(text string) (Rule, bool) {
	if strings.Trim(text, digits) == "" {
		port, ok := parsePort(text)
		return Rule{Kind: Net, Port: port}, ok
	}
	host, portText, err := net.SplitHostPort(text)
	if err != nil {
		return HostRule(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), 0)
	}
	port, ok := parsePort(portText)
	if !ok {
		return Rule{}, false
	}
	return HostRule(host, port)
}

func parsePort(text string) (uint16, bool) {
	number, err := strconv.ParseUint(text, 10, 16)
	return uint16(number), err == nil && number > 0
}

// HostRule gives a host one spelling, and refuses what is neither a name nor an address.
func HostRule(host string, port uint16) (Rule, bool) {
	if address, err := netip.ParseAddr(host); err == nil {
		return Rule{Kind: Net, Host: address.Unmap().String(), Port: port}, address.Zone() == ""
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	name := strings.TrimPrefix(host, "*.")
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || strings.Trim(label, labelLetters) != "" {
			return Rule{}, false
		}
	}
	isName := len(name) <= maxHostLength && strings.Trim(name, digits+".") != ""
	return Rule{Kind: Net, Host: host, Port: port}, isName
}

// AddressRule is the rule that allows just one address and port.
func AddressRule(address netip.AddrPort) Rule {
	return Rule{Kind: Net, Host: address.Addr().Unmap().WithZone("").String(), Port: address.Port()}
}

func (r Rule) coversHost(other Rule) bool {
	if r.Kind != Net || other.Kind != Net || r.Port != 0 && r.Port != other.Port {
		return false
	}
	if suffix, wild := strings.CutPrefix(r.Host, "*"); wild {
		_, notAddress := netip.ParseAddr(other.Host)
		return notAddress != nil && strings.HasSuffix(other.Host, suffix)
	}
	if r.Host == "" && r.Port == 0 {
		return !other.namesLocal()
	}
	if r.Host == "localhost" && r.Port != 0 && (other.Host == "127.0.0.1" || other.Host == "::1") {
		return true
	}
	return r.Host == "" || r.Host == other.Host
}

// IsLocal reports whether an address is one that a bare `net` leaves out: this machine's own services
// and a cloud's metadata trust whoever can reach them there.
func IsLocal(address netip.Addr) bool {
	address = address.Unmap()
	return address.IsLoopback() || address.IsUnspecified() || address.IsLinkLocalUnicast()
}

func (r Rule) namesLocal() bool {
	address, err := netip.ParseAddr(r.Host)
	return r.Host == "localhost" || err == nil && IsLocal(address)
}

// AllowsHost reports whether a rule or a credential allows all that a Net rule does.
func (p Policy) AllowsHost(target Rule) bool {
	return slices.ContainsFunc(p.Connections(), func(rule Rule) bool { return rule.coversHost(target) })
}

// Reach says which kinds of network rule are in force. With All, the others do not matter.
type Reach struct {
	All, Ports, Hosts bool
}

// Reach sums up the network rules.
func (p Policy) Reach() (reach Reach) {
	for _, rule := range p.Rules {
		switch {
		case rule == Rule{Kind: Net}:
			return Reach{All: true}
		case rule.Kind == Net && rule.Host == "":
			reach.Ports = true
		case rule.GrantsNetwork():
			reach.Hosts = true
		}
	}
	// Beside a port rule, a credential leaves name resolution to the programs that need it.
	reach.Hosts = reach.Hosts || len(p.Credentials) > 0 && !reach.Ports
	return reach
}
