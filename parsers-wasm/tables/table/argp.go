package table

import (
	"strings"

	"github.com/cli2mcp/cli2mcp/core/spec"
)

// The flags of an ArgpOption, as <argp.h> defines them.
const (
	ArgOptional = 1 << iota
	Hidden
	Alias
	Doc
)

// Argp is a `struct argp`.
type Argp struct {
	// Options holds the parser's own table, then those of its children, depth first.
	Options      []ArgpOption
	ArgsDoc, Doc string
}

// ArgpOption is a `struct argp_option`.
type ArgpOption struct {
	Name, Arg, Doc string
	// HasArg tells an empty Arg from a null one.
	HasArg     bool
	Key, Flags int64
}

// Command describes the options that the parser's --help lists, less those that argp adds.
func (a Argp) Command() spec.Command {
	summary, _, _ := strings.Cut(a.Doc, "\v") // the rest follows the options
	command := spec.Command{Summary: oneLine(summary), Usage: strings.ToValidUTF8(strings.TrimSpace(a.ArgsDoc), "")}
	seen := map[string]bool{}
	var original ArgpOption
	for _, row := range a.Options {
		if row.Flags&Alias == 0 {
			original = row
		}
		if original.Flags&Doc != 0 {
			continue
		}
		var names []string
		claim := func(name string, valid bool) {
			if valid && !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
		claim("-"+string(rune(row.Key)), isShortName(row.Key))
		claim("--"+row.Name, isLongName(row.Name))
		if len(names) > 0 && row.Flags&Hidden == 0 {
			option := newOption(original.arity(), names...)
			option.Placeholder = oneLine(original.Arg)
			option.Description = oneLine(original.Doc)
			command.Options = append(command.Options, option)
		}
	}
	return command
}

func (o ArgpOption) arity() spec.Arity {
	switch {
	case !o.HasArg:
		return spec.NoValue
	case o.Flags&ArgOptional != 0:
		return spec.OptionalValue
	}
	return spec.RequiredValue
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ")
}
