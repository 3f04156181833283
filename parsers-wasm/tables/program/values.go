package program

import "slices"

// value is something that a register may hold.
type value struct {
	// argument is 0 for the constant n, or 1 + the position of an argument of the enclosing function.
	argument int
	n        uint64
	// shifted is set where something was added to the argument.
	shifted bool
}

// place is a point in a function: just before the effect at index.
type place struct {
	function *function
	index    int
}

// cell is a register, or the word at reg + offset.
type cell struct {
	reg    register
	memory bool
	offset uint64
}

// question is the key under which an answer of values is remembered.
type question struct {
	place
	cell
}

// values lists what c may hold at a place. Paths that leave it unknown add nothing: many of them
// cannot be taken, such as those that return from exit.
func (p *program) values(at place, c cell, depth int) (found []value) {
	const maxDepth, maxValues = 24, 16
	if c == (cell{reg: zero}) {
		return []value{{}}
	}
	if c == (cell{reg: p.machine.stack}) {
		return nil
	}
	if known, asked := p.answers[question{at, c}]; asked || depth > maxDepth {
		return known
	}
	p.answers[question{at, c}] = nil // ends cycles
	f := at.function
	if !p.spend(len(f.effects) / 64) {
		return nil
	}
	add := func(values ...value) {
		for _, v := range values {
			if len(found) < maxValues && !slices.Contains(found, v) {
				found = append(found, v)
			}
		}
	}
	seen := make([]bool, len(f.effects))
	for pending := []int{at.index}; len(pending) > 0; {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if position := slices.Index(p.machine.arguments[:], c.reg); i == 0 && position >= 0 && !c.memory {
			add(value{argument: 1 + position})
		}
		var buffer [4]int
		before := f.predecessors(buffer[:0], i)
		if !p.spend(1 + len(before)) {
			return nil
		}
		for _, j := range before {
			if seen[j] {
				continue
			}
			seen[j] = true
			values, final := p.written(place{f, j}, c, depth+1)
			add(values...)
			if !final {
				pending = append(pending, j)
			}
		}
	}
	p.answers[question{at, c}] = found
	return found
}

// written returns what the effect at a place puts in c, and whether that replaces what was there.
func (p *program) written(at place, c cell, depth int) (values []value, final bool) {
	e := &at.function.effects[at.index]
	if c.memory {
		if e.operation == opStore && e.base == c.reg && e.n == c.offset {
			return p.values(at, cell{reg: e.reg}, depth), true
		}
		return nil, false
	}
	if e.reg != c.reg || e.operation < opAdd || e.operation > opLoad {
		return nil, e.spoils>>c.reg&1 != 0
	}
	if e.operation == opLoad {
		return p.loaded(at, e, depth), true
	}
	for _, v := range p.values(at, cell{reg: e.base}, depth) {
		switch {
		case v.argument != 0:
			v.shifted = v.shifted || e.n != 0 || e.operation == opIndex
		case e.operation == opIndex:
			continue // A constant plus something unknown is unknown.
		default:
			v.n += e.n
		}
		values = append(values, v)
	}
	return values, e.operation != opMaybe
}

// loaded reads a global's first value, or else finds what was stored in a local.
func (p *program) loaded(at place, e *effect, depth int) (values []value) {
	for _, base := range p.values(at, cell{reg: e.base}, depth) {
		// A null global is one that the program sets later.
		if target, ok := p.pointer(base.n + e.n); ok && base.argument == 0 && target != 0 {
			values = append(values, value{n: target})
		}
	}
	if values == nil {
		return p.values(at, cell{e.base, true, e.n}, depth)
	}
	return values
}

func (p *program) argument(at place, position int) []value {
	return p.values(at, cell{reg: p.machine.arguments[position]}, 0)
}
