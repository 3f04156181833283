// Package table turns the rows of getopt and argp tables into a command, wherever they were read,
// and chooses among a program's parsers. A row that could not be passed as a flag is left out.
package table

import (
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// The formats.
const (
	FormatGetopt     = "getopt"
	FormatGetoptLong = "getopt_long"
	FormatArgp       = "argp"
)

// Long is a `struct option`. Key is 0 where it is unknown, or stored through a flag pointer.
type Long struct {
	Name   string
	HasArg int64
	Key    int64
}

// effect is what the program sees of a row. Rows with the same one are spellings of one option.
func (l Long) effect() Long { return Long{HasArg: l.HasArg, Key: l.Key} }

// maxSpellings is the most rows that are taken for one option. More are told apart by their index.
const maxSpellings = 3

var arities = [...]spec.Arity{spec.NoValue, spec.RequiredValue, spec.OptionalValue}

// Getopt describes what getopt_long accepts. Either argument may be empty.
func Getopt(optstring string, rows []Long) (command spec.Command) {
	shorts := shortOptions(optstring)
	seen := map[string]bool{}
	sharers := map[Long]int{}
	for _, row := range rows {
		sharers[row.effect()]++
	}
	places := map[Long]int{}
	for _, row := range rows {
		if !isLongName(row.Name) || seen[row.Name] || row.HasArg < 0 || row.HasArg >= int64(len(arities)) {
			continue
		}
		seen[row.Name] = true
		place, repeated := places[row.effect()]
		if repeated && row.Key != 0 && sharers[row.effect()] <= maxSpellings {
			command.Options[place].Names = append(command.Options[place].Names, "--"+row.Name)
			continue
		}
		places[row.effect()] = len(command.Options)
		long := newOption(arities[row.HasArg], "--"+row.Name)
		// A letter that shares the key but not the arity is another option, as with ls's -F.
		i := slices.IndexFunc(shorts, func(short spec.Option) bool {
			return int64(short.Names[0][1]) == row.Key && short.Value == long.Value
		})
		if i >= 0 {
			long.Names = append(shorts[i].Names, long.Names...)
			shorts = slices.Delete(shorts, i, i+1)
		}
		command.Options = append(command.Options, long)
	}
	command.Options = append(command.Options, shorts...)
	return command
}

func shortOptions(optstring string) (options []spec.Option) {
	var seen [256]bool
	optstring = strings.TrimPrefix(optstring, "+") // a mode, not a letter
	for i := range len(optstring) {
		letter := optstring[i]
		rest := optstring[i+1:]
		if !isShortName(int64(letter)) || seen[letter] {
			continue
		}
		seen[letter] = true
		value := spec.NoValue
		switch {
		case letter == 'W' && strings.HasPrefix(rest, ";"):
			continue // only another way to spell the long options
		case strings.HasPrefix(rest, "::"):
			value = spec.OptionalValue
		case strings.HasPrefix(rest, ":"):
			value = spec.RequiredValue
		}
		options = append(options, newOption(value, "-"+optstring[i:i+1]))
	}
	return options
}

func newOption(value spec.Arity, names ...string) spec.Option {
	option := spec.Option{Names: names, Value: value}
	if value != spec.NoValue {
		option.Join = spec.JoinEither
	}
	return option
}

// isShortName reports whether getopt can take key as a short option.
func isShortName(key int64) bool {
	return key > ' ' && key <= '~' && key != ':' && key != ';' && key != '-'
}

func isLongName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == '=' })
}
