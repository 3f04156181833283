package callpolicy

import "slices"

// Reading says how sure it is that an argv runs a read-only subcommand.
type Reading int

// The readings, from the least sure.
const (
	MayWrite Reading = iota
	// Configured has a flag with a value before a read-only subcommand, which could make that run anything.
	Configured
	OnlyReads
)

// reading returns a checker that allows only the read-only subcommands.
func (c *Checker) reading() *Checker {
	return Policy{Allow: c.Reads, AllowFlags: c.namedFlags()}.For(c.root)
}

// namedFlags lets every flag through, and keeps the user's and the profile's word on which may precede a subcommand.
func (c *Checker) namedFlags() []string {
	return append(slices.DeleteFunc(slices.Concat(c.AllowFlags, c.ScopeFlags), isGlob), "*")
}

// IsRead reports whether a subcommand is one of the read-only ones, or below one.
func (c *Checker) IsRead(path []string) bool { return len(c.Reads) > 0 && c.reads().Permits(path) }

// ReadingOf waits for pages only where a refusal or a question could depend on them.
func (c *Checker) ReadingOf(args []string) Reading {
	if len(c.Reads) == 0 {
		return MayWrite
	}
	reads := *c.Knowing(args).reads()
	if reads.Check(args) == nil {
		return OnlyReads
	}
	reads.anyMayPrecede = true
	if reads.Check(args) == nil {
		return Configured
	}
	return MayWrite
}

// Asks reports whether Ask or AskFlags covers an argv. They cover all that a denial would, so also
// what could be read as such a subcommand or flag.
func (c *Checker) Asks(args []string) bool {
	if len(c.Ask)+len(c.AskFlags) == 0 {
		return false
	}
	asking := Policy{Deny: c.Ask, DenyFlags: c.AskFlags, AllowFlags: c.namedFlags()}
	return asking.For(c.Knowing(args).root).Check(args) != nil
}
