// Package permit is the call policy: which subcommands and flags an argv may hold.
//
// It reads the finished argv, so typed arguments and `args` are held to the same rules. Where it
// cannot be sure how the program will read a word, it refuses.
package permit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Policy lists subcommands as words, such as "remote add", and flags in any one spelling, with or
// without dashes. A denial wins over a permission. The zero Policy allows everything.
type Policy struct {
	Allow, Deny           []string
	AllowFlags, DenyFlags []string
}

// IsZero reports whether the policy allows everything.
func (p Policy) IsZero() bool { return len(p.Allow)+len(p.Deny) == 0 && !p.coversFlags() }

func (p Policy) coversFlags() bool { return len(p.AllowFlags)+len(p.DenyFlags) > 0 }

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
	return nil
}

// String spells the policy as options.
func (p Policy) String() string {
	var parts []string
	for i, entries := range [][]string{p.Allow, p.Deny, p.AllowFlags, p.DenyFlags} {
		if len(entries) > 0 {
			parts = append(parts, []string{"--allow", "--deny", "--allow-flag", "--deny-flag"}[i]+" "+strings.Join(entries, ","))
		}
	}
	return strings.Join(parts, " ")
}

// Checker is a policy applied to one program's model.
type Checker struct {
	Policy
	root *spec.Command
	// allowed and denied are paths of subcommands, by their own names and not their aliases.
	allowed, denied [][]string
}

// For applies the policy to a model.
func (p Policy) For(root *spec.Command) *Checker {
	c := &Checker{Policy: p, root: root}
	for _, entry := range p.Allow {
		c.allowed = append(c.allowed, c.canonical(strings.Fields(entry)))
	}
	for _, entry := range p.Deny {
		c.denied = append(c.denied, c.canonical(strings.Fields(entry)))
	}
	return c
}

func (c *Checker) canonical(words []string) []string {
	path, command := slices.Clone(words), c.root
	for i, word := range words {
		if command = command.Subcommand(word); command != nil {
			path[i] = command.Name
		}
	}
	return path
}

func startsWith(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func anyAbove(paths [][]string, path []string) bool {
	return slices.ContainsFunc(paths, func(rule []string) bool { return startsWith(path, rule) })
}

func below(paths [][]string, path []string) (next []string) {
	for _, rule := range paths {
		if len(rule) > len(path) && startsWith(rule, path) {
			next = append(next, rule[len(path)])
		}
	}
	return next
}

// Permits reports whether a subcommand may be run.
func (c *Checker) Permits(path []string) bool {
	path = c.canonical(path)
	return !anyAbove(c.denied, path) && (len(c.allowed) == 0 || anyAbove(c.allowed, path))
}

// Leads reports whether a subcommand, or one below it, may be run.
func (c *Checker) Leads(path []string) bool {
	path = c.canonical(path)
	return c.Permits(path) || !anyAbove(c.denied, path) && len(below(c.allowed, path)) > 0
}

// Named returns the subcommands of path that the policy allows by name, which help may not list.
func (c *Checker) Named(path []string) []string { return below(c.allowed, c.canonical(path)) }

// decidesBelow reports whether the verdict depends on which subcommand follows path.
func (c *Checker) decidesBelow(path []string) bool {
	return len(below(c.denied, path)) > 0 || len(c.allowed) > 0 && !anyAbove(c.allowed, path)
}

func names(entries []string, spelling string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		// A word is the same flag with one dash or two; -f and --f need not be, but may.
		return strings.TrimLeft(entry, "-") == strings.TrimLeft(spelling, "-")
	})
}

// PermitsFlag reports whether an option may be used.
func (c *Checker) PermitsFlag(option *spec.Option) bool {
	among := func(entries []string) bool {
		return slices.ContainsFunc(option.Names, func(name string) bool { return names(entries, name) })
	}
	return !among(c.DenyFlags) && (len(c.AllowFlags) == 0 || among(c.AllowFlags))
}

// Unmatched returns the denials that name nothing in the model, which may be mistakes.
func (c *Checker) Unmatched() (entries []string) {
	var defines func(command *spec.Command, entry string) bool
	defines = func(command *spec.Command, entry string) bool {
		return slices.ContainsFunc(command.Options, func(option spec.Option) bool {
			return names(option.Names, entry) || option.Negation != "" && names([]string{option.Negation}, entry)
		}) || slices.ContainsFunc(command.Subcommands, func(sub spec.Command) bool { return defines(&sub, entry) })
	}
	for _, entry := range c.DenyFlags {
		if !defines(c.root, entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// ErrRefused marks an argv that the policy does not allow.
var ErrRefused = errors.New("the call policy refuses")

func refusal(format string, args ...any) error {
	return fmt.Errorf("%w %s", ErrRefused, fmt.Sprintf(format, args...))
}
