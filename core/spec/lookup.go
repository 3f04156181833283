package spec

import "slices"

// Subcommand returns the subcommand that word names, or nil. c may be nil.
func (c *Command) Subcommand(word string) *Command {
	for i := 0; c != nil && i < len(c.Subcommands); i++ {
		if sub := &c.Subcommands[i]; sub.Name == word || slices.Contains(sub.Aliases, word) {
			return sub
		}
	}
	return nil
}
