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
		return refusal("%.80q, which the program may read as flags without their dash; write a file as ./%.80[1]s", args[0])
	}
	for ended := false; len(s.rest) > 0; {
		word := s.take()
		var err error
		switch {
		case word == "--" && !ended:
			// Flags go on if this is really a value, as in `tar cf --`, or the program does not know it.
			ended, err = true, s.doubt(s.rest...)
		case isFlag(word) && !ended:
			err = s.flag(word)
		default:
			depth := len(s.path)
			err = s.operand(word)
			ended = ended && len(s.path) == depth // a subcommand reads its own flags afresh
		}
		if err != nil {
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
		return refusal("%.80q, since some programs read more flags from such a file; write ./%.80[1]s", word)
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
	} else if s.mayHideDenied(word) {
		return refusal("%.80q, which help does not list and which may stand for a denied subcommand", word)
	}
	s.path = append(s.path, word)
	if s.enter(sub); !s.Leads(s.path) {
		return s.refuseSubcommand(s.path)
	}
	return nil
}

// mayHideDenied reports whether a word that help does not list could lead to a denied subcommand:
// as an alias, as an abbreviation, or by being passed over, as cobra does with "-" and cargo with
// "+nightly".
func (s *scan) mayHideDenied(word string) bool {
	denied := below(s.denied, s.path)
	if slices.Contains(denied, word) || slices.Contains(below(s.allowed, s.path), word) {
		return false
	}
	// A program's own page may list only its common subcommands, but a group's lists them all.
	mayBeAlias := s.configured || len(s.path) > 0 && s.command != nil && len(s.command.Subcommands) > 0
	return slices.ContainsFunc(denied, func(name string) bool {
		return mayBeAlias || strings.HasPrefix(strings.ToLower(name), strings.ToLower(word)) || word[0] == '-' || word[0] == '+'
	})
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
