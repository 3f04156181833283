package argv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Fixed holds the arguments that precede those of every call. Nothing is ever placed among them.
type Fixed struct {
	Args []string
	// Bare returns the model of the program without them. It is called only if they hold a flag.
	// A table's own model may be another program's: `fd -x rm --help` prints the help of rm.
	Bare func() *spec.Command
}

// After makes the table refuse a call whose words would mean something else after the fixed arguments.
func (t *Table) After(fixed Fixed) *Table {
	t.fixed = fixed
	return t
}

func (f Fixed) refusal(subject, reason string) error {
	return fmt.Errorf("%s has no safe place after the fixed arguments `%s`: %s. Only the user can change them",
		subject, text.Shorten(text.JoinWords(f.Args), 200), reason)
}

// checkFixed refuses a call that the fixed arguments leave no safe place for.
func (t *Table) checkFixed(uses []use, args []string) error {
	if len(uses)+len(args) == 0 || !slices.ContainsFunc(t.fixed.Args, looksLikeFlag) {
		return nil
	}
	if takesExpression(t.chain[0]) {
		return t.fixed.checkExpression(t.chain[0], uses, args)
	}
	flag, rest := restFlag(t.fixed.Bare(), t.fixed.Args)
	awaitsCommand := flag == t.fixed.Args[len(t.fixed.Args)-1] && len(uses) == 0
	if flag != "" && !awaitsCommand && commandEnd(rest, ";") < 0 {
		return t.fixed.refusal("the call", flag+" would take its words as part of a command")
	}
	return nil
}

// restFlag finds the word that takes those after it as a command, away from the program's own operands.
func restFlag(command *spec.Command, words []string) (flag string, rest []string) {
	if command.OptionsFirst || len(command.Positionals) == 0 {
		return "", nil
	}
	g := newGrammar(command)
	for i, word := range words {
		name := g.finalFlag(word)
		switch option := g[name]; {
		case word == "--", option != nil && option.Role == spec.Last:
			return "", nil
		case option != nil && option.Role == spec.Rest:
			return name, words[i+1:]
		}
	}
	return "", nil
}

// finalFlag returns the flag that a word such as --name=value, -abc or -nvalue ends with.
func (g grammar) finalFlag(word string) string {
	name, _, _ := strings.Cut(word, "=")
	if g[name] != nil || !looksLikeFlag(name) || isLong(name) {
		return name
	}
	for _, letter := range word[1:] {
		name = "-" + string(letter)
		if option := g[name]; option == nil || option.Value != spec.NoValue {
			break
		}
	}
	return name
}

func (f Fixed) checkExpression(command *spec.Command, uses []use, args []string) error {
	g := newGrammar(command)
	words := f.Args[g.start(f.Args):]
	e := g.read(words)
	for _, u := range uses {
		key := fmt.Sprintf("key %q", u.key)
		switch {
		case e.pending != "":
			return f.refusal(key, fmt.Sprintf("they leave %q open, for %q to complete", e.pending, ArgsKey))
		case u.option.Role == spec.Setting:
		case e.loose != "":
			return f.refusal(key, fmt.Sprintf("it would apply to only one side of %q", e.loose))
		case len(words) > 0 && !knowsActions(command):
			return f.refusal(key, "it is not known which of them act")
		case !acts(u.option) && len(e.actions) > 0:
			return f.refusal(key, e.actions[0].Names[0]+" would act before this test")
		}
		if other := u.conflict(e.actions); other != nil {
			return f.refusal(key, "its order with "+other.Names[0]+" changes what they do")
		}
	}
	narrows := g.read(args).selecting > 0 && !slices.Contains(branching, args[0])
	if narrows && e.pending == "" && e.lastAction != nil {
		return f.refusal(fmt.Sprintf("%.60q", args[0]), e.lastAction.Names[0]+" would act before it")
	}
	return nil
}
