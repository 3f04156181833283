package discover

import (
	"bytes"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// A manual may be wrong about its program, or describe another build. The program's file can show that,
// once it is known to hold the names of this command's flags: any other may keep them in a library or a helper.

const (
	// minWitnesses is how many long flags a command's help must list, to show that the file holds their names.
	minWitnesses = 5
	// minManualWitnesses is how many its manual must list to show that, with at most one in ten missing.
	minManualWitnesses = 20
)

// programFile is the content of an installed program.
type programFile []byte

// spells reports whether the file has a long flag's name as it is written.
func (f programFile) spells(name string) bool { return bytes.Contains(f, []byte(name[2:])) }

// lacks reports whether a flag is long and cannot be in the file, even if a leading "no-" is parsed apart.
func (f programFile) lacks(name string) bool {
	return isLongName(name) && !f.spells(positive(name))
}

func positive(name string) string { return "--" + strings.TrimPrefix(name[2:], "no-") }

// count returns how many options have a long name, and how many of those the file lacks.
func (f programFile) count(options []spec.Option) (long, lacking int) {
	for _, option := range options {
		name := passedName(&option)
		if isLongName(name) {
			long++
		}
		if f.lacks(name) {
			lacking++
		}
	}
	return long, lacking
}

// strayNegation returns the one "--no-" flag that the file does not spell, where it spells several others
// and there is no flag for it to undo. Otherwise it returns "".
func (f programFile) strayNegation(options []spec.Option) string {
	const minSpelled = 2
	named := byName(options)
	var missing []string
	spelled := 0
	for name := range named {
		switch {
		case !strings.HasPrefix(name, "--no-") || f.lacks(name):
		case f.spells(name):
			spelled++
		default:
			missing = append(missing, name)
		}
	}
	if spelled < minSpelled || len(missing) != 1 || named[positive(missing[0])] != nil {
		return ""
	}
	return missing[0]
}

// ofThisBuild returns a manual's options without the long flags that the installed program cannot have.
func (q *Query) ofThisBuild(options []spec.Option) []spec.Option {
	listed := byName(q.Found.Options)
	isNew := func(name string) bool { return listed[name] == nil }
	if !slices.ContainsFunc(options, func(option spec.Option) bool { return slices.ContainsFunc(option.Names, isNew) }) {
		return options // which spares a search of the file for each flag
	}
	if len(q.Path) == 0 && q.mayUseTable(q.Found) {
		return without(options, listed, q.notInProgram(options))
	}
	return without(options, listed, q.strayInSynopsis(options, listed))
}

// notInProgram returns the flags that a program without subcommands lacks. Its file is believed if it
// names every long flag of its help, and either calls getopt_long or names nearly all those of the manual.
func (q *Query) notInProgram(options []spec.Option) (absent []string) {
	file := programFile(q.image())
	witnesses, unnamed := file.count(q.Found.Options)
	if file == nil || unnamed > 0 {
		return nil
	}
	long, lacking := file.count(options)
	callsGetopt := witnesses >= minWitnesses && bytes.Contains(file, []byte("getopt_long"))
	namesMost := long >= minManualWitnesses && 10*lacking <= long
	if !callsGetopt && !namesMost {
		return nil
	}
	for name := range byName(options) {
		if file.lacks(name) {
			absent = append(absent, name)
		}
	}
	return append(absent, file.strayNegation(slices.Concat(options, q.Found.Options)))
}

// strayInSynopsis returns the flags that a manual shows without describing them, and that the file lacks
// although it names every long flag of the command's help.
func (q *Query) strayInSynopsis(options []spec.Option, listed map[string]*spec.Option) []string {
	var suspects []string
	for _, option := range options {
		if name := passedName(&option); option.Description == "" && isLongName(name) && listed[name] == nil {
			suspects = append(suspects, name)
		}
	}
	if len(suspects) == 0 {
		return nil
	}
	file := programFile(q.image())
	suspects = slices.DeleteFunc(suspects, func(name string) bool { return !file.lacks(name) })
	if len(suspects) == 0 {
		return nil
	}
	if witnesses, unnamed := file.count(q.Found.Options); witnesses < minWitnesses || unnamed > 0 {
		return nil
	}
	return suspects
}

// without returns options without the absent spellings, other than those that the help lists.
func without(options []spec.Option, listed map[string]*spec.Option, absent []string) []spec.Option {
	var kept []spec.Option
	for _, option := range options {
		names := slices.DeleteFunc(slices.Clone(option.Names), func(name string) bool {
			return listed[name] == nil && slices.Contains(absent, name)
		})
		// A letter goes with its long name, unless the help has it.
		isVouchedFor := func(name string) bool { return isLongName(name) || listed[name] != nil }
		if len(names) == len(option.Names) || slices.ContainsFunc(names, isVouchedFor) {
			option.Names = names
			kept = append(kept, option)
		}
	}
	return kept
}
