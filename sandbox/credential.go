package sandbox

import (
	"errors"
	"fmt"
	"net/netip"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
)

// Credential is one `--secret`: a value that the proxy puts in one header of the requests to one host.
type Credential struct {
	// Name is the variable in which calls find the stand-in.
	Name string
	// Target is the Net rule for its host.
	Target Rule
	// Header is in canonical form.
	Header string
	// value is a pointer, so that printing a Credential never shows it.
	value *string
}

// DefaultHeader carries a Credential that names no other.
const DefaultHeader = "Authorization"

// ParseCredential reads NAME@HOST[:PORT][/Header]. Its errors do not repeat the text, which may be a value.
func ParseCredential(text string) (Credential, error) {
	name, rest, _ := strings.Cut(text, "@")
	host, header, hasHeader := strings.Cut(rest, "/")
	if !hasHeader {
		header = DefaultHeader
	}
	target, isHost := parseNet(host)
	wellFormed := regexp.MustCompile(`^[A-Za-z_]\w* [\w-]+$`).MatchString(name + " " + header)
	if !wellFormed || !isHost || target.Host == "" {
		return Credential{}, errors.New("write a variable's name and a host, as in GH_TOKEN@api.github.com, " +
			"TOKEN@localhost:8443 or KEY@example.com/X-Api-Key")
	}
	header = textproto.CanonicalMIMEHeaderKey(header)
	if slices.Contains(framingHeaders, header) {
		return Credential{}, fmt.Errorf("the header %s cannot carry a secret", header)
	}
	return Credential{Name: name, Target: target, Header: header}, nil
}

// framingHeaders are written by the proxy itself.
var framingHeaders = []string{
	"Host", "Connection", "Content-Length", "Transfer-Encoding", "Upgrade", "Accept-Encoding", "Range",
	"Proxy-Authorization",
}

// String is the credential as ParseCredential reads it.
func (c Credential) String() string {
	text := c.Name + "@" + strings.TrimPrefix(c.Target.String(), "net:")
	if c.Header != DefaultHeader {
		text += "/" + c.Header
	}
	return text
}

// StandIn is what calls hold in place of the value of a secret with some name.
func StandIn(name string) string { return "cli2mcp-secret-" + name }

// Holding returns the credential with its value.
func (c Credential) Holding(value string) Credential {
	c.value = &value
	return c
}

// Value is for the proxy alone.
func (c Credential) Value() string { return *c.value }

// IsFor reports whether a host gets the value. Unlike a rule, `localhost` does not stand for its addresses.
func (c Credential) IsFor(target Rule) bool {
	return c.Target.coversHost(target) && (c.Target.Host != "localhost" || target.Host == "localhost")
}

// hosts returns the rules that reach the credential's host. Without a port, `localhost` lacks its addresses.
func (c Credential) hosts() []Rule {
	if c.Target == (Rule{Kind: Net, Host: "localhost"}) {
		return []Rule{c.Target, {Kind: Net, Host: "127.0.0.1"}, {Kind: Net, Host: "::1"}}
	}
	return []Rule{c.Target}
}

// asNet returns the Net rule for the host of a Get rule.
func (r Rule) asNet() Rule {
	if r.Kind == Get {
		r.Kind = Net
	}
	return r
}

// sharesHost reports whether two rules have a host in common, on whatever ports.
func (r Rule) sharesHost(other Rule) bool {
	one := Rule{Kind: Net, Host: r.Host, Port: 1}
	two := Rule{Kind: Net, Host: other.Host, Port: 1}
	return r.Host != "" && other.Host != "" && (one.coversHost(two) || two.coversHost(one))
}

// Connections returns the Net and Get rules, with those that the credentials imply. Where the host
// of one has a Get rule, it implies no more than that.
func (p Policy) Connections() []Rule {
	rules := slices.DeleteFunc(slices.Clone(p.Rules), func(rule Rule) bool { return !rule.GrantsNetwork() })
	for _, credential := range p.Credentials {
		narrows := func(rule Rule) bool { return rule.Kind == Get && rule.sharesHost(credential.Target) }
		for _, implied := range credential.hosts() {
			if slices.ContainsFunc(p.Rules, narrows) {
				implied.Kind = Get
			}
			if !slices.Contains(rules, implied) {
				rules = append(rules, implied)
			}
		}
	}
	return rules
}

// HasNetwork reports whether calls can reach any host.
func (p Policy) HasNetwork() bool { return p.Has(Net) || p.EndsTLS() }

// EndsTLS reports whether the proxy reads the requests to some host.
func (p Policy) EndsTLS() bool { return p.Has(Get) || len(p.Credentials) > 0 }

// HasSecretFor reports whether the replies of a host must be scrubbed.
func (p Policy) HasSecretFor(target Rule) bool {
	reaches := func(c Credential) bool { return Policy{Rules: c.hosts()}.AllowsHost(target) }
	return slices.ContainsFunc(p.Credentials, reaches)
}

// OnlyGets reports whether a host may be sent only requests that read. A rule for every host does
// not widen what a credential can be used for.
func (p Policy) OnlyGets(target Rule) bool {
	gets := false
	for _, rule := range p.Connections() {
		switch {
		case !rule.asNet().coversHost(target):
		case rule.Kind == Get:
			gets = true
		case rule.Host != "" || !p.HasSecretFor(target):
			return false
		}
	}
	return gets
}

// Inspects reports whether the proxy reads the requests to a host.
func (p Policy) Inspects(target Rule) bool { return p.HasSecretFor(target) || p.OnlyGets(target) }

// Diverts reports whether a connection that was made past the proxy must go to it all the same: the
// address is inspected, or may turn out to be that of a credential's host.
func (p Policy) Diverts(address netip.AddrPort) bool {
	if !p.EndsTLS() {
		return false
	}
	target := AddressRule(address)
	mayBeItsHost := func(c Credential) bool {
		_, notAddress := netip.ParseAddr(c.Target.Host)
		onItsPort := c.Target.Port == target.Port || c.Target.Port == 0 && target.Port == httpsPort
		return notAddress != nil && c.Target.Host != "localhost" && onItsPort
	}
	return p.Inspects(target) || p.AllowsHost(target) && slices.ContainsFunc(p.Credentials, mayBeItsHost)
}

// ForGets returns the policy that requests which only read are held to: each Get rule counts as a Net rule.
func (p Policy) ForGets() Policy {
	rules := p.Connections()
	for i, rule := range rules {
		rules[i] = rule.asNet()
	}
	return Policy{Rules: rules}
}
