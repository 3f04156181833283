package permit

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// scan is the reading of one argv.
type scan struct {
	*Checker
	rest []string
	path []string
	// command is nil below a subcommand that help does not list.
	command *spec.Command
	options map[string]*spec.Option
	// hasOperand is set once a word has been taken for an operand, and so no subcommand can follow.
	hasOperand bool
	// configured is set once a flag with a value has been read, which could define an alias.
	configured bool
}

// Check returns an error unless the policy allows an argv, given without the fixed arguments.
func (c *Checker) Check(args []string) error {
	if c.IsZero() {
		return nil
	}
	s := &scan{Checker: c, rest: args}
	s.enter(c.root)
	if len(args) > 0 && s.mayBeBundle(args[0], len(args)-1) {
		return refusal("%.80q, which the program may read as flags without their dash; write a file as ./%[1]s", args[0])
	}
	for previous, ended := "", false; len(s.rest) > 0; {
		word := s.take()
		var err error
		switch {
		case word == "--" && !ended:
			// If the word before really takes a value, or this is no getopt program, flags go on.
			ended = true
			if isFlag(previous) || s.command == nil || s.command.OperandsFirst || s.hasWordFlags() {
				err = s.doubt(s.rest...)
			}
		case isFlag(word) && !ended:
			err = s.flag(word)
		default:
			depth := len(s.path)
			err = s.operand(word)
			ended = ended && len(s.path) == depth // a subcommand reads its own flags afresh
		}
		if previous = word; err != nil {
			return err
		}
	}
	if !s.Permits(s.path) {
		return s.refuseSubcommand(s.path)
	}
	return nil
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func (s *scan) take() (word string) {
	word, s.rest = s.rest[0], s.rest[1:]
	return word
}

// enter knows only a command's own flags: a parent's letter may mean something else here.
func (s *scan) enter(command *spec.Command) {
	s.command, s.options = command, map[string]*spec.Option{}
	for i := 0; command != nil && i < len(command.Options); i++ {
		option := &command.Options[i]
		for _, name := range option.Names {
			if known := s.options[name]; known == nil || s.PermitsFlag(known) && !s.PermitsFlag(option) {
				s.options[name] = option
			}
		}
	}
}

func (s *scan) hasWordFlags() bool {
	for name := range s.options {
		if len(name) > 2 && name[1] != '-' {
			return true
		}
	}
	return false
}

// beforeSubcommand reports whether misreading a word here could hide the subcommand.
func (s *scan) beforeSubcommand() bool { return !s.hasOperand && s.decidesBelow(s.path) }

func (s *scan) refuseSubcommand(path []string) error {
	what := "a call without a subcommand"
	if len(path) > 0 {
		what = "the subcommand " + strings.Join(path, " ")
	}
	if len(s.Allow) > 0 && !anyAbove(s.denied, path) {
		return refusal("%.120s; it allows only: %s", what, strings.Join(s.Allow, ", "))
	}
	return refusal("%.120s", what)
}

func (s *scan) operand(word string) error {
	if s.coversFlags() && len(word) > 1 && word[0] == '@' {
		return refusal("%.80q, since some programs read more flags from such a file; write ./%[1]s", word)
	}
	if option := s.options[word]; option != nil && !s.PermitsFlag(option) {
		return refusal("the flag %s", word) // one that starts with +
	}
	sub := s.command.Subcommand(word)
	if s.hasOperand || sub == nil && !s.decidesBelow(s.path) {
		s.hasOperand = true
		return nil
	}
	if sub != nil {
		word = sub.Name
	} else if denied := below(s.denied, s.path); !slices.Contains(below(s.allowed, s.path), word) {
		shortens := func(name string) bool { return strings.HasPrefix(strings.ToLower(name), strings.ToLower(word)) }
		if s.configured && len(denied) > 0 && !slices.Contains(denied, word) || !slices.Contains(denied, word) && slices.ContainsFunc(denied, shortens) {
			return refusal("%.80q, which help does not list and which may stand for a denied subcommand", word)
		}
	}
	s.path = append(s.path, word)
	if s.enter(sub); !s.Leads(s.path) {
		return s.refuseSubcommand(s.path)
	}
	return nil
}

func (s *scan) flag(word string) error {
	if !s.coversFlags() && !s.beforeSubcommand() && (s.command == nil || len(s.command.Subcommands) == 0 || s.hasOperand) {
		return nil
	}
	name, _, attached := strings.Cut(word, "=")
	if option := s.options[name]; option != nil && (len(name) > 2 || !attached) {
		return s.use(option, name, attached)
	}
	if negated := s.negated(name); negated != nil {
		if names(s.DenyFlags, name) || !s.PermitsFlag(negated) && len(s.AllowFlags) > 0 && !names(s.AllowFlags, name) {
			return refusal("the flag %s", name)
		}
		return nil
	}
	for spelling, option := range s.options {
		if option.Join == spec.JoinAttached && len(spelling) > 2 && strings.HasPrefix(word, spelling) {
			return s.use(option, spelling, true)
		}
	}
	if strings.HasPrefix(word, "--") || s.hasWordFlags() && s.options[word[:2]] == nil || len(name) > 2 && names(s.AllowFlags, name) {
		return s.unknown(name)
	}
	// Some parsers take a long name after one dash, and any abbreviation of it.
	if denied := s.abbreviated(name); denied != "" && len(name) > 2 {
		return refusal("%.80s, which may be read as the flag %s", word, denied)
	}
	for i := 1; i < len(word); i++ {
		letter := "-" + word[i:i+1]
		option := s.options[letter]
		if option == nil {
			if err := s.unknown(letter); err != nil {
				return err
			}
		} else if err := s.use(option, letter, i+1 < len(word)); err != nil || option.Value == spec.RequiredValue {
			return err
		} else if option.Value == spec.OptionalValue {
			return s.doubt("-" + word[i+1:]) // often only the long spelling takes the value
		}
	}
	return nil
}

func (s *scan) negated(name string) *spec.Option {
	for _, option := range s.options {
		if option.Negation == name {
			return option
		}
	}
	return nil
}

func (s *scan) unknown(name string) error {
	switch {
	case names(s.DenyFlags, name):
		return refusal("the flag %s", name)
	case s.beforeSubcommand():
		return refusal("the unknown flag %.80s before the subcommand", name)
	case s.coversFlags() && !names(s.AllowFlags, name):
		return refusal("the flag %.80s, which the program's help does not list in that spelling", name)
	}
	return nil
}

// use checks a known flag, and takes its values.
func (s *scan) use(option *spec.Option, spelling string, attached bool) error {
	if !s.PermitsFlag(option) {
		return refusal("the flag %s", spelling)
	}
	if option.Value == spec.NoValue {
		return nil
	}
	s.configured = true
	openEnded := option.Variadic || option.Value == spec.OptionalValue && !attached && (option.Greedy || option.Join == spec.JoinSeparate)
	if openEnded && s.beforeSubcommand() {
		return refusal("%s before the subcommand, since it may take that for its value", spelling)
	}
	count := 0
	if option.Value == spec.RequiredValue {
		if count = max(option.Count, 1); attached {
			count--
		}
	}
	for ; count > 0 && len(s.rest) > 0; count-- {
		value := s.take()
		if s.beforeSubcommand() && (isFlag(value) || slices.Contains(below(s.denied, s.path), value)) {
			return refusal("%.80q as the value of %s before the subcommand", value, spelling)
		}
		if err := s.doubt(value); err != nil {
			return err
		}
	}
	return nil
}

// doubt checks words that should be values or operands. Help can be wrong about that, so they
// must not spell a flag that the policy refuses.
func (s *scan) doubt(words ...string) error {
	for _, word := range words {
		if !isFlag(word) || !s.coversFlags() || word == "--" {
			continue
		}
		name, _, _ := strings.Cut(word, "=")
		denied := ""
		if option := s.options[name]; option == nil || !s.PermitsFlag(option) {
			denied = s.abbreviated(name)
		}
		for i := 1; denied == "" && word[1] != '-' && i < len(word); i++ {
			letter := "-" + word[i:i+1]
			option := s.options[letter]
			if option != nil && !s.PermitsFlag(option) || names(s.DenyFlags, letter) {
				denied = letter
			} else if option != nil && option.Value == spec.RequiredValue {
				break
			}
		}
		if denied != "" {
			return refusal("%.80q, which may be read as the flag %s; if it is a value, attach it to its flag", word, denied)
		}
	}
	return nil
}

// abbreviated returns a refused flag whose name starts as name does.
func (s *scan) abbreviated(name string) (denied string) {
	start := strings.TrimLeft(name, "-")
	if start == "" || len(name) == 2 {
		return ""
	}
	consider := func(spelling string) {
		if strings.HasPrefix(strings.TrimLeft(spelling, "-"), start) && (denied == "" || spelling < denied) {
			denied = spelling
		}
	}
	for _, entry := range s.DenyFlags {
		consider(entry)
	}
	for spelling, option := range s.options {
		if !s.PermitsFlag(option) {
			consider(spelling)
		}
	}
	return denied
}

// mayBeBundle spots the old style of `tar cf`, where the first word is letters without a dash.
// A program that requires an operand there does not read it so.
func (s *scan) mayBeBundle(word string, following int) (holdsRefused bool) {
	if len(s.root.Subcommands) > 0 || slices.ContainsFunc(s.root.Positionals, func(p spec.Positional) bool { return p.Required }) {
		return false
	}
	for _, letter := range word {
		option := s.options["-"+string(letter)]
		if option == nil && !strings.ContainsRune("01234567", letter) {
			return false
		} else if option != nil && option.Value == spec.RequiredValue {
			following--
		}
		holdsRefused = holdsRefused || option != nil && !s.PermitsFlag(option)
	}
	return holdsRefused && following >= 0
}
