package sandbox

import (
	"fmt"
	"strings"
)

// Kind is the word that starts a rule.
type Kind string

// The kinds of rule.
const (
	ReadOnly  Kind = "ro"
	ReadWrite Kind = "rw"
	Net       Kind = "net"
	Off       Kind = "off"
)

// Rule is one `--sandbox` value.
type Rule struct {
	Kind Kind
	Path string
}

// ParseRule reads a rule. It does not look at the file system.
func ParseRule(text string) (Rule, error) {
	word, rest, hasRest := strings.Cut(text, ":")
	switch kind := Kind(word); {
	case (kind == Net || kind == Off) && !hasRest:
		return Rule{Kind: kind}, nil
	case kind == ReadOnly || kind == ReadWrite:
		if rest == "" {
			return Rule{}, fmt.Errorf("sandbox rule %q needs a path, as in %s:/data", text, word)
		}
		return Rule{Kind: kind, Path: rest}, nil
	}
	return Rule{}, fmt.Errorf("unknown sandbox rule %q: use ro:PATH, rw:PATH, net or off", text)
}

// String is the rule as ParseRule reads it.
func (r Rule) String() string {
	if r.Path == "" {
		return string(r.Kind)
	}
	return string(r.Kind) + ":" + r.Path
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
