package sandbox

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// Kind is the word that starts a rule.
type Kind string

// The kinds of rule.
const (
	ReadOnly  Kind = "ro"
	ReadWrite Kind = "rw"
	Deny      Kind = "deny"
	Socket    Kind = "unix"
	Net       Kind = "net"
	Off       Kind = "off"
)

// Rule is one `--sandbox` value.
type Rule struct {
	Kind Kind
	Path string
	// Host and Port narrow a Net rule. Host is a lower-case name, *.name, or an address.
	Host string
	Port uint16
}

// ParseRule reads a rule. It does not look at the file system.
func ParseRule(text string) (Rule, error) {
	word, rest, hasRest := strings.Cut(text, ":")
	switch kind := Kind(word); {
	case (kind == Net || kind == Off) && !hasRest:
		return Rule{Kind: kind}, nil
	case kind == Net:
		rule, ok := parseNet(rest)
		if !ok {
			return Rule{}, fmt.Errorf("sandbox rule %q: write net:443, net:example.com, net:*.example.com:443 or net:[::1]:8080", text)
		}
		return rule, nil
	case kind == ReadOnly || kind == ReadWrite || kind == Deny || kind == Socket:
		if rest == "" {
			return Rule{}, fmt.Errorf("sandbox rule %q needs a path, as in %s:/data", text, word)
		}
		return Rule{Kind: kind, Path: rest}, nil
	}
	return Rule{}, fmt.Errorf("unknown sandbox rule %q: use ro:PATH, rw:PATH, deny:PATH, unix:PATH, net, net:PORT, net:HOST or off", text)
}

func parseNet(text string) (rule Rule, ok bool) {
	host, port, err := net.SplitHostPort(text)
	if hasPort := err == nil; !hasPort && strings.Trim(text, "0123456789") != "" {
		return hostRule(strings.TrimSuffix(strings.TrimPrefix(text, "["), "]"), 0)
	} else if !hasPort {
		port = text
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if rule, ok = (Rule{Kind: Net, Port: uint16(number)}), true; port != text {
		rule, ok = hostRule(host, uint16(number))
	}
	return rule, ok && err == nil && number > 0
}

// hostRule gives a host one spelling, and refuses what is neither a name nor an address.
func hostRule(host string, port uint16) (Rule, bool) {
	if address, err := netip.ParseAddr(host); err == nil {
		return Rule{Kind: Net, Host: address.Unmap().String(), Port: port}, address.Zone() == ""
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	name := strings.TrimPrefix(host, "*.")
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return Rule{}, false
		}
	}
	return Rule{Kind: Net, Host: host, Port: port}, len(name) <= 253 && strings.Trim(name, "0123456789.") != ""
}

// String is the rule as ParseRule reads it.
func (r Rule) String() string {
	target := r.Path + r.Host
	if port := strconv.Itoa(int(r.Port)); r.Port != 0 && r.Host != "" {
		target = net.JoinHostPort(r.Host, port)
	} else if r.Port != 0 {
		target = port
	}
	if target == "" {
		return string(r.Kind)
	}
	return string(r.Kind) + ":" + target
}

func (r Rule) grantsPath() bool { return r.Kind == ReadOnly || r.Kind == ReadWrite }

// Flags spells rules as command-line options that can be pasted into a shell.
func Flags(rules []Rule) string {
	flags := make([]string, len(rules))
	for i, rule := range rules {
		text := rule.String()
		if strings.ContainsFunc(text, isSpecialToShell) {
			text = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
		}
		flags[i] = "--sandbox " + text
	}
	return strings.Join(flags, " ")
}

func isSpecialToShell(r rune) bool {
	return r <= ' ' || strings.ContainsRune("!\"#$&'()*;<>?[\\]^`{|}~", r)
}
