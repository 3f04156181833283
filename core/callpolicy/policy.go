// Package callpolicy decides which subcommands and flags an argv may hold.
//
// It reads the finished argv, so typed arguments and `args` are held to the same rules. Where it
// cannot be sure how the program will read a word, it refuses.
package callpolicy

import (
	"errors"
	"fmt"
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
}

// IsZero reports whether the policy allows everything.
func (p Policy) IsZero() bool { return len(p.Allow)+len(p.Deny) == 0 && !p.coversFlags() }

func (p Policy) coversFlags() bool { return p.listsFlags() || len(p.DenyFlags) > 0 }

// listsFlags reports whether only the flags in AllowFlags are allowed.
func (p Policy) listsFlags() bool {
	return len(p.AllowFlags) > 0 && !slices.Contains(p.AllowFlags, "*")
}

// Validate reports an entry that could never match, and so would silently do nothing.
func (p Policy) Validate() error {
	for _, entry := range slices.Concat(p.Allow, p.Deny) {
		words := strings.Fields(entry)
		if len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return !spec.IsSubcommandName(word) }) {
			return fmt.Errorf("--allow and --deny take subcommands, not %q; for a flag use --allow-flag or --deny-flag", entry)
		}
	}
	for _, entry := range slices.Concat(p.AllowFlags, p.DenyFlags) {
		if strings.Trim(entry, "-") == "" || strings.ContainsAny(entry, "= \t") {
			return fmt.Errorf("--allow-flag and --deny-flag take a flag without a value, not %q", entry)
		}
	}
	for _, entry := range slices.Concat(p.Allow, p.Deny, p.AllowFlags, p.DenyFlags) {
		if slices.ContainsFunc(strings.Fields(entry), isBrokenGlob) {
			return fmt.Errorf("the call policy's entry %q is not a valid glob", entry)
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
	return strings.Join(parts, " ")
}

// ErrRefused marks an argv that the policy does not allow.
var ErrRefused = errors.New("the call policy refuses")

func refusal(format string, args ...any) error {
	return fmt.Errorf("%w %s", ErrRefused, fmt.Sprintf(format, args...))
}
