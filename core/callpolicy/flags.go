package callpolicy

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// flag checks a word that starts with a dash, and takes its values.
func (s *scan) flag(word string) error {
	subcommandMayFollow := s.command != nil && len(s.command.Subcommands) > 0 && !s.hasOperand
	if !s.coversFlags() && !s.beforeSubcommand() && !subcommandMayFollow && len(s.DenyArgs) == 0 {
		return nil
	}
	name, _, attached := strings.Cut(word, "=")
	if option := s.spelled(word); option != nil {
		return s.use(option, name, attached)
	}
	if negated := s.negated(name); negated != nil {
		notAllowed := s.listsFlags() && !s.listed(negated) && !names(s.AllowFlags, name)
		if names(s.DenyFlags, name) || notAllowed {
			return refusal("the flag %s", name)
		}
		return s.placed(negated, name, attached)
	}
	if spelling := s.gluedTo(word); spelling != "" {
		return s.use(s.options[spelling], spelling, true)
	}
	if names(s.DenyFlags, name) {
		return refusal("the flag %s", name)
	}
	if denied := s.abbreviated(name); denied != "" {
		return refusal("%.80s, which may be read as the flag %s", word, denied)
	}
	if option := s.inherited(name); option != nil && !subcommandMayFollow {
		return s.use(option, name, attached)
	}
	if s.isCount(word) {
		return nil
	}
	isWordFlag := word[1] == '-' || s.options[word[:2]] == nil && s.hasWordFlags()
	if isWordFlag || len(name) > 2 && s.allowsUnlisted(name) {
		return s.unlisted(name)
	}
	return s.bundle(word)
}

// inherited returns the option of a command above that a spelling stands for here, or nil. A letter
// counts only where help says that it is inherited, since a parent's may mean something else. Nothing
// does where this command's own flags are unknown: the spelling could abbreviate any of them.
func (s *scan) inherited(name string) *spec.Option {
	if len(s.options) == 0 || s.options[name] != nil {
		return nil
	}
	var nearest *spec.Option
	command := s.root
	for _, word := range s.path {
		applies := strings.HasPrefix(name, "--") || sharesFlagPage(s.command, command)
		for i := range command.Options {
			option := &command.Options[i]
			if slices.Contains(option.Names, name) && (applies || option.Inherited) {
				nearest = option
			}
		}
		command = command.Subcommand(word)
	}
	return nearest
}

// sharesFlagPage reports whether two commands' pages send their reader to one list of flags.
func sharesFlagPage(command, other *spec.Command) bool {
	return slices.ContainsFunc(command.MoreHelp, func(pointer spec.Pointer) bool {
		return pointer.Lists == spec.FlagListing && slices.ContainsFunc(other.MoreHelp, pointer.Equal)
	})
}

// isCount reports whether a word such as -5 can only be short for a permitted `-n 5`: no refused flag
// here takes a value, or is one of its digits.
func (s *scan) isCount(word string) bool {
	count := s.options["-n"]
	isNumber := strings.Trim(word[1:], "0123456789") == ""
	if !isNumber || count == nil || count.Value != spec.RequiredValue || s.beforeSubcommand() {
		return false
	}
	for _, option := range s.options {
		if option.Value != spec.NoValue && !s.listed(option) {
			return false
		}
	}
	return s.refusedFlagIn(word) == ""
}

// bundle checks a word of letters, such as -lvf, up to the first that takes a value.
func (s *scan) bundle(word string) error {
	for i := 1; i < len(word); i++ {
		letter := "-" + word[i:i+1]
		option := s.options[letter]
		if option == nil {
			if err := s.unlisted(letter); err != nil {
				return err
			}
			continue
		}
		if err := s.use(option, letter, i+1 < len(word)); err != nil {
			return err
		}
		switch option.Value {
		case spec.RequiredValue:
			return nil
		case spec.OptionalValue:
			return s.doubt("-" + word[i+1:]) // often only the long spelling takes the value
		}
	}
	return nil
}

// spelled returns the option that a word names in full. "-n=x" does not: it may abbreviate -name.
func (s *scan) spelled(word string) *spec.Option {
	if name, _, _ := strings.Cut(word, "="); len(name) > 2 {
		word = name
	}
	return s.options[word]
}

// gluedTo returns the longest spelling that the rest of a word could be the value of, as in -Wl,x.
func (s *scan) gluedTo(word string) (longest string) {
	for spelling, option := range s.options {
		if option.Join == spec.JoinAttached && len(spelling) > max(2, len(longest)) && strings.HasPrefix(word, spelling) {
			longest = spelling
		}
	}
	return longest
}

// hasWordFlags reports whether the command has flags such as -name, with one dash before a word.
func (s *scan) hasWordFlags() bool {
	for name := range s.options {
		if len(name) > 2 && name[1] != '-' {
			return true
		}
	}
	return false
}

func (s *scan) negated(name string) *spec.Option {
	for _, option := range s.options {
		if option.Negation == name {
			return option
		}
	}
	return nil
}

