package argv

import (
	"fmt"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// Some programs apply each flag to the next file on the line: `[input options] -i INPUT [output options] OUTPUT`.
// Their keys apply to the first output.

// namesInput reports whether an option is like that -i.
func namesInput(command *spec.Command, option *spec.Option) bool {
	readsFiles := !command.OperandsFirst && !command.OptionsFirst && len(command.Subcommands) == 0
	return readsFiles && option.Leading && option.Repeat && option.Value == spec.RequiredValue
}

// inputFlag returns the spelling of the flag that names an input, or "".
func inputFlag(command *spec.Command) string {
	for i := range command.Options {
		if namesInput(command, &command.Options[i]) {
			return preferred(command.Options[i].Names)
		}
	}
	return ""
}

// inputsEnd counts the words of args up to the end of the last input that precedes the first output.
func inputsEnd(command *spec.Command, args []string) int {
	g := newGrammar(command)
	end := 0
	for i := 0; i < len(args) && looksLikeFlag(args[i]) && args[i] != "--"; {
		option := g[args[i]]
		i += g.width(args[i:])
		switch {
		case option != nil && namesInput(command, option) && i <= len(args):
			end = i
		case (option == nil || option.Value == spec.NoValue) && i < len(args)-1 && !looksLikeFlag(args[i]):
			i++ // It may be a value that the help does not show.
		}
	}
	return end
}

// placeAfterInputs puts the flags after the inputs, whether a key or args names them.
func placeAfterInputs(command *spec.Command, flags []use, args []string) ([]string, error) {
	leading, others := partition(flags, func(u use) bool { return u.option.Leading })
	end := inputsEnd(command, args)
	if i := slices.IndexFunc(others, use.namesFormat); i >= 0 && len(leading)+end > 0 {
		return nil, fmt.Errorf("key %q could be the format of the input or of the output; write both in %q, "+
			"as [%[3]q, FORMAT, %[4]q, INPUT, OUTPUT] or as [%[4]q, INPUT, %[3]q, FORMAT, OUTPUT]",
			others[i].key, ArgsKey, others[i].spelling, inputFlag(command))
	}
	if len(others) == 0 {
		return slices.Concat(spell(leading), args), nil
	}
	outputs, err := placeAround(command, others, args[end:])
	return slices.Concat(spell(leading), args[:end], outputs), err
}

// namesFormat reports whether a flag says what kind a file is, which is as often needed for an input as for an output.
func (u use) namesFormat() bool {
	return (u.key == "f" || u.key == "format") && (u.option.Placeholder == "fmt" || u.option.Placeholder == "format")
}
