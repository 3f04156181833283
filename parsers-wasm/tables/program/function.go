package program

import (
	"cmp"
	"slices"
)

// function is decoded code with the edges needed to walk it backwards.
type function struct {
	start   uint64
	effects []effect
	// jumps holds the indexes of the jumps to each effect.
	jumps    map[int][]int
	switches []int
}

// functionAt decodes the function around address, or returns nil.
func (p *program) functionAt(address uint64) *function {
	i, exact := slices.BinarySearch(p.starts, address)
	if !exact {
		i--
	}
	if i < 0 {
		return nil
	}
	start := p.starts[i]
	if f := p.functions[start]; f != nil {
		return f
	}
	code := p.at(start)
	if i+1 < len(p.starts) {
		code = code[:min(uint64(len(code)), p.starts[i+1]-start)]
	}
	if !p.spend(len(code)) {
		return nil
	}
	f := &function{start: start, effects: make([]effect, 0, len(code)/4), jumps: map[int][]int{}}
	for offset, length := 0, 0; offset < len(code); offset += length {
		f.effects, length = p.machine.decode(f.effects, code[offset:], start+uint64(offset))
	}
	for from, e := range f.effects {
		switch e.operation {
		case opJump, opBranch:
			if to, ok := f.index(e.n); ok {
				f.jumps[to] = append(f.jumps[to], from)
			}
		case opSwitch:
			f.switches = append(f.switches, from)
		}
	}
	p.functions[start] = f
	return f
}

func (f *function) index(address uint64) (int, bool) {
	return slices.BinarySearchFunc(f.effects, address, func(e effect, a uint64) int { return cmp.Compare(e.address, a) })
}

// predecessors appends the effects that can run just before effect i.
func (f *function) predecessors(list []int, i int) []int {
	jumps := f.jumps[i]
	list = append(list, jumps...)
	if i == 0 {
		return list
	}
	switch f.effects[i-1].operation {
	case opJump, opSwitch, opReturn:
	case opPadding:
		if len(jumps) > 0 || f.effects[i].operation == opPadding || f.isRun(i-1) {
			return append(list, i-1)
		}
	default:
		return append(list, i-1)
	}
	if len(jumps) == 0 && f.effects[i].operation != opPadding {
		return append(list, f.switches...) // only a jump table can lead here
	}
	return list
}

// isRun tells padding that control passes through from padding that fills a gap.
func (f *function) isRun(i int) bool {
	for ; i > 0 && f.effects[i].operation == opPadding; i-- {
		if len(f.jumps[i]) > 0 {
			return true
		}
	}
	last := f.effects[i].operation
	return last != opJump && last != opSwitch && last != opReturn
}
