package sandbox

import (
	"fmt"
	"slices"
	"strings"
)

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

// Flags spells the policy as options.
func (p Policy) Flags() string {
	if p.Off {
		return Flags([]Rule{{Kind: Off}})
	}
	return Flags(p.Rules)
}

// String states the grants for a tool's description.
func (p Policy) String() string {
	if p.Off {
		return "Runs without a sandbox."
	}
	var parts []string
	if readable := p.Paths(ReadOnly); len(readable) > 0 {
		parts = append(parts, "reads "+listed(readable))
	}
	if writable := append(p.Paths(ReadWrite), p.Paths(Raw)...); len(writable) > 0 {
		parts = append(parts, "reads and writes "+listed(writable))
	} else {
		parts = append(parts, "writes nothing")
	}
	if denied := p.Paths(Deny); len(denied) > 0 {
		parts = append(parts, "is denied "+listed(denied))
	}
	parts = append(parts, p.describeConnections())
	if len(p.Credentials) > 0 {
		parts = append(parts, p.describeCredentials())
	}
	if p.Dir != "" {
		parts = append(parts, "runs in "+p.Dir)
	}
	return strings.TrimSpace("Sandboxed: " + strings.Join(parts, "; ") + ". " + p.Notice)
}

func (p Policy) describeConnections() string {
	var targets []string
	for _, rule := range p.Connections() {
		targets = append(targets, rule.String())
	}
	for _, rule := range p.Rules {
		if rule.Kind == Socket || rule.Kind == Listen && rule.Port != 0 {
			targets = append(targets, rule.String())
		}
	}
	switch {
	case slices.Equal(targets, []string{string(Net)}):
		return "has outgoing network access"
	case len(targets) > 0:
		return "connects only under the rules " + listed(targets)
	}
	return "no network (needs --sandbox net)"
}

// describeCredentials tells a model what to write where a program wants the secret in an argument.
func (p Policy) describeCredentials() string {
	var uses []string
	for _, c := range p.Credentials {
		uses = append(uses, fmt.Sprintf("%s in the %s header for %s", StandIn(c.Name), c.Header, c.Target.Host))
	}
	return "logs in with " + listed(uses)
}

// listed stays short, because clients cut a description at about 2 KB.
func listed(items []string) string {
	const most = 12
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