// unlisted checks a flag that the help does not list.
func (s *scan) unlisted(name string) error {
	switch {
	case names(s.DenyFlags, name):
		return refusal("the flag %s", name)
	case s.beforeSubcommand():
		return refusal("the unknown flag %.80s before the subcommand", name)
	case s.coversFlags() && !s.allowsUnlisted(name):
		return refusal("the flag %.80s, which the program's help does not list in that spelling", name)
	}
	return nil
}

// allowsUnlisted reports whether AllowFlags names a flag that the help does not list. An entry without
// dashes stands only for the usual spelling, since -list is a bundle of letters and --v an abbreviation.
func (s *scan) allowsUnlisted(name string) bool {
	bare := strings.TrimLeft(name, "-")
	usual := len(name) == 2 || len(bare) > 1 && (name == "--"+bare || s.hasWordFlags())
	byGlob := s.listsFlags() && len(bare) > 1 && name == "--"+bare && names(globs(s.AllowFlags), name)
	return slices.Contains(s.AllowFlags, name) || usual && slices.Contains(s.AllowFlags, bare) || byGlob
}

// use checks a known flag, and takes its values.
func (s *scan) use(option *spec.Option, spelling string, attached bool) error {
	if !s.listed(option) {
		return refusal("the flag %s", spelling)
	}
	// What follows a letter that takes no value is more letters.
	hasValue := option.Value != spec.NoValue || attached && len(spelling) > 2
	if err := s.placed(option, spelling, hasValue); err != nil {
		return err
	}
	if option.Value == spec.NoValue {
		return nil
	}
	s.configured = true
	if takesFurtherWords(option, attached) && s.beforeSubcommand() {
		return refusal("%s before the subcommand, since it may take that for its value", spelling)
	}
	count := 0
	if option.Value == spec.RequiredValue {
		count = max(option.Count, 1)
		if attached {
			count--
		}
	}
	for ; count > 0 && len(s.rest) > 0; count-- {
		value := s.take()
		if s.beforeSubcommand() && (isFlag(value) || matchesAny(below(s.denied, s.path), value)) {
			return refusal("%.80q as the value of %s before the subcommand", value, spelling)
		}
		if err := s.doubt(value); err != nil {
			return err
		}
	}
	return nil
}

// takesFurtherWords reports whether a flag may take more words than the scan can count on.
func takesFurtherWords(option *spec.Option, attached bool) bool {
	if option.Variadic {
		return true
	}
	if option.Value == spec.OptionalValue {
		return !attached && (option.Greedy || option.Join == spec.JoinSeparate)
	}
	return option.Greedy
}

// placed checks that a known flag may stand where it does.
func (s *scan) placed(option *spec.Option, spelling string, hasValue bool) error {
	if !s.beforeSubcommand() {
		return nil
	}
	s.afterSwitch = !hasValue
	switch {
	case s.mayPrecede(s.path, option, hasValue):
		return nil
	case !hasValue:
		return refusal("%s before the subcommand, since it may select the default one; put the flag after it", spelling)
	}
	entries := strings.TrimLeft(spelling, "-")
	if len(s.AllowFlags) == 0 {
		entries += ",*"
	}
	return refusal("%s before the subcommand, since its value can change what runs; "+
		"the server's --allow-flag '%s' would permit it", spelling, entries)
}

// doubt checks words that should be values or operands. Help can be wrong about that, so they
// must not spell a flag that the policy refuses.
func (s *scan) doubt(words ...string) error {
	for _, word := range words {
		if !isFlag(word) || !s.coversFlags() {
			continue
		}
		if denied := s.refusedFlagIn(word); denied != "" {
			return refusal("%.80q, which may be read as the flag %s; "+
				"attach a value to its flag, and write a file as ./%.80[1]s", word, denied)
		}
	}
	return nil
}

// refusedFlagIn returns a refused flag that a word abbreviates, or holds among its letters.
func (s *scan) refusedFlagIn(word string) string {
	if option := s.spelled(word); option == nil || !s.listed(option) {
		name, _, _ := strings.Cut(word, "=")
		if denied := s.abbreviated(name); denied != "" {
			return denied
		}
	}
	if word[1] == '-' {
		return ""
	}
	for i := 1; i < len(word); i++ {
		letter := "-" + word[i:i+1]
		option := s.options[letter]
		if option != nil && !s.listed(option) || names(s.DenyFlags, letter) {
			return letter
		}
		if option != nil && option.Value == spec.RequiredValue {
			break // the rest is its value
		}
	}
	return ""
}

// abbreviated returns a refused flag whose name starts as name does. One dash is enough for
// getopt_long_only.
func (s *scan) abbreviated(name string) (denied string) {
	start := strings.TrimLeft(name, "-")
	consider := func(spelling string) {
		abbreviates := start != "" && strings.HasPrefix(strings.TrimLeft(spelling, "-"), start)
		if abbreviates && (denied == "" || spelling < denied) {
			denied = spelling
		}
	}
	if names(s.DenyFlags, name) {
		consider(name)
	}
	for _, entry := range s.DenyFlags {
		consider(entry)
	}
	for spelling, option := range s.options {
		if !s.listed(option) {
			consider(spelling)
		}
	}
	return denied
}
