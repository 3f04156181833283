package extract

import (
	"slices"

	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
)

// commonOptions are those that argp and gnulib answer without a row in the program's table.
var commonOptions = []string{"--help", "--usage", "--version"}

// commonLetters are argp's short spellings of them.
var commonLetters = map[string]string{"--help": "-?", "--version": "-V"}

// merge completes a table from the program's help. The table leads, so that a tool's keys and types
// are the same whether or not the help could be run.
func merge(table, page plugins.Reading) plugins.Reading {
	if table.Confidence >= proven {
		page.Command.Options = accepted(page.Command.Options, table.Command.Options)
	}
	return discover.Merge(discover.Finding{Reading: table}, discover.Finding{Reading: page}).Reading
}

// accepted cuts a page's entries down to what a whole table accepts. The rest are flags of something
// else, such as a subcommand.
func accepted(entries, table []spec.Option) (kept []spec.Option) {
	inTable := func(spelling string) bool { return named(table, spelling) != nil }
	for _, entry := range entries {
		var names []string
		for _, name := range entry.Names {
			switch {
			case inTable(name):
				names = append(names, name)
			case len(name) > 2 && inTable("-"+name): // getopt_long_only
				names = append(names, "-"+name)
			}
		}
		if isCommon(entry) && !slices.ContainsFunc(names, func(name string) bool { return len(name) > 2 }) {
			names = slices.DeleteFunc(slices.Clone(entry.Names), inTable)
		}
		if len(names) > 0 {
			entry.Names = names
			entry.Negation = ""
			kept = append(kept, entry)
		}
	}
	return kept
}

// isCommon reports whether an entry is one of commonOptions, as argp lists it.
func isCommon(entry spec.Option) bool {
	return entry.Value == spec.NoValue && slices.ContainsFunc(commonOptions, func(long string) bool {
		foreign := func(name string) bool { return name != long && name != commonLetters[long] }
		return slices.Contains(entry.Names, long) && !slices.ContainsFunc(entry.Names, foreign)
	})
}
