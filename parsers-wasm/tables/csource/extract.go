// Package csource recovers the option table of one preprocessed C or C++ file. It knows just
// enough of the language to follow a parser's arguments back to their initialisers.
//
// It takes time linear in the file's size, and gives no table where it cannot tell which is main's.
package csource

import (
	"maps"
	"slices"

	"github.com/cli2mcp/cli2mcp/parsers-wasm/tables/table"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

const (
	// found is the confidence in a table, and partial that in an optstring whose table is elsewhere.
	found, partial = 0.8, 0.5
	// maxCallers is how many levels of calls are followed upwards.
	maxCallers = 6
)

// use is a call of a parser, with its arguments in terms of the function that it has been followed to.
type use struct {
	format string
	// options is the long table, or the struct argp.
	argv, optstring, options span
}

// Extract describes the file's main parser, or returns the zero Reply.
func Extract(source string) sdk.Reply {
	u := scan(lex(source))
	var candidates []table.Candidate
	for _, name := range slices.Sorted(maps.Keys(u.calls)) {
		if format := table.ParserFormat(name); format != "" {
			for _, c := range u.calls[name] {
				candidates = append(candidates, u.follow(c.caller, useAt(c, format), 0)...)
			}
		}
	}
	if !slices.ContainsFunc(candidates, func(c table.Candidate) bool { return len(c.Reply.Command.Options) > 0 }) {
		candidates = append(candidates, u.exportedTables()...)
	}
	if u.budget < 0 {
		return sdk.Reply{} // a rival may have been missed
	}
	return table.Choose(candidates)
}

func useAt(c call, format string) use {
	arguments := c.arguments.items()
	switch format {
	case table.FormatArgp:
		return use{format: format, options: item(arguments, 0), argv: item(arguments, 2)}
	case table.FormatGetopt:
		return use{format: format, argv: item(arguments, 1), optstring: item(arguments, 2)}
	}
	return use{format, item(arguments, 1), item(arguments, 2), item(arguments, 3)}
}

// follow climbs out of functions that only pass their callers' tables on.
func (u *unit) follow(f *function, at use, depth int) (candidates []table.Candidate) {
	callers := u.callers(f)
	unreachable := f.static && len(callers) == 0 && !u.mentioned[f.name]
	if unreachable || !u.spend(16) {
		return nil
	}
	if u.parameter(at.optstring) == nil && u.parameter(at.options) == nil || depth == maxCallers {
		return []table.Candidate{{Reply: u.reply(at), Rank: u.rank(f, at.argv, 0)}}
	}
	for _, c := range callers {
		outer := use{at.format, u.inCaller(c, at.argv), u.inCaller(c, at.optstring), u.inCaller(c, at.options)}
		candidates = append(candidates, u.follow(c.caller, outer, depth+1)...)
	}
	return candidates
}

func (u *unit) callers(f *function) []call {
	if !u.spend(len(u.calls[f.name]) + len(u.calls["."+f.name])) {
		return nil
	}
	return slices.Concat(u.calls[f.name], u.calls["."+f.name])
}

func (u *unit) parameter(s span) *symbol {
	if _, v := u.resolve(s); v != nil && v.owner != nil {
		return v
	}
	return nil
}

// inCaller replaces a parameter by the argument that a call gives for it.
func (u *unit) inCaller(c call, s span) span {
	if p := u.parameter(s); p != nil && u.spend(len(c.arguments)) {
		return item(c.arguments.items(), p.position)
	}
	return s
}

// rank follows argv from a function up to main.
func (u *unit) rank(f *function, argv span, depth int) (best table.Rank) {
	tail, _ := u.resolve(argv)
	if tail.find("+", "[") < len(tail) || depth > maxCallers || !u.spend(1+len(tail)) {
		return table.Foreign
	}
	callers := u.callers(f)
	switch {
	case f.name == "main" && u.parameter(argv) != nil:
		return table.InMain
	case f.name == "main":
		return table.Unknown
	case len(callers) == 0 && !f.static && !u.mentioned[f.name]:
		return table.Unknown // another file may call it
	}
	for _, c := range callers {
		best = max(best, min(table.Forwarded, u.rank(c.caller, u.inCaller(c, argv), depth+1)))
	}
	return best
}

func (u *unit) reply(at use) sdk.Reply {
	reply := sdk.Reply{Confidence: found, Format: at.format}
	if at.format == table.FormatArgp {
		reply.Command = u.argp(at.options, 0).Command()
		return reply
	}
	optstring := u.text(at.optstring)
	rows := u.longOptions(at.options)
	if u.isNull(at.options) {
		reply.Format = table.FormatGetopt
	} else if len(rows) == 0 {
		reply.Confidence = partial
	}
	reply.Command = table.Getopt(optstring, rows)
	return reply
}

// exportedTables lists the tables that another file may pass to a parser.
func (u *unit) exportedTables() []table.Candidate {
	var parsers, tables []table.Candidate
	for _, v := range u.exported {
		name := span{{kind: identifier, local: v}}
		c := table.Candidate{Rank: table.Unknown}
		switch tag := v.typeName; {
		case (tag == "option" || tag == "pj_getopt_option") && v.array && u.isLibraryStruct(tag, optionMembers):
			c.Reply = u.reply(use{format: table.FormatGetoptLong, options: name})
		case tag == "argp" && !v.array && u.isLibraryStruct(tag, argpMembers):
			c.Reply = u.reply(use{format: table.FormatArgp, options: name})
			parsers = append(parsers, c)
		case tag == "argp_option" && v.array && u.isLibraryStruct(tag, argpOptionMembers):
			command := table.Argp{Options: u.argpOptions(name)}.Command()
			c.Reply = sdk.Reply{Confidence: found, Format: table.FormatArgp, Command: command}
		default:
			continue
		}
		tables = append(tables, c)
	}
	if parsers != nil {
		return parsers // they hold the tables, and the texts too
	}
	return tables
}
