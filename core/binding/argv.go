package binding

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Invocation is what a call asks of the program.
type Invocation struct {
	Args  []string
	Stdin *string
}

// use is one property of a call, as words.
type use struct {
	*property
	words []string
}

// Bind turns a call's arguments into an argv, without the program. Its error is for the caller to read.
func (t *Table) Bind(arguments json.RawMessage) (Invocation, error) {
	members, err := Members(arguments)
	if err != nil {
		return Invocation{}, err
	}
	var call Invocation
	var uses []use
	var args []string
	for _, member := range members {
		switch p := t.byKey[member.Key]; {
		case p == nil && member.Key == t.layout.Args:
			args, err = operands(member)
		case p == nil && member.Key == t.layout.Stdin && member.Key != "":
			text, ok := asText(member.Value)
			if call.Stdin = &text; !ok {
				err = wrongType(StdinKey, "a string", member.Value)
			}
		case p == nil:
			err = t.unknownKey(member.Key)
		default:
			var words []string
			if words, err = p.words(member.Value); len(words) > 0 {
				uses = append(uses, use{p, words})
			}
		}
		if err != nil {
			return Invocation{}, err
		}
	}
	for _, key := range t.layout.Required {
		if !slices.ContainsFunc(members, func(member Member) bool { return member.Key == key }) {
			return Invocation{}, fmt.Errorf("key %q is required", key)
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int { return a.position - b.position })
	call.Args = t.arrange(uses, args)
	return call, nil
}

// arrange puts each flag after the word of the command that owns it, and the operands last.
func (t *Table) arrange(uses []use, args []string) []string {
	var argv, afterOperands []string
	for level, command := range t.chain {
		if level > 0 {
			argv = append(argv, command.Name)
		}
		var flags []use
		for _, u := range uses {
			switch {
			case u.level != level:
			case command.OperandsFirst && !u.option.Leading && level == len(t.chain)-1:
				afterOperands = append(afterOperands, u.words...)
			default:
				flags = append(flags, u)
			}
		}
		// A last flag that takes any number of values would take the operands too.
		if level == len(t.chain)-1 && !slices.Contains(args, "--") {
			for len(flags) > 0 && flags[len(flags)-1].takesWhatFollows() {
				afterOperands = slices.Concat(flags[len(flags)-1].words, afterOperands)
				flags = flags[:len(flags)-1]
			}
		}
		for _, u := range flags {
			argv = append(argv, u.words...)
		}
	}
	return slices.Concat(argv, args, afterOperands)
}

func (u use) takesWhatFollows() bool {
	bare := u.option.Value == spec.OptionalValue && u.words[len(u.words)-1] == u.spelling
	return u.option.Variadic || bare && (u.option.Greedy || u.option.Join == spec.JoinSeparate)
}

func (p *property) words(value json.RawMessage) ([]string, error) {
	if p.option.Value == spec.NoValue {
		return p.switchWords(value)
	}
	values, err := p.values(value)
	if err != nil || len(values) == 0 {
		return nil, err
	}
	size := max(p.option.Count, 1)
	if p.option.Variadic {
		size = len(values)
	}
	var words []string
	for group := range slices.Chunk(values, size) {
		joined, err := p.join(group)
		if err != nil {
			return nil, err
		}
		words = append(words, joined...)
	}
	return words, nil
}

// switchWords spells false only for a switch that is on by default: models send false for
// properties that they do not care about, and --no-verify must not follow from that.
func (p *property) switchWords(value json.RawMessage) ([]string, error) {
	switch on, ok := asBool(value); {
	case on:
		return []string{p.spelling}, nil
	case ok && p.option.Negation != "" && p.option.Default == "true":
		return []string{p.option.Negation}, nil
	case ok || meansAbsent(value):
		return nil, nil
	}
	return nil, wrongType(p.key, "true or false", value)
}

// join spells one use of a flag so that no value can be taken for another flag.
func (p *property) join(values []string) ([]string, error) {
	option, value := p.option, values[0]
	separate := append([]string{p.spelling}, values...)
	risky := slices.IndexFunc(values, looksLikeFlag)
	switch {
	case len(values) > 1:
		// A fixed number of words is taken blindly by hand-made parsers, but not by frameworks.
		if risky >= 0 && (option.Variadic || option.Join == spec.JoinEither) && !isNumeral(values[risky]) {
			return nil, p.riskyValue(values[risky])
		}
		return separate, nil
	case option.Value == spec.OptionalValue && value == "":
		return []string{p.spelling}, nil
	case option.Join == spec.JoinEquals:
		return []string{p.spelling + "=" + value}, nil
	case option.Join == spec.JoinAttached && value == "" && isShort(p.spelling): // alone, it would take the next word
		return separate, nil
	case option.Join == spec.JoinAttached:
		return []string{p.spelling + value}, nil
	case option.Join == spec.JoinSeparate:
		if risky >= 0 && (option.Value == spec.OptionalValue || option.Variadic) {
			return nil, p.riskyValue(value)
		}
		return separate, nil
	case option.Value == spec.OptionalValue:
		return []string{attach(p.spelling, value)}, nil
	case risky < 0, option.Join == spec.JoinUnknown && isNumeral(value):
		return separate, nil
	case option.Join == spec.JoinUnknown && slices.ContainsFunc(option.Names, isShort):
		// More programs know -xVALUE than --name=VALUE.
		return []string{option.Names[slices.IndexFunc(option.Names, isShort)] + value}, nil
	}
	return []string{attach(p.spelling, value)}, nil
}

func attach(spelling, value string) string {
	if isShort(spelling) {
		return spelling + value
	}
	return spelling + "=" + value
}

func looksLikeFlag(value string) bool { return len(value) > 1 && value[0] == '-' }

func isNumeral(value string) bool {
	_, err := strconv.ParseFloat(value, 64)
	return err == nil && strings.Trim(value, "-.0123456789") == ""
}

func (p *property) riskyValue(value string) error {
	return fmt.Errorf("key %q cannot carry %.60q: the program would take it for a flag", p.key, value)
}
