package callpolicy

import (
	"cmp"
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
	// afterSwitch is set where the last flag before the subcommand was one without a value.
	afterSwitch bool
}

// Check returns an error unless the policy allows an argv, given without the fixed arguments.
func (c *Checker) Check(args []string) error {
	if !c.refuses() {
		return nil
	}
	c = c.Knowing(args)
	s := &scan{Checker: c, rest: args}
	s.enter(c.root)
	if len(args) > 0 && s.mayBeBundle(args[0], len(args)-1) {
		return refusal("%.80q, which the program may read as flags without their dash; write a file as ./%.80[1]s", args[0])
	}
	for ended := false; len(s.rest) > 0; {
		word := s.take()
		var err error
		switch {
		case word == "--" && s.beforeSubcommand():
			err = refusal("-- before the subcommand, since the program may take what follows for operands")
		case word == "--" && !ended:
			// Flags go on if this is really a value, as in `tar cf --`, or the program does not know it.
			ended = true
			err = s.doubt(s.rest...)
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
	if s.beforeSubcommand() && !s.onlyAsks(args) {
		return refusal("%s without a subcommand, since its default may be a denied one; name the subcommand",
			cmp.Or(strings.Join(s.path, " "), "a call"))
	}
	return nil
}

// onlyAsks reports whether an argv is a command's words and then its own --help or --version.
func (s *scan) onlyAsks(args []string) bool {
	if len(args) != len(s.path)+1 {
		return false
	}
	flag := args[len(s.path)]
	return (flag == "--help" || flag == "--version") && s.options[flag] != nil
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func (s *scan) take() (word string) {
	word = s.rest[0]
	s.rest = s.rest[1:]
	return word
}

// enter moves the scan into a command. Only its own flags count from here on, since a parent's
// letter may mean something else. Where two share a spelling, the refused one wins.
func (s *scan) enter(command *spec.Command) {
	s.command = command
	s.options = map[string]*spec.Option{}
	for i := 0; command != nil && i < len(command.Options); i++ {
		option := &command.Options[i]
		for _, name := range option.Names {
			if known := s.options[name]; known == nil || s.listed(known) && !s.listed(option) {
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
	if option := s.options[word]; option != nil && !s.listed(option) {
		return refusal("the flag %s", word) // one that starts with +
	}
	sub := s.command.Subcommand(word)
	for _, pattern := range s.DenyArgs {
		if (s.hasOperand || sub == nil) && pattern.MatchString(word) {
			return refusal("the argument %.80q, which matches %s", word, pattern)
		}
	}
	if s.hasOperand || sub == nil && !s.decidesBelow(s.path) {
		s.hasOperand = true
		return nil
	}
	if sub != nil {
		word = sub.Name
	} else if s.mayHideDenied(word) {
		return refusal("%.80q, which help does not list and which may stand for a denied subcommand", word)
	}
	if other := s.displaced(sub); other != "" {
		return refusal("%.80q, which is the subcommand if the flag before %.80s takes a value", other, word)
	}
	s.afterSwitch = false
	s.path = append(s.path, word)
	s.enter(sub)
	if !s.Leads(s.path) {
		return s.refuseSubcommand(s.path)
	}
	if member := s.deniedUnread(); member != "" {
		return s.refuseSubcommand(append(s.path, member))
	}
	return nil
}

// displaced returns the refused subcommand that would run if help were wrong about a switch, and
// the word taken for sub were its value.
func (s *scan) displaced(sub *spec.Command) string {
	next := slices.IndexFunc(s.rest, func(word string) bool { return !isFlag(word) })
	if !s.afterSwitch || next < 0 {
		return ""
	}
	word := s.rest[next]
	isSibling := s.command.Subcommand(word) != nil || matchesAny(below(s.denied, s.path), word)
	if !isSibling || sub.Subcommand(word) != nil {
		return ""
	}
	path := append(slices.Clip(s.path), word)
	if s.Permits(path) && !s.decidesBelow(s.canonical(path)) {
		return ""
	}
	return word
}

// deniedUnread applies a denial such as "* delete" to a command whose help was not read. It returns
// any later word that the denial could mean.
func (s *scan) deniedUnread() string {
	if s.command != nil && len(s.command.Options)+len(s.command.Subcommands) > 0 {
		return ""
	}
	for _, entry := range s.Deny {
		words := strings.Fields(entry)
		last := len(words) - 1
		if last < len(s.path) || len(globs(words[:last])) == 0 || !startsWith(s.path, words[:len(s.path)]) {
			continue
		}
		if i := slices.IndexFunc(s.rest, func(word string) bool { return matches(words[last], word) }); i >= 0 {
			return s.rest[i]
		}
	}
	return ""
}

// mayHideDenied reports whether a word that help does not list could lead to a denied subcommand:
// as an alias, as an abbreviation, or by being passed over, as cobra does with "-" and cargo with
// "+nightly".
func (s *scan) mayHideDenied(word string) bool {
	denied := below(s.denied, s.path)
	allowed := below(s.allowed, s.path)
	if matchesAny(denied, word) || slices.Contains(allowed, word) {
		return false
	}
	passedOver := strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+")
	if passedOver && matchesAny(allowed, word) {
		return true
	}
	// A program's own page may list only its common subcommands, but a group's lists them all.
	mayBeAlias := s.configured || len(s.path) > 0 && s.command != nil && len(s.command.Subcommands) > 0
	return slices.ContainsFunc(denied, func(name string) bool {
		name = strings.ToLower(name)
		word := strings.ToLower(word)
		return mayBeAlias || passedOver || strings.HasPrefix(joined(name), joined(word)) || matches(name, word)
	})
}

// joined runs the parts of a name together, since a program may read distTag or dist_tag as dist-tag.
var joined = strings.NewReplacer("-", "", "_", "").Replace

// mayBeBundle spots the old style of `tar cf`, where the first word is letters without a dash.
// A program that requires an operand there does not read it so.
func (s *scan) mayBeBundle(word string, following int) (holdsRefused bool) {
	requiresOperand := slices.ContainsFunc(s.root.Positionals, func(p spec.Positional) bool { return p.Required })
	if len(s.root.Subcommands) > 0 || requiresOperand {
		return false
	}
	for _, letter := range word {
		option := s.options["-"+string(letter)]
		if option == nil && !strings.ContainsRune("01234567", letter) {
			return false
		} else if option != nil && option.Value == spec.RequiredValue {
			following--
		}
		holdsRefused = holdsRefused || option != nil && !s.listed(option)
	}
	return holdsRefused && following >= 0
}
