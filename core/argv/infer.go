package argv

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// withPlaces returns the command, or a copy with the places that its own text shows, if its model
// gives none. A stored spec or a plugin's reply need not have roles.
func withPlaces(command *spec.Command) *spec.Command {
	isPlaced := func(option spec.Option) bool { return option.Role != "" }
	if command.OperandsFirst || len(command.Subcommands) > 0 || slices.ContainsFunc(command.Options, isPlaced) {
		return command
	}
	placed := *command
	placed.Options = slices.Clone(command.Options)
	takesFollowing := slices.ContainsFunc(command.Options, func(option spec.Option) bool {
		return runsCommand(&option) && mentions(option.Description, "following")
	})
	for i := range placed.Options {
		switch option := &placed.Options[i]; {
		case option.Value != spec.RequiredValue:
		case runsCommand(option) && !command.OptionsFirst:
			option.Role = spec.Rest
			option.Variadic = option.Variadic || takesFollowing
		case mentions(option.Description, "terminates option", "ends option", "must be the last option"):
			option.Role = spec.Last
		case takesNames(option):
			option.Variadic = true
		case option.Repeat && option.Join == spec.JoinSeparate && precedesOptions(command.Usage, option):
			option.Leading = true
		}
	}
	return &placed
}

func mentions(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// runsCommand reports whether an option is like `--exec <cmd>...`.
func runsCommand(option *spec.Option) bool {
	isCommand := strings.EqualFold(option.Placeholder, "cmd") || strings.EqualFold(option.Placeholder, "command")
	takesMany := option.Repeat || option.Variadic || option.Greedy
	isExec := strings.HasPrefix(keyOf(preferred(option.Names)), "exec")
	return isExec && isCommand && takesMany && option.Terminator == ""
}

// takesNames reports whether an option is described like "exclude the following names".
func takesNames(option *spec.Option) bool {
	isFilter := strings.HasPrefix(option.Description, "exclude ") || strings.HasPrefix(option.Description, "include ")
	return isFilter && mentions(option.Description, "following names", "files that follow")
}

// precedesOptions reports whether a form of the usage is like "-i INPUT [output options]".
func precedesOptions(usage string, option *spec.Option) bool {
	_, after, _ := strings.Cut(usage, option.Names[0]+" "+option.Placeholder)
	form, _, _ := strings.Cut(after, "\n")
	return strings.Contains(form, "options]")
}

// takesCode reports whether an option's value is what the program runs, in place of its first operand.
func takesCode(option *spec.Option) bool {
	return option.Value != spec.NoValue && strings.HasPrefix(strings.ToLower(option.Description), "evaluate ")
}
