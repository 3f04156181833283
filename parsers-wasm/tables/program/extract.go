// Package program recovers the option table of a linked ELF program. It finds the calls of
// getopt and argp_parse, and works backwards from each to the constants that it is given.
//
// It reads amd64 and arm64 code and never runs it. It takes time linear in the file's size, and gives
// no table where it cannot tell which is main's.
package program

import (
	"maps"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/parsers-wasm/tables/table"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// The confidences: partial asks the caller to try the sources too.
const (
	proven  = 0.9
	partial = 0.5
)

type program struct {
	*image
	main    uint64
	starts  []uint64
	links   []link
	parsers map[uint64]string

	functions map[uint64]*function
	calls     map[uint64][]place
	answers   map[question][]value
	// budget is the work left. It grows with the file, which keeps the time linear on any input.
	budget     int
	candidates []table.Candidate
}

// use is a call of a parser, with its arguments in terms of the function that it has been followed to.
type use struct {
	format string
	// options is the long table, or the struct argp.
	argv, optstring, options []value
	// guessed is set for a parser known only by its fingerprint.
	guessed bool
}

// Extract describes main's parser, or returns the zero Reply.
func Extract(file []byte) sdk.Reply {
	m := load(file)
	if m == nil {
		return sdk.Reply{}
	}
	named := m.symbols()
	p := &program{
		image: m, parsers: named.parsers, budget: 1<<20 + 2*len(file),
		functions: map[uint64]*function{}, calls: map[uint64][]place{}, answers: map[question][]value{},
	}
	maps.Copy(p.parsers, m.imports)
	var mentions []mention
	if len(p.parsers) == 0 {
		mentions = m.mentions()
		if mentions == nil {
			return sdk.Reply{}
		}
	}
	p.findLinks()
	p.findFunctions(named)
	for _, mention := range mentions {
		p.addParsersThatUse(mention)
	}
	for _, address := range slices.Sorted(maps.Keys(p.parsers)) {
		for _, call := range p.callers(address) {
			u := p.useAt(call, p.parsers[address])
			u.guessed = mentions != nil
			p.follow(call.function, u, 0)
		}
	}
	if p.budget < 0 {
		return sdk.Reply{} // a rival may have been missed
	}
	return table.Choose(p.candidates)
}

// spend takes work from the budget, and reports whether the search may go on.
func (p *program) spend(work int) bool {
	p.budget -= work
	return p.budget >= 0
}

func (p *program) addParsersThatUse(m mention) {
	for _, s := range p.segments {
		if !s.code || !p.spend(len(s.data)/8) {
			continue
		}
		for _, address := range p.machine.references(s, m.address) {
			if i := p.functionIndex(address); i >= 0 {
				p.parsers[p.starts[i]] = m.format
			}
		}
	}
}

func (p *program) useAt(call place, format string) use {
	switch format {
	case table.FormatArgp:
		return use{format: format, options: p.argument(call, 0), argv: p.argument(call, 2)}
	case table.FormatGetopt:
		return use{format: format, argv: p.argument(call, 1), optstring: p.argument(call, 2), options: []value{{}}}
	}
	return use{format: format, argv: p.argument(call, 1), optstring: p.argument(call, 2), options: p.argument(call, 3)}
}

// follow climbs out of functions that only pass their callers' tables on, and records what it finds.
func (p *program) follow(f *function, u use, depth int) {
	isPassedOn := func(values []value) bool {
		return len(values) > 0 && !slices.ContainsFunc(values, func(v value) bool { return v.argument == 0 || v.shifted })
	}
	if !p.spend(256) {
		return
	}
	if f.start != p.main && depth < maxCallers && (isPassedOn(u.optstring) || isPassedOn(u.options)) {
		for _, call := range p.callers(f.start) {
			outer := u
			outer.argv = p.inCaller(call, u.argv)
			outer.optstring = p.inCaller(call, u.optstring)
			outer.options = p.inCaller(call, u.options)
			p.follow(call.function, outer, depth+1)
		}
		return
	}
	var reply sdk.Reply
	if u.format == table.FormatArgp {
		reply = p.argpReply(u)
	} else {
		reply = p.getoptReply(u)
	}
	if u.guessed && len(reply.Command.Options) == 0 {
		return // such as argp's own call of getopt
	}
	rank := p.rank(f, u.argv, 0)
	if !u.guessed || rank > table.Unknown {
		p.candidates = append(p.candidates, table.Candidate{Reply: reply, Rank: rank})
	}
}

// only returns the one constant among values that is valid. Two mean a choice made at run time.
func only(values []value, valid func(address uint64) bool) (address uint64, ok bool) {
	count := 0
	for _, v := range values {
		if v.argument == 0 && !v.shifted && valid(v.n) {
			address = v.n
			count++
		}
	}
	if count != 1 {
		return 0, false
	}
	return address, true
}

// optstring accepts several constants where they differ only in their mode, as "a" and "+a" do.
func (p *program) optstring(u use) (optstring string, found bool) {
	for _, v := range u.optstring {
		text, ok := p.text(v.n)
		if !ok || v.argument != 0 {
			continue
		}
		text = strings.TrimLeft(text, "+-")
		if found && text != optstring || u.guessed && strings.Contains(text, " ") {
			return "", false
		}
		optstring = text
		found = true
	}
	return optstring, found
}

func (p *program) getoptReply(u use) sdk.Reply {
	optstring, hasShort := p.optstring(u)
	long, hasLong := only(u.options, func(address uint64) bool {
		rows, ok := p.longOptions(address)
		return ok && len(rows) > 0
	})
	rows, _ := p.longOptions(long)
	reply := sdk.Reply{Confidence: partial, Format: u.format, Command: table.Getopt(optstring, rows)}
	if slices.Equal(u.options, []value{{}}) {
		reply.Format = table.FormatGetopt
		hasLong = true
	}
	if hasShort && hasLong {
		reply.Confidence = proven
	}
	return reply
}

func (p *program) argpReply(u use) sdk.Reply {
	address, _ := only(u.options, func(address uint64) bool {
		argp, _ := p.argp(address, 0)
		return len(argp.Options) > 0
	})
	argp, complete := p.argp(address, 0)
	reply := sdk.Reply{Confidence: partial, Format: u.format, Command: argp.Command()}
	if complete {
		reply.Confidence = proven
	}
	return reply
}
