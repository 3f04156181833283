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
	// reached, if set, limits walks to these effects.
	reached []bool
}

// functionIndex returns the index in p.starts of the function around address, or -1.
func (p *program) functionIndex(address uint64) int {
	i, _ := slices.BinarySearch(p.starts, address+1)
	return i - 1
}

// functionAt decodes the function around address, or returns nil.
func (p *program) functionAt(address uint64) *function {
	i := p.functionIndex(address)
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
	for offset := 0; offset < len(code); {
		var length int
		f.effects, length = p.machine.decode(f.effects, code[offset:], start+uint64(offset))
		offset += length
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
	if f.isCase(i) {
		list = append(list, f.switches...)
	} else {
		list = append(list, f.jumps[i]...)
		if i > 0 && f.effects[i-1].fallsThrough() {
			list = append(list, i-1)
		}
	}
	if f.reached != nil {
		list = slices.DeleteFunc(list, func(j int) bool { return !f.reached[j] })
	}
	return list
}

// isCase reports whether only a jump table can lead to effect i.
func (f *function) isCase(i int) bool {
	if f.effects[i].operation == opPadding {
		return false
	}
	const longestPadding = 64
	for first := i; first > max(0, i-longestPadding); first-- {
		before := f.effects[first-1]
		if before.operation != opPadding && before.fallsThrough() || len(f.jumps[first]) > 0 {
			return false
		}
		if before.operation != opPadding {
			return true
		}
	}
	return false
}

// untilCallOf returns f limited to what can run before its first call of target. That leaves out
// the code that handles the options, where calls that never return, such as usage(), seem to
// fall through and to bring other values back to the loop.
func (f *function) untilCallOf(target uint64) *function {
	limited := *f
	limited.reached = make([]bool, len(f.effects))
	switched := false
	for pending := []int{0}; len(pending) > 0; {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if i >= len(f.effects) || limited.reached[i] || f.effects[i].operation == opCall && f.effects[i].n == target {
			continue
		}
		limited.reached[i] = true
		e := f.effects[i]
		if e.fallsThrough() {
			pending = append(pending, i+1)
		}
		if e.operation == opJump || e.operation == opBranch {
			if to, ok := f.index(e.n); ok {
				pending = append(pending, to)
			}
		}
		if e.operation == opSwitch && !switched {
			switched = true
			for j := range f.effects {
				if f.isCase(j) {
					pending = append(pending, j)
				}
			}
		}
	}
	return &limited
}
