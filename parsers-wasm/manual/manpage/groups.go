package manpage

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// maxGroup bounds the subcommands among which one manual's flags are shared out.
const maxGroup = 64

// shown is what a synopsis shows of one command: its flags, and anyFlag if it has a place for others.
type shown map[string]bool

const anyFlag = "options"

func (s shown) has(option spec.Option) bool {
	return slices.ContainsFunc(option.Names, func(name string) bool { return s[name] || s.bundles(name) })
}

// bundles reports whether a letter is shown in a run of them, such as "-acq".
func (s shown) bundles(name string) bool {
	if len(name) != 2 {
		return false
	}
	for flag := range s {
		if startsFlag(flag) && !isLong(flag) && strings.Contains(flag[1:], name[1:]) {
			return true
		}
	}
	return false
}

// group is what a manual says of whose its flags are.
type group struct {
	subcommands []spec.Command
	isProgram   bool
	// own is what the synopsis shows before a subcommand, and below what it shows after each.
	own   shown
	below map[string]shown
	// headed and described give, for a spelling, the subcommands that its subheading and its description name.
	headed, described map[string][]string
}

// handDown gives a command's subcommands the flags that are theirs, which its manual lists all together.
func (d *document) handDown(command *spec.Command, sections []section, forms []string, isProgram bool) {
	if len(command.Subcommands) == 0 || len(command.Subcommands) > maxGroup {
		return
	}
	g := group{subcommands: command.Subcommands, isProgram: isProgram}
	g.own, g.below = shownByCommand(command, slices.Concat(forms, d.termsAsForms(command, sections)), command.Name)
	g.headed, g.described = d.namedOwners(command, sections)
	keepsRest := isProgram || g.own[anyFlag] || len(g.below) == 0 || g.mayOwnUnshown(command, forms)
	var kept []spec.Option
	for _, option := range command.Options {
		if g.own.has(option) || option.Inherited || slices.Contains(option.Names, "--help") {
			kept = append(kept, option)
			continue
		}
		owners := g.owners(option)
		for _, name := range owners {
			sub := command.Subcommand(name)
			sub.Options = append(sub.Options, option)
		}
		if len(owners) == 0 && keepsRest {
			kept = append(kept, option)
		}
	}
	command.Options = kept
}

// mayOwnUnshown reports whether a flag that is given to no subcommand can be the group's. It is not if a
// subcommand has a place for any flag, or if every form starts with a subcommand.
func (g *group) mayOwnUnshown(command *spec.Command, forms []string) bool {
	for _, flags := range g.below {
		if flags[anyFlag] {
			return false
		}
	}
	return slices.ContainsFunc(forms, func(form string) bool { return !startsWithSubcommand(command, form) })
}

// owners returns the subcommands that the manual gives a flag to.
func (g *group) owners(option spec.Option) []string {
	name := option.Names[0]
	if len(g.headed[name]) > 0 || g.own[anyFlag] {
		return g.headed[name]
	}
	if g.isProgram {
		return g.described[name]
	}
	if len(g.below) == 0 {
		return nil
	}
	var owners, open, formless []string
	for _, sub := range g.subcommands {
		flags, hasForm := g.below[sub.Name]
		switch {
		case flags.has(option) || slices.Contains(g.described[name], sub.Name):
			owners = append(owners, sub.Name)
		case flags[anyFlag]:
			open = append(open, sub.Name)
		case !hasForm:
			formless = append(formless, sub.Name)
		}
	}
	// Where several have a place for any flag, only their help can tell whose this is.
	if len(open) == 1 && len(g.described[name]) == 0 {
		owners = append(owners, open...)
	}
	if len(owners) > 0 && len(g.described[name]) == 0 {
		owners = append(owners, formless...)
	}
	return owners
}

// startsWithSubcommand reports whether a form has a subcommand, or a choice of them, right after the command.
func startsWithSubcommand(command *spec.Command, form string) bool {
	_, rest, _ := strings.Cut(form, " "+command.Name+" ")
	word, _ := cutWord(rest)
	return at(word, 0) != '[' && len(subcommandsIn(command, word)) > 0
}

// subcommandsIn returns the subcommands in a word of a synopsis, such as "(start|stop)".
func subcommandsIn(command *spec.Command, word string) []string {
	names := strings.Split(strings.Trim(word, "[]<>(){}"), "|")
	return slices.DeleteFunc(names, func(name string) bool { return command.Subcommand(name) == nil })
}

// shownByCommand parts each form at its subcommand. A subcommand in square brackets is implied, so its
// flags are the group's.
func shownByCommand(command *spec.Command, forms []string, name string) (own shown, below map[string]shown) {
	own = shown{}
	below = map[string]shown{}
	for _, form := range forms {
		_, rest, _ := strings.Cut(" "+form, " "+name+" ")
		owners := []shown{own}
		var named []shown
		depth := 0
		isParted := false
		for word := range strings.FieldsSeq(rest) {
			var subs []string
			if !isParted {
				subs = subcommandsIn(command, word)
			}
			isNamed := len(subs) > 0 && depth <= 0 && word[0] != '['
			for _, sub := range subs {
				if below[sub] == nil {
					below[sub] = shown{}
				}
				if isNamed {
					named = append(named, below[sub])
				}
			}
			if isNamed {
				owners = named
				continue
			}
			isParted = len(named) > 0 && (isParted || word != "|")
			depth += strings.Count(word, "[") - strings.Count(word, "]")
			for _, flag := range flagsIn(word) {
				for _, owner := range owners {
					owner[flag] = true
				}
			}
		}
	}
	return own, below
}

// flagsIn returns the flags in a word of a synopsis, such as "(-a|--all)", or anyFlag for "[<options>]".
func flagsIn(word string) (flags []string) {
	if before, after, found := strings.Cut(word, "--[no-]"); found {
		word = before + "--" + after + "|--no-" + after
	}
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune("[]()<>{}|=,.", r) }) {
		switch lower := strings.ToLower(part); {
		case startsFlag(part):
			flags = append(flags, part)
		case lower == "options" || lower == "option" || lower == "flags":
			flags = append(flags, anyFlag)
		}
	}
	return flags
}
