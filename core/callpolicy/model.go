package callpolicy

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// NeedsHelp reports whether a subcommand's page is worth reading: the policy may allow it or one
// below it. A denied subcommand's own page is read too, since only there may its aliases be listed.
func (c *Checker) NeedsHelp(path []string) bool {
	path = c.canonical(path)
	if anyAbove(c.denied, path[:len(path)-1]) {
		return false
	}
	return len(c.Allow) == 0 || slices.ContainsFunc(c.Allow, func(entry string) bool {
		words := strings.Fields(entry)
		shared := min(len(words), len(path))
		listed := listedPaths(c.root, words[:shared], byName)
		// The last word may be one that the model does not have yet.
		for _, parent := range listedPaths(c.root, words[:shared-1], byName) {
			listed = append(listed, c.canonical(append(parent, words[shared-1])))
		}
		return anyAbove(listed, path)
	})
}

// Named returns the subcommands of path that the policy names, which help may not list, and whose
// pages are worth reading.
func (c *Checker) Named(path []string) []string {
	path = c.canonical(path)
	return slices.DeleteFunc(below(slices.Concat(c.allowed, c.denied), path), func(word string) bool {
		return isGlob(word) || !c.NeedsHelp(append(slices.Clip(path), word))
	})
}

// WithAllowed returns the model with every subcommand that the policy allows by name.
func (c *Checker) WithAllowed() spec.Command { return c.withAllowed(*c.root, nil) }

func (c *Checker) withAllowed(command spec.Command, path []string) spec.Command {
	words := below(c.allowed, path)
	if len(words) == 0 {
		return command
	}
	command.Subcommands = slices.Clone(command.Subcommands)
	for _, word := range words {
		if !isGlob(word) && command.Subcommand(word) == nil {
			command.Subcommands = append(command.Subcommands, spec.Command{Name: word})
		}
	}
	for i, sub := range command.Subcommands {
		command.Subcommands[i] = c.withAllowed(sub, append(slices.Clip(path), sub.Name))
	}
	return command
}

// Unmatched returns the entries that stand for nothing in the model, each after its option.
func (c *Checker) Unmatched() (unmatched []string) {
	subcommands := func(option string, entries []string, selects selector) {
		for _, entry := range entries {
			if len(listedPaths(c.root, strings.Fields(entry), selects)) == 0 {
				unmatched = append(unmatched, option+" "+entry)
			}
		}
	}
	flags := func(option string, entries []string) {
		for _, entry := range entries {
			if entry != "*" && !defines(c.root, entry) {
				unmatched = append(unmatched, option+" "+entry)
			}
		}
	}
	subcommands("--allow", c.Allow, byName)
	subcommands("--deny", c.Deny, byAnyName)
	subcommands("--ask", c.Ask, byAnyName)
	flags("--ask-flag", c.AskFlags)
	flags("--allow-flag", c.AllowFlags)
	flags("--deny-flag", c.DenyFlags)
	return unmatched
}

// defines reports whether a command, or one below it, has a flag that an entry stands for.
func defines(command *spec.Command, entry string) bool {
	entries := []string{entry}
	return slices.ContainsFunc(command.Options, func(option spec.Option) bool {
		return among(entries, &option) || option.Negation != "" && names(entries, option.Negation)
	}) || slices.ContainsFunc(command.Subcommands, func(sub spec.Command) bool { return defines(&sub, entry) })
}
