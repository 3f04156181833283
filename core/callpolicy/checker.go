package callpolicy

import (
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Checker is a policy applied to one program's model.
type Checker struct {
	Policy
	root *spec.Command
	// allowed and denied are paths of subcommands, by their own names and not their aliases. Only a
	// last word can be a glob.
	allowed, denied [][]string
	// misplaced holds the model's options that can only stand before a subcommand, and may not.
	misplaced map[*spec.Option]bool
	// anyMayPrecede lets any flag with a value stand before a subcommand.
	anyMayPrecede bool
	reads         func() *Checker
	// Learn, if set, returns a model that has every page on which the verdict on an argv depends.
	Learn func(args []string) *spec.Command
}

// For applies the policy to a model.
func (p Policy) For(root *spec.Command) *Checker {
	c := &Checker{Policy: p, root: root, misplaced: map[*spec.Option]bool{}}
	for _, entry := range p.Allow {
		c.allowed = append(c.allowed, c.rules(entry, byName)...)
	}
	for _, entry := range p.Deny {
		c.denied = append(c.denied, c.rules(entry, byAnyName)...)
	}
	c.findMisplaced(root, nil)
	c.reads = sync.OnceValue(c.reading)
	return c
}

// Knowing returns a checker whose model has the pages that an argv needs. It waits for them.
func (c *Checker) Knowing(args []string) *Checker {
	if c.Learn == nil || c.IsZero() {
		return c
	}
	return c.For(c.Learn(args))
}

// selector says whether a word of an entry stands for a subcommand.
type selector func(word string, sub *spec.Command) bool

// byName keeps a glob from reaching a subcommand through an alias.
func byName(word string, sub *spec.Command) bool {
	return matches(word, sub.Name) || slices.Contains(sub.Aliases, word)
}

func byAnyName(word string, sub *spec.Command) bool {
	return matches(word, sub.Name) ||
		slices.ContainsFunc(sub.Aliases, func(alias string) bool { return matches(word, alias) })
}

// rules returns the paths that an entry stands for. After a glob, words count only if help lists
// them: "* list" must not allow `rm list`.
func (c *Checker) rules(entry string, selects selector) [][]string {
	words := strings.Fields(entry)
	first := slices.IndexFunc(words, isGlob)
	if first < 0 {
		return [][]string{c.canonical(words)}
	}
	rules := listedPaths(c.root, words, selects)
	if first == len(words)-1 {
		rules = append(rules, c.canonical(words))
	}
	return rules
}

// listedPaths returns the paths below a command that match some words.
func listedPaths(command *spec.Command, words []string, selects selector) (paths [][]string) {
	if len(words) == 0 {
		return [][]string{nil}
	}
	for i := range command.Subcommands {
		sub := &command.Subcommands[i]
		if !selects(words[0], sub) {
			continue
		}
		for _, rest := range listedPaths(sub, words[1:], selects) {
			paths = append(paths, slices.Concat([]string{sub.Name}, rest))
		}
	}
	return paths
}

// canonical replaces each alias in a path by its subcommand's own name.
func (c *Checker) canonical(words []string) []string {
	path := slices.Clone(words)
	command := c.root
	for i, word := range words {
		command = command.Subcommand(word)
		if command != nil {
			path[i] = command.Name
		}
	}
	return path
}

// Permits reports whether a subcommand may be run.
func (c *Checker) Permits(path []string) bool {
	path = c.canonical(path)
	return !anyAbove(c.denied, path) && (len(c.Allow) == 0 || anyAbove(c.allowed, path))
}

// Leads reports whether a subcommand, or one below it, may be run.
func (c *Checker) Leads(path []string) bool {
	path = c.canonical(path)
	return c.Permits(path) || !anyAbove(c.denied, path) && len(below(c.allowed, path)) > 0
}

// decidesBelow reports whether the verdict depends on which subcommand follows path.
func (c *Checker) decidesBelow(path []string) bool {
	return len(below(c.denied, path)) > 0 || len(c.Allow) > 0 && !anyAbove(c.allowed, path)
}

// PermitsFlag reports whether an option of the model may be used, in the place where its command takes it.
func (c *Checker) PermitsFlag(option *spec.Option) bool {
	return c.listed(option) && !c.misplaced[option]
}

// listed reports whether the two lists of flags let an option through.
func (c *Checker) listed(option *spec.Option) bool {
	return !among(c.DenyFlags, option) && (!c.listsFlags() || among(c.AllowFlags, option))
}

func among(entries []string, option *spec.Option) bool {
	return slices.ContainsFunc(option.Names, func(name string) bool { return names(entries, name) })
}

// mayPrecede reports whether an option may stand between path and a subcommand that the verdict
// depends on. A value can define an alias or name a program to run, so the user must name its flag,
// and not by a glob. A group's own switch can select its default action, as in `git stash -p list`.
func (c *Checker) mayPrecede(path []string, option *spec.Option, hasValue bool) bool {
	if hasValue {
		return c.anyMayPrecede || among(slices.DeleteFunc(slices.Clone(c.AllowFlags), isGlob), option)
	}
	hasNoDefaultAction := len(path) == 0 && !showsDefault(c.root)
	return hasNoDefaultAction || option.Inherited || slices.Contains(option.Names, "--help")
}

// showsDefault reports whether a usage line makes a subcommand's word optional, as in `stash [push]`.
func showsDefault(command *spec.Command) bool {
	return slices.ContainsFunc(strings.Fields(command.Usage), func(word string) bool {
		name, optional := strings.CutPrefix(word, "[")
		name = strings.TrimSuffix(name, "]")
		return optional && name != "help" && command.Subcommand(name) != nil
	})
}

func (c *Checker) findMisplaced(command *spec.Command, path []string) {
	if !c.decidesBelow(path) || !c.Leads(path) {
		return
	}
	for i := range command.Options {
		option := &command.Options[i]
		c.misplaced[option] = !c.mayPrecede(path, option, option.Value != spec.NoValue)
	}
	for i := range command.Subcommands {
		sub := &command.Subcommands[i]
		c.findMisplaced(sub, append(slices.Clip(path), sub.Name))
	}
}
