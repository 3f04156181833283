// Package callpolicy decides which subcommands and flags an argv may hold.
//
// It reads the finished argv, so typed arguments and `args` are held to the same rules. Where it
// cannot be sure how the program will read a word, it refuses.
package callpolicy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Policy lists subcommands as words, such as "remote add", and flags in any one spelling, with or
// without dashes. Any word may be a glob. A denial wins over a permission. The zero Policy allows
// everything.
type Policy struct {
	Allow, Deny           []string
	AllowFlags, DenyFlags []string
	// DenyArgs refuses the operands that match.
	DenyArgs []*regexp.Regexp
	// Ask and AskFlags need a person's approval, and with AskWrites so does all that is not read-only.
	Ask, AskFlags []string
	AskWrites     bool
	// Reads lists the read-only subcommands.
	Reads []string
	// ScopeFlags only choose where a subcommand acts, so before one they need no approval.
	ScopeFlags []string
}

// IsZero reports whether the policy allows everything, unasked.
func (p Policy) IsZero() bool { return !p.refuses() && len(p.Ask)+len(p.AskFlags) == 0 && !p.AskWrites }

func (p Policy) refuses() bool {
	return len(p.Allow)+len(p.Deny)+len(p.DenyArgs) > 0 || p.coversFlags()
}

func (p Policy) coversFlags() bool { return p.listsFlags() || len(p.DenyFlags) > 0 }

// listsFlags reports whether only the flags in AllowFlags are allowed.
func (p Policy) listsFlags() bool {
	return len(p.AllowFlags) > 0 && !slices.Contains(p.AllowFlags, "*")
}

// Validate reports an entry that could never match, and so would silently do nothing.
func (p Policy) Validate() error {
	for _, entry := range slices.Concat(p.Allow, p.Deny, p.Ask, p.Reads) {
		words := strings.Fields(entry)
		if len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return !spec.IsSubcommandName(word) }) {
			return fmt.Errorf("--allow, --deny, --ask and --reads take subcommands, not %q; "+
				"for a flag use --allow-flag, --deny-flag or --ask-flag", entry)
		}
	}
	for _, entry := range slices.Concat(p.AllowFlags, p.DenyFlags, p.AskFlags) {
		if strings.Trim(entry, "-") == "" || strings.ContainsAny(entry, "= \t") {
			return fmt.Errorf("--allow-flag, --deny-flag and --ask-flag take a flag without a value, not %q", entry)
		}
	}
	for _, entry := range slices.Concat(p.Allow, p.Deny, p.Ask, p.Reads, p.AllowFlags, p.DenyFlags, p.AskFlags) {
		if slices.ContainsFunc(strings.Fields(entry), isBrokenGlob) {
			return fmt.Errorf("the call policy's entry %q is not a valid glob", entry)
		}
	}
	return nil
}

// CheckFixed reports an entry of Ask or AskFlags that names a fixed argument. No call's own words would match
// it, so what it names would run unasked.
func (p Policy) CheckFixed(fixed []string) error {
	const advice = "%s %q names a fixed argument, and only the words that follow those are checked: " +
		"leave it out of the entry or of the fixed arguments, or use --ask-writes"
	for _, entry := range p.Ask {
		if slices.Contains(fixed, strings.Fields(entry)[0]) {
			return fmt.Errorf(advice, "--ask", entry)
		}
	}
	for _, entry := range p.AskFlags {
		isNamed := func(word string) bool {
			name, _, _ := strings.Cut(word, "=")
			return isFlag(word) && !isGlob(entry) && names([]string{entry}, name)
		}
		if slices.ContainsFunc(fixed, isNamed) {
			return fmt.Errorf(advice, "--ask-flag", entry)
		}
	}
	return nil
}

// String spells the policy as options.
func (p Policy) String() string {
	var parts []string
	add := func(option string, entries []string) {
		if len(entries) > 0 {
			parts = append(parts, option+" "+strings.Join(entries, ","))
		}
	}
	add("--allow", p.Allow)
	add("--deny", p.Deny)
	add("--allow-flag", p.AllowFlags)
	add("--deny-flag", p.DenyFlags)
	for _, pattern := range p.DenyArgs {
		add("--deny-arg", []string{pattern.String()})
	}
	add("--ask", p.Ask)
	add("--ask-flag", p.AskFlags)
	if p.AskWrites {
		parts = append(parts, "--ask-writes")
	}
	return strings.Join(parts, " ")
}

// ErrRefused marks an argv that the policy does not allow.
var ErrRefused = errors.New("the call policy refuses")

func refusal(format string, args ...any) error {
	return fmt.Errorf("%w %s", ErrRefused, fmt.Sprintf(format, args...))
}
