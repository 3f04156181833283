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
	return slices.ContainsFunc(option.Names, func(name string) bool { return s[name] })
}

func (s shown) admits(option spec.Option) bool { return s[anyFlag] || s.has(option) }

// handDown gives a group's subcommands the flags that are theirs. Its manual lists them all together,
// and only the synopsis tells whose they are. One that it gives to none stays the group's.
// name is the group's last word.
func handDown(group *spec.Command, forms []string, name string) {
	if len(group.Subcommands) > maxGroup {
		return
	}
	own, below := shownByCommand(group, forms, name)
	if own[anyFlag] || len(below) == 0 {
		return
	}
	var kept []spec.Option
	for _, option := range group.Options {
		isTaken := slices.ContainsFunc(group.Subcommands, func(sub spec.Command) bool {
			return below[sub.Name].admits(option)
		})
		if !isTaken || own.has(option) || option.Inherited || slices.Contains(option.Names, "--help") {
			kept = append(kept, option)
			continue
		}
		for i := range group.Subcommands {
			sub := &group.Subcommands[i]
			if flags, hasForm := below[sub.Name]; !hasForm || flags.admits(option) {
				sub.Options = append(sub.Options, option)
			}
		}
	}
	group.Options = kept
}

// shownByCommand parts each form at its subcommand. A subcommand in square brackets is implied, so its
// flags are the group's.
func shownByCommand(group *spec.Command, forms []string, name string) (own shown, below map[string]shown) {
	own = shown{}
	below = map[string]shown{}
	for _, form := range forms {
		_, rest, _ := strings.Cut(form, " "+name+" ")
		owners := []shown{own}
		var named []shown
		depth := 0
		isParted := false
		for word := range strings.FieldsSeq(rest) {
			sub := strings.Trim(word, "[]<>(){}")
			isCommand := !isParted && group.Subcommand(sub) != nil
			if isCommand && below[sub] == nil {
				below[sub] = shown{}
			}
			if isCommand && depth <= 0 && word[0] != '[' {
				named = append(named, below[sub])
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
