package spec

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Limits on a Command from outside.
const (
	MaxDepth       = 8
	MaxOptions     = 200_000
	MaxSubcommands = 5000
	MaxOrderedWith = 64
	maxCount       = 64
	maxWord        = 200
)

// Check reports the first thing in c that could not become a tool or an argv.
// An option that leaves out its arity is given NoValue.
func (c *Command) Check() error { return c.check(0) }

func (c *Command) check(depth int) error {
	switch {
	case depth > MaxDepth:
		return errors.New("subcommands nest deeper than " + strconv.Itoa(MaxDepth))
	case len(c.Options) > MaxOptions:
		return errors.New("more than " + strconv.Itoa(MaxOptions) + " options")
	case len(c.Subcommands) > MaxSubcommands:
		return errors.New("more than " + strconv.Itoa(MaxSubcommands) + " subcommands")
	case len(c.FullHelp) > 0 && !asksForHelp(c.FullHelp):
		return errors.New("fullHelp must be a help flag and at most two plain words")
	case slices.ContainsFunc(c.MoreHelp, func(p Pointer) bool { return !p.AsksForHelp() }):
		return errors.New("moreHelp must hold requests for help that list flags or commands")
	}
	for i := range c.Options {
		option := &c.Options[i]
		if option.Value == "" {
			option.Value = NoValue
		}
		if problem := option.problem(); problem != "" {
			names := quoted(strings.Join(option.Names, " "))
			return errors.New("option " + strconv.Itoa(i+1) + " (" + names + ") " + problem)
		}
	}
	for i := range c.Subcommands {
		sub := &c.Subcommands[i]
		hasBadAlias := slices.ContainsFunc(sub.Aliases, func(alias string) bool { return !isWord(alias) })
		if !IsSubcommandName(sub.Name) || hasBadAlias {
			return errors.New("subcommand " + quoted(sub.Name) + " needs a name that is one word and not a flag")
		}
		if err := sub.check(depth + 1); err != nil {
			return errors.Join(errors.New("in subcommand "+sub.Name+":"), err)
		}
	}
	return nil
}

// problem says what is wrong with the option, as the rest of a sentence about it, or returns "".
func (o *Option) problem() string {
	switch {
	case len(o.Names) == 0:
		return "has no names"
	case slices.ContainsFunc(o.Names, func(name string) bool { return !isFlag(name) }):
		return "has a name that is not one word starting with a dash"
	case o.Negation != "" && !isFlag(o.Negation):
		return "has a negation that is not one word starting with a dash"
	case !slices.Contains([]Arity{NoValue, RequiredValue, OptionalValue}, o.Value):
		return "has value " + quoted(string(o.Value)) + ", not none, required or optional"
	case !slices.Contains([]Type{Text, "string", Integer, Number}, o.Type):
		return "has type " + quoted(string(o.Type)) + ", not string, integer or number"
	case !slices.Contains([]Join{JoinUnknown, JoinEither, JoinSeparate, JoinEquals, JoinAttached}, o.Join):
		return "has join " + quoted(string(o.Join)) + ", not either, separate, equals or attached"
	case !slices.Contains([]Role{"", Last, Rest, Setting, Operator, Output, Action}, o.Role):
		return "has role " + quoted(string(o.Role)) + ", not last, rest, setting, operator, output or action"
	case o.Terminator != "" && (!isWord(o.Terminator) || !o.Variadic):
		return "has a terminator, which must be one word and needs variadic"
	case len(o.OrderedWith) > MaxOrderedWith:
		return "is ordered with more than " + strconv.Itoa(MaxOrderedWith) + " flags"
	case o.Count < 0 || o.Count > maxCount:
		return "has a count outside 0 to " + strconv.Itoa(maxCount)
	}
	return ""
}

// IsSubcommandName reports whether name is one word that cannot be taken for a flag.
func IsSubcommandName(name string) bool { return isWord(name) && name[0] != '-' }

func isFlag(name string) bool {
	return isWord(name) && strings.ContainsRune("-+", rune(name[0])) && strings.Trim(name, "-") != ""
}

func isWord(text string) bool {
	return text != "" && len(text) <= maxWord && !strings.ContainsFunc(text, breaksWord)
}

func breaksWord(r rune) bool {
	return r == ' ' || unicode.IsControl(r)
}

// asksForHelp reports whether args, which is not empty, is a help flag and at most two words that name no path.
func asksForHelp(args []string) bool {
	first := strings.ToLower(args[0])
	isHelpFlag := first == "-h" || first == "-hh" || first == "-?" || strings.Contains(first, "help")
	isUnsafe := func(word string) bool { return !isWord(word) || strings.Contains(word, "/") }
	return isHelpFlag && len(args) <= 3 && !slices.ContainsFunc(args, isUnsafe)
}

func quoted(text string) string { return strconv.Quote(text[:min(len(text), 80)]) }
