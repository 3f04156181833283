package argv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// arrange puts each flag after the word of the command that owns it, in one order for any order of
// the keys. It refuses a call for which no order is known to be safe.
func (t *Table) arrange(uses []use, args []string) ([]string, error) {
	var argv []string
	for level, command := range t.chain {
		flags, err := ordered(command, filter(uses, func(u use) bool { return u.level == level }))
		if err != nil {
			return nil, err
		}
		var words []string
		switch {
		case level < len(t.chain)-1:
			words, err = placeBefore(flags, []string{t.chain[level+1].Name})
		case len(flags) == 0:
			words = args
		case takesExpression(command):
			words, err = placeInExpression(command, flags, args)
		case command.OperandsFirst:
			leading, others := partition(flags, func(u use) bool { return u.option.Leading })
			words = slices.Concat(spell(leading), args, spell(others))
		case inputFlag(command) != "":
			words, err = placeAfterInputs(command, flags, args)
		default:
			words, err = placeAround(command, flags, args)
		}
		if err != nil {
			return nil, err
		}
		argv = append(argv, words...)
	}
	return argv, nil
}

// rank is a flag's place among the others. Flags of one rank keep the order of the help.
type rank int

const (
	leadingRank rank = iota
	settingRank
	// Switches often change how later values are read, as in `--ignore-case --exclude X`.
	switchRank
	// A negation takes back a part of what another switch turns on, as in `--archive --no-owner`.
	negationRank
	valueRank
	outputRank
	actionRank
	lastRank
	restRank
)

var roleRanks = map[spec.Role]rank{
	spec.Setting: settingRank,
	spec.Output:  outputRank,
	spec.Action:  actionRank,
	spec.Last:    lastRank,
	spec.Rest:    restRank,
}

func (u use) rank(command *spec.Command) rank {
	switch ofRole, hasRole := roleRanks[u.option.Role]; {
	case hasRole:
		return ofRole
	case u.option.Leading:
		return leadingRank
	case u.listed || command.OperandsFirst || u.option.Value != spec.NoValue:
		return valueRank
	case strings.HasPrefix(u.words[0], "--no-") || u.words[0] == u.option.Negation:
		return negationRank
	}
	return switchRank
}

// ordered sorts the flags of one command, and refuses two whose order would decide what the call means.
func ordered(command *spec.Command, flags []use) ([]use, error) {
	slices.SortFunc(flags, func(a, b use) int {
		return cmp.Or(cmp.Compare(a.rank(command), b.rank(command)), cmp.Compare(a.position, b.position))
	})
	flags = slices.CompactFunc(flags, func(a, b use) bool {
		return a.property == b.property && slices.Equal(a.words, b.words)
	})
	byName := map[string]use{}
	for _, u := range flags {
		if byName[u.spelling].property == u.property {
			return nil, fmt.Errorf("two keys stand for %s; give only %q", u.spelling, u.key)
		}
		for _, name := range u.option.Names {
			byName[name] = u
		}
	}
	for _, u := range flags {
		if other, found := u.rival(byName); found && !u.listed {
			return nil, unknownOrder(u, other)
		}
	}
	if final := filter(flags, func(u use) bool { return u.rank(command) >= actionRank }); len(final) > 1 {
		return nil, unknownOrder(final[0], final[1])
	}
	return flags, nil
}

// rival finds a flag of the call that overrides u or is overridden by it, depending on which comes first.
func (u use) rival(byName map[string]use) (use, bool) {
	for _, name := range u.option.OrderedWith {
		if other, given := byName[name]; given && other.property != u.property {
			return other, true
		}
	}
	negation := cmp.Or(u.option.Negation, "--no-"+strings.TrimPrefix(u.spelling, "--"))
	other, given := byName[negation]
	isOn := u.option.Value == spec.NoValue && u.words[0] == u.spelling
	return other, given && isOn && other.option.Value == spec.NoValue && other.property != u.property
}

func unknownOrder(a, b use) error {
	return fmt.Errorf("the order of %q and %q changes what they do, and keys have no order; write %s and %s in %q",
		a.key, b.key, a.spelling, b.spelling, ArgsKey)
}

func noSafePlace(u use, reason string) error {
	return fmt.Errorf("key %q has no safe place: %s; write %s in %q", u.key, reason, u.spelling, ArgsKey)
}

// isBare reports whether the words end in the flag, with no value.
func (u use) isBare() bool { return u.words[len(u.words)-1] == u.spelling }

// takesWhatFollows reports whether the program would read an operand after the flag as one more value.
func (u use) takesWhatFollows() bool {
	option := u.option
	switch {
	case option.Role == spec.Last, option.Terminator != "":
		return false
	case option.Role == spec.Rest, option.Variadic:
		return true
	case option.Value == spec.OptionalValue:
		return u.isBare() && (option.Greedy || option.Join == spec.JoinSeparate)
	}
	return option.Greedy && option.Value == spec.RequiredValue
}

// placeAround puts the flags before the operands, except those that would take the operands as values.
func placeAround(command *spec.Command, flags []use, args []string) ([]string, error) {
	open, closed := partition(flags, use.takesWhatFollows)
	last := flags[len(flags)-1]
	if len(open) == 0 || len(args) == 0 {
		return slices.Concat(spell(flags), args), nil
	}
	if code := filter(flags, func(u use) bool { return takesCode(u.option) }); len(code) == 1 && code[0].isBare() {
		// No other flag gives the code, so the first operand is meant as this one's value.
		others := filter(flags, func(u use) bool { return u.property != code[0].property })
		return slices.Concat(spell(others), code[0].words, args), nil
	}
	if last.option.Role == spec.Last || command.OptionsFirst && last.option.Role != spec.Rest {
		return placeBefore(flags, args)
	}
	end := slices.IndexFunc(args, endsFlags(command))
	switch {
	case end < 0:
		end = len(args)
	case last.option.Role == spec.Rest:
		return nil, noSafePlace(last, fmt.Sprintf("it must come last, and no flag is read after %q", args[end]))
	}
	return slices.Concat(spell(closed), args[:end], spell(open), args[end:]), nil
}

// endsFlags returns a test for the words after which the command reads no flag.
func endsFlags(command *spec.Command) func(word string) bool {
	final := map[string]bool{"--": true}
	for i := range command.Options {
		if option := &command.Options[i]; option.Role == spec.Last || option.Role == spec.Rest {
			for _, name := range option.Names {
				final[name] = true
			}
		}
	}
	return func(word string) bool { return final[word] }
}

// placeBefore puts every flag before words. Those that would take them go first, where another flag ends their values.
func placeBefore(flags []use, words []string) ([]string, error) {
	open, closed := partition(flags, use.takesWhatFollows)
	if len(open) == 0 {
		return slices.Concat(spell(flags), words), nil
	}
	last := open[len(open)-1]
	endedByFlag := len(closed) > 0 || looksLikeFlag(words[0])
	if last.option.Role == spec.Rest || !endedByFlag {
		return nil, noSafePlace(last, fmt.Sprintf("it would take %.60q as its value", words[0]))
	}
	return slices.Concat(spell(open), spell(closed), words), nil
}

func spell(flags []use) []string {
	var words []string
	for _, u := range flags {
		words = append(words, u.words...)
	}
	return words
}

func partition(flags []use, test func(use) bool) (passed, failed []use) {
	for _, u := range flags {
		if test(u) {
			passed = append(passed, u)
		} else {
			failed = append(failed, u)
		}
	}
	return passed, failed
}

func filter(flags []use, test func(use) bool) []use {
	passed, _ := partition(flags, test)
	return passed
}
