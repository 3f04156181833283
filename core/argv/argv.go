package argv

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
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

// Bind turns a call's arguments into an argv, without the program. The order of the keys has no
// effect on it. Its error is for the caller to read.
func (t *Table) Bind(arguments json.RawMessage) (Invocation, error) {
	members, err := Members(arguments)
	if err != nil {
		return Invocation{}, err
	}
	var call Invocation
	var uses []use
	var args, emptyKeys []string
	var size argvSize
	for _, member := range members {
		var words []string
		switch p := t.byKey[member.Key]; {
		case p == nil && member.Key == t.layout.Args:
			words, err = operands(member)
			args = words
		case p == nil && member.Key == t.layout.Stdin && member.Key != "":
			call.Stdin, err = standardInput(member.Value)
		case p == nil:
			err = t.unknownKey(member.Key)
		default:
			words, err = p.words(member.Value)
			if len(words) > 0 {
				uses = append(uses, use{p, words})
			} else if p.dropsValue(member) {
				emptyKeys = append(emptyKeys, member.Key)
			}
		}
		if err == nil {
			err = size.add(words)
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
	if err := t.checkEmpty(emptyKeys, uses, args); err != nil {
		return Invocation{}, err
	}
	if err := t.checkFixed(uses, args); err != nil {
		return Invocation{}, err
	}
	call.Args, err = t.arrange(uses, args)
	if err != nil {
		return Invocation{}, err
	}
	return call, nil
}

// standardInput is nil for empty text: models send "" for a key that they do not use, and a
// program that finds a pipe reads it in place of its files.
func standardInput(value json.RawMessage) (*string, error) {
	text, ok := asText(value)
	if !ok {
		return nil, wrongType(StdinKey, "a string", value)
	}
	if text == "" {
		return nil, nil
	}
	return &text, nil
}

func (p *property) words(value json.RawMessage) ([]string, error) {
	if p.option.Value == spec.NoValue {
		return p.switchWords(value)
	}
	if takesCommand(p.option) {
		return p.commandWords(value)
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

func takesCommand(option *spec.Option) bool {
	return option.Terminator != "" || option.Role == spec.Rest && option.Variadic
}

// commandWords spells a flag whose values are a command, given as words or as one line.
func (p *property) commandWords(value json.RawMessage) ([]string, error) {
	command, err := p.values(value)
	if err != nil {
		return nil, err
	}
	terminator := cmp.Or(p.option.Terminator, ";")
	if line, isText := asString(value); isText && len(command) == 1 && command[0] == line {
		command, err = text.SplitWords(strings.TrimSuffix(line, " "+terminator))
	}
	if err != nil || len(command) == 0 {
		return nil, err
	}
	end := commandEnd(command, terminator)
	switch {
	case end >= 0 && end < len(command)-1:
		return nil, fmt.Errorf("key %q cannot carry words after %q, which ends its command", p.key, command[end])
	case looksLikeFlag(command[0]):
		return nil, p.riskyValue(command[0])
	case end < 0 && p.option.Terminator != "":
		command = append(command, terminator)
	}
	return append([]string{p.spelling}, command...), nil
}

// commandEnd returns the index of the terminator, or of the "+" in "{} +", or -1.
func commandEnd(command []string, terminator string) int {
	for i, word := range command {
		if word == terminator || word == "+" && i > 0 && strings.Contains(command[i-1], "{}") {
			return i
		}
	}
	return -1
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
	option := p.option
	value := values[0]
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
