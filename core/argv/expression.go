package argv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// An expression, such as find's, is evaluated from left to right: an action applies to whatever has
// passed the tests before it. A call's keys mean "with these settings, where all these tests hold, do this".

// narrowing operators leave an expression a series of terms that must all hold.
var (
	narrowing = []string{"!", "-not", "-a", "-and"}
	branching = []string{",", "-o", "-or"}
)

// takesExpression also knows a model without roles, by the operators among its flags.
func takesExpression(command *spec.Command) bool {
	return command.OperandsFirst && slices.ContainsFunc(command.Options, func(option spec.Option) bool {
		return acts(&option) || option.Role == spec.Operator || slices.Contains(option.Names, "-or")
	})
}

func isOperator(option *spec.Option, inExpression bool) bool {
	isCommon := option.Value == spec.NoValue && isCommonOperator(option.Names[0])
	return option.Role == spec.Operator || inExpression && isCommon
}

func isCommonOperator(word string) bool {
	return slices.Contains(narrowing, word) || slices.Contains(branching, word)
}

func acts(option *spec.Option) bool { return option.Role == spec.Action || option.Role == spec.Output }

func knowsActions(command *spec.Command) bool {
	return slices.ContainsFunc(command.Options, func(option spec.Option) bool { return acts(&option) })
}

// conflict returns an earlier action whose order with this one matters, or nil. Printing first
// changes nothing, unless this one is a command, whose success is also a test.
func (u use) conflict(earlier []*spec.Option) *spec.Option {
	for _, other := range earlier {
		if acts(u.option) && (other.Role == spec.Action || takesCommand(u.option)) {
			return other
		}
	}
	return nil
}

// grammar holds the flags of an expression by their spellings.
type grammar map[string]*spec.Option

func newGrammar(command *spec.Command) grammar {
	g := grammar{}
	for i := range command.Options {
		for _, name := range command.Options[i].Names {
			g[name] = &command.Options[i]
		}
	}
	return g
}

func (g grammar) isOperator(word string) bool {
	if option := g[word]; option != nil {
		return isOperator(option, true)
	}
	return isCommonOperator(word)
}

// width counts the first of words and its values. It exceeds len(words) if a value is missing.
func (g grammar) width(words []string) int {
	switch option := g[words[0]]; {
	case option == nil || option.Value != spec.RequiredValue || option.Role == spec.Operator:
		return 1
	case option.Variadic:
		if end := commandEnd(words, option.Terminator); end >= 0 {
			return end + 1
		}
		return len(words) + 1
	case option.Join == spec.JoinAttached || option.Join == spec.JoinEquals:
		return 1
	default:
		return 1 + max(option.Count, 1)
	}
}

// start returns where the expression begins in args: after the leading flags and the operands.
func (g grammar) start(args []string) int {
	i := 0
	for i < len(args) && looksLikeFlag(args[i]) && g.leads(args[i]) {
		i += g.width(args[i:])
	}
	for i < len(args) && !looksLikeFlag(args[i]) && args[i] != "(" && args[i] != "!" {
		i++
	}
	return min(i, len(args))
}

func (g grammar) leads(word string) bool {
	if option := g[word]; option != nil {
		return option.Leading
	}
	short := g[word[:2]]
	return word == "--" || short != nil && short.Leading && short.Join == spec.JoinAttached
}

// expression is what the builder needs to know of the part of an expression that args holds.
type expression struct {
	// selecting counts the words before the first term that may act.
	selecting int
	actions   []*spec.Option
	// loose, if set, is a word after which nothing can safely be added: a flag that lacks its value,
	// a dangling operator, or one such as -o that would let files bypass what follows.
	loose string
	// pending, if set, is the flag or operator at the end that still needs a word.
	pending string
	// lastAction, if set, is an action that no -o separates from what may be added.
	lastAction *spec.Option
}

func (g grammar) read(words []string) expression {
	e := expression{selecting: len(words)}
	var depth, termStart int
	var pending string
	for i := 0; i < len(words); i += g.width(words[i:]) {
		word := words[i]
		if depth == 0 && pending == "" {
			termStart = i
		}
		pending = ""
		switch option := g[word]; {
		case i+g.width(words[i:]) > len(words):
			pending = word
		case word == "(":
			depth++
		case word == ")":
			depth--
		case g.isOperator(word):
			pending = word
			if depth <= 0 && !slices.Contains(narrowing, word) {
				e.loose = word
				e.lastAction = nil
			}
		case option != nil && acts(option):
			e.actions = append(e.actions, option)
			e.lastAction = option
			e.selecting = min(e.selecting, termStart)
		}
	}
	if pending != "" {
		e.loose = pending
	}
	e.pending = pending
	return e
}

// placeInExpression merges the flags with the operands, tests and actions in args, so that every
// test, from either, precedes the actions of the other.
func placeInExpression(command *spec.Command, flags []use, args []string) ([]string, error) {
	leading, flags := partition(flags, func(u use) bool { return u.option.Leading })
	settings, terms := partition(flags, func(u use) bool { return u.option.Role == spec.Setting })
	actions, tests := partition(terms, func(u use) bool { return acts(u.option) })

	g := newGrammar(command)
	start := g.start(args)
	paths := args[:start]
	given := args[start:]
	e := g.read(given)
	if e.loose != "" && len(terms) > 0 {
		return nil, noSafePlace(terms[0], fmt.Sprintf("it could stand on either side of %q", e.loose))
	}
	if !knowsActions(command) && len(given) > 0 && len(tests) > 0 {
		return nil, noSafePlace(tests[0], "it is not known which of the other arguments act")
	}
	earlier := e.actions
	for _, u := range actions {
		if other := u.conflict(earlier); other != nil {
			return nil, noSafePlace(u, "its order with "+strings.Join(other.Names, ", ")+" changes what they do")
		}
		earlier = append(earlier, u.option)
	}
	return slices.Concat(spell(leading), paths, spell(settings),
		given[:e.selecting], spell(tests), given[e.selecting:], spell(actions)), nil
}
