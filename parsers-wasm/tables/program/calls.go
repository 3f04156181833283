package program

import (
	"bytes"
	"slices"

	"github.com/cli2mcp/cli2mcp/parsers-wasm/tables/table"
)

// maxCallers is how many levels of calls are followed upwards.
const maxCallers = 6

// fingerprints are messages that only the parsers of glibc and gnulib hold. They name the
// functions in a stripped program that brings its own copy.
var fingerprints = []struct{ message, format string }{
	{"%s: option requires an argument -- ", table.FormatGetoptLong},
	{"(PROGRAM ERROR) Option should have been recognized!?", table.FormatArgp},
}

// mention is the address of a fingerprint's message.
type mention struct {
	address uint64
	format  string
}

func (m *image) mentions() (found []mention) {
	for _, f := range fingerprints {
		for _, s := range m.segments {
			if i := bytes.Index(s.data, []byte(f.message)); i >= 0 {
				found = append(found, mention{s.address + uint64(i), f.format})
				break
			}
		}
	}
	return found
}

// findLinks indexes the calls, and adds the PLT entries of parsers to p.parsers.
func (p *program) findLinks() {
	for _, s := range p.segments {
		if !s.code || !p.spend(len(s.data)/8) {
			continue
		}
		p.links = slices.Grow(p.links, len(s.data)/24)
		p.machine.links(s, func(l link) {
			if l.kind == linkStub {
				if p.imports[l.to] == "" {
					return
				}
				p.parsers[l.from] = p.imports[l.to]
			}
			p.links = append(p.links, l)
		})
	}
}

// findFunctions sets p.starts and p.main.
func (p *program) findFunctions(named symbols) {
	sorted := func(lists ...[]uint64) []uint64 {
		all := slices.Concat(lists...)
		slices.Sort(all)
		return slices.Compact(all)
	}
	p.main = named.main
	if p.main == 0 {
		p.main = p.mainFromEntry()
	}
	p.starts = sorted(p.unwindStarts(), named.starts)
	if _, listed := slices.BinarySearch(p.starts, p.main); listed {
		return
	}
	// With neither symbols nor unwind tables, a function is whatever is called.
	called := []uint64{p.main}
	for _, l := range p.links {
		if l.kind == linkCall {
			called = append(called, l.to)
		}
	}
	p.starts = sorted(p.starts, called)
	// A jump that leaves its function for an aligned address is a tail call.
	const alignment = 16
	called = called[:0]
	for _, l := range p.links {
		if l.kind == linkJump && l.to%alignment == 0 && p.functionIndex(l.from) != p.functionIndex(l.to) {
			called = append(called, l.to)
		}
	}
	p.starts = sorted(p.starts, called)
}

// mainFromEntry reads the first argument that the start-up code gives to __libc_start_main.
func (p *program) mainFromEntry() uint64 {
	const startupSize = 128
	p.starts = []uint64{p.entry, p.entry + startupSize}
	defer clear(p.functions)
	f := p.functionAt(p.entry)
	for i := 0; f != nil && i < len(f.effects); i++ {
		if op := f.effects[i].operation; op != opCall && op != opJump {
			continue
		}
		for _, v := range p.argument(place{f, i}, 0) {
			if v.argument == 0 && p.at(v.n) != nil {
				return v.n
			}
		}
	}
	return 0
}

// callers lists the calls and tail calls of target.
func (p *program) callers(target uint64) (calls []place) {
	if known, asked := p.calls[target]; asked || !p.spend(len(p.links)/32) {
		return known
	}
	limited := map[*function]*function{}
	for _, l := range p.links {
		if l.to != target {
			continue
		}
		f := p.functionAt(l.from)
		if f == nil || f.start == target {
			continue
		}
		// Linkers pad a relaxed call with a prefix, so the instruction may start a byte earlier.
		i, exact := f.index(l.from)
		if !exact {
			i--
		}
		if i < 0 || !f.effects[i].transfersTo(target) {
			continue
		}
		if limited[f] == nil && p.spend(len(f.effects)) {
			limited[f] = f.untilCallOf(target)
		}
		if first := limited[f]; first != nil && len(first.predecessors(nil, i)) > 0 {
			f = first
		}
		calls = append(calls, place{f, i})
	}
	p.calls[target] = calls
	return calls
}

// inCaller rewrites a callee's values in terms of the function that makes the call.
func (p *program) inCaller(call place, values []value) (rewritten []value) {
	for _, v := range values {
		passed := []value{v}
		if v.argument != 0 {
			passed = p.argument(call, v.argument-1)
		}
		for _, w := range passed {
			w.shifted = w.shifted || v.shifted
			if !slices.Contains(rewritten, w) {
				rewritten = append(rewritten, w)
			}
		}
	}
	return rewritten
}

// rank follows argv from a function up to main.
func (p *program) rank(f *function, argv []value, depth int) (best table.Rank) {
	if f.start == p.main {
		switch {
		case slices.Contains(argv, value{argument: 2}):
			return table.InMain
		case slices.ContainsFunc(argv, func(v value) bool { return v.shifted }):
			return table.Foreign
		}
		return table.Unknown
	}
	if depth == maxCallers {
		return table.Foreign
	}
	for _, call := range p.callers(f.start) {
		if best == table.Forwarded || !p.spend(16) {
			break
		}
		best = max(best, min(table.Forwarded, p.rank(call.function, p.inCaller(call, argv), depth+1)))
	}
	return best
}
