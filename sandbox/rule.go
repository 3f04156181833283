package sandbox

import (
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/paths"
)

// Kind is the word that starts a rule.
type Kind string

// The kinds of rule.
const (
	ReadOnly  Kind = "ro"
	ReadWrite Kind = "rw"
	Raw       Kind = "raw"
	Deny      Kind = "deny"
	Socket    Kind = "unix"
	Net       Kind = "net"
	Get       Kind = "get"
	Listen    Kind = "listen"
	Off       Kind = "off"
)

// Rule is one `--sandbox` value.
type Rule struct {
	Kind Kind
	Path string
	// From is the folder that a deny rule with a relative Path was written in, if not the current one.
	From string
	// Host and Port narrow a Net or a Get rule, and Port publishes a Listen rule.
	// Host is a lower-case name, *.name, or an address.
	Host string
	Port uint16
}

// ParseRule reads a rule. It does not look at the file system.
func ParseRule(text string) (Rule, error) {
	word, rest, hasRest := strings.Cut(text, ":")
	switch kind := Kind(word); {
	case (kind == Net || kind == Listen || kind == Off) && !hasRest:
		return Rule{Kind: kind}, nil
	case kind == Listen:
		port, ok := parsePort(rest)
		if !ok {
			return Rule{}, fmt.Errorf("sandbox rule %q: write listen, or listen:8080 for a port on loopback", text)
		}
		return Rule{Kind: Listen, Port: port}, nil
	case kind == Net:
		rule, ok := parseNet(rest)
		if !ok {
			return Rule{}, fmt.Errorf("sandbox rule %q: write net:443, net:example.com, "+
				"net:*.example.com:443 or net:[::1]:8080", text)
		}
		return rule, nil
	case kind == Get:
		rule, ok := parseNet(rest)
		if !ok || rule.Host == "" {
			return Rule{}, fmt.Errorf("sandbox rule %q: write get:example.com, get:*.example.com:443 or get:[::1]:8080", text)
		}
		rule.Kind = Get
		return rule, nil
	case kind == ReadOnly || kind == ReadWrite || kind == Raw || kind == Deny || kind == Socket:
		if rest == "" {
			return Rule{}, fmt.Errorf("sandbox rule %q needs a path, as in %s:/data", text, word)
		}
		return Rule{Kind: kind, Path: rest}, nil
	}
	return Rule{}, fmt.Errorf("unknown sandbox rule %q: use ro:PATH, rw:PATH, raw:PATH, deny:PATH, "+
		"unix:PATH, net, net:PORT, net:HOST, get:HOST, listen, listen:PORT or off", text)
}

// String is the rule as ParseRule reads it.
func (r Rule) String() string {
	kind := string(r.Kind)
	port := strconv.Itoa(int(r.Port))
	switch {
	case r.Host != "" && r.Port != 0:
		return kind + ":" + net.JoinHostPort(r.Host, port)
	case r.Port != 0:
		return kind + ":" + port
	case r.Path != "" || r.Host != "":
		return kind + ":" + r.Path + r.Host
	}
	return kind
}

// GrantsPath reports whether the rule gives access to files.
func (r Rule) GrantsPath() bool { return r.Kind == ReadOnly || r.GrantsWriting() }

// GrantsWriting reports whether the rule lets files be changed, through the gate or past it.
func (r Rule) GrantsWriting() bool { return r.Kind == ReadWrite || r.Kind == Raw }

// GrantsNetwork reports whether the rule lets calls reach a host.
func (r Rule) GrantsNetwork() bool { return r.Kind == Net || r.Kind == Get }

// Covers reports whether a rule allows all that another does.
func (r Rule) Covers(other Rule) bool {
	if r.GrantsPath() && other.GrantsPath() {
		return paths.Within(other.Path, r.Path) && (r.Kind == Raw || r.Kind == other.Kind || other.Kind == ReadOnly)
	}
	if other.Kind == Get {
		return r.asNet().coversHost(other.asNet())
	}
	return r == other || r.coversHost(other)
}
