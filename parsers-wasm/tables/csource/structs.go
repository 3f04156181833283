package csource

import (
	"github.com/cli2mcp/cli2mcp/parsers-wasm/tables/table"
)

// The members of the library's structs, in order.
var (
	optionMembers     = []string{"name", "has_arg", "flag", "val"}
	argpMembers       = []string{"options", "parser", "args_doc", "doc", "children", "help_filter", "argp_domain"}
	argpOptionMembers = []string{"name", "key", "arg", "flags", "doc", "group"}
	argpChildMembers  = []string{"argp", "flags", "header", "group"}
)

// longOptions leaves out the rows whose name or arity is not a constant.
func (u *unit) longOptions(s span) (options []table.Long) {
	rows := u.rows(s, optionMembers)
	for _, row := range rows {
		if u.isNull(row[0]) {
			break
		}
		name := u.text(row[0])
		if hasArg, ok := u.integer(row[1], 0); ok {
			option := table.Long{Name: name, HasArg: hasArg}
			if key, ok := u.integer(row[3], 0); ok && u.isNull(row[2]) {
				option.Key = key
			}
			options = append(options, option)
		}
	}
	return options
}

func (u *unit) argp(s span, depth int) (argp table.Argp) {
	const maxChildDepth = 8
	members, ok := u.members(s, argpMembers)
	if !ok {
		members = make([]span, len(argpMembers))
	}
	if _, variable := u.resolve(s); variable != nil {
		for i, name := range argpMembers {
			if assigned := variable.members[name]; len(assigned) == 1 && u.isNull(members[i]) {
				members[i] = assigned[0]
			} else if len(assigned) > 0 {
				members[i] = nil // chosen at run time
			}
		}
	}
	argp.Options = u.argpOptions(members[0])
	argp.ArgsDoc = u.text(members[2])
	argp.Doc = u.text(members[3])
	children := u.rows(members[4], argpChildMembers)
	for _, child := range children {
		if u.isNull(child[0]) || depth == maxChildDepth {
			break
		}
		argp.Options = append(argp.Options, u.argp(child[0], depth+1).Options...)
	}
	return argp
}

func (u *unit) argpOptions(s span) (options []table.ArgpOption) {
	rows := u.rows(s, argpOptionMembers)
	for _, row := range rows {
		if u.isNull(row[0]) && u.isNull(row[1]) && u.isNull(row[4]) && u.isNull(row[5]) {
			break
		}
		option := table.ArgpOption{HasArg: !u.isNull(row[2])}
		option.Name = u.text(row[0])
		option.Arg = u.text(row[2])
		option.Doc = u.text(row[4])
		if key, ok := u.integer(row[1], 0); ok {
			option.Key = key
		}
		var known bool
		option.Flags, known = u.integer(row[3], 0)
		if !known {
			option.Flags = table.Doc // drops the row with its aliases
		}
		options = append(options, option)
	}
	return options
}

// isLibraryStruct reports whether a tag means the library's struct: the file either takes it
// from a system header or repeats its members.
func (u *unit) isLibraryStruct(tag string, members []string) bool {
	body, defined := u.structs[tag]
	if !defined {
		return true
	}
	for i := 0; i < len(body) && u.spend(1); i++ {
		if len(members) > 0 && body[i].text == members[0] {
			members = members[1:]
		}
	}
	return len(members) == 0
}
