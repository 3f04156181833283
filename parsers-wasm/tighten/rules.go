package main

import "slices"

// rule replaces a run of instructions. Where replace returns nil, the run stays.
type rule struct {
	run     []opcode
	replace func(in []instruction) []instruction
}

type pass []rule

// apply tries the rules after each instruction, and again on what one of them gives.
func (p pass) apply(code []instruction) []instruction {
	out := make([]instruction, 0, len(code))
	var push func(instruction)
	push = func(in instruction) {
		out = append(out, in)
		for _, r := range p {
			start := len(out) - len(r.run)
			if start < 0 || !startsWith(out[start:], r.run...) {
				continue
			}
			if replacement := r.replace(slices.Clone(out[start:])); replacement != nil {
				out = out[:start]
				for _, next := range replacement {
					push(next)
				}
				return
			}
		}
	}
	for _, in := range code {
		push(in)
	}
	return out
}

func startsWith(code []instruction, run ...opcode) bool {
	return len(code) >= len(run) &&
		slices.EqualFunc(code[:len(run)], run, func(in instruction, op opcode) bool { return in.op == op })
}

var shortArithmetic = pass{
	{[]opcode{nop}, always()},
	{[]opcode{extend, wrap}, always()},
	{[]opcode{extend, i64Eqz}, always(instruction{op: i32Eqz})},
	{[]opcode{i32Eqz, i32Eqz, brIf}, func(in []instruction) []instruction { return in[2:] }},
	{[]opcode{i64Const, i64Add}, func(in []instruction) []instruction { return when(in[0].n == 0) }},
	{[]opcode{i64Const, wrap}, func(in []instruction) []instruction {
		return []instruction{constant(int(int32(in[0].n)))}
	}},
	{[]opcode{extend, i64Const, i64Add, wrap}, func(in []instruction) []instruction {
		return []instruction{in[1], {op: wrap}, {op: i32Add}}
	}},
	// A function pops its frame, and then its return address.
	{slices.Repeat([]opcode{globalGet, i32Const, i32Add, globalSet}, 2), func(in []instruction) []instruction {
		isOneGlobal := in[0].n == in[3].n && in[0].n == in[4].n && in[0].n == in[7].n
		return when(isOneGlobal, in[0], constant(in[1].n+in[5].n), in[2], in[3])
	}},
}

// twoWayBranches names both ways in one instruction. wazero otherwise takes a step to the next
// instruction, and another from there.
var twoWayBranches = pass{
	{[]opcode{brIf, br}, func(in []instruction) []instruction {
		return when(in[0].label.takesNothing() && in[1].label.takesNothing(), either(in[0].label, in[1].label))
	}},
	{[]opcode{brIf, end}, func(in []instruction) []instruction {
		leadsOn := in[1].label.takesNothing() && in[1].label.op != loop // a loop's label is at its start
		return when(in[0].label.takesNothing() && leadsOn, either(in[0].label, in[1].label), in[1])
	}},
	{[]opcode{i32Eqz, brTable}, func(in []instruction) []instruction {
		if len(in[1].table) != 1 {
			return nil
		}
		return []instruction{either(in[1].table[0], in[1].label)}
	}},
}

func either(ifTrue, ifFalse *label) instruction {
	return instruction{op: brTable, table: []*label{ifFalse}, label: ifTrue}
}

func (l *label) takesNothing() bool { return l.blockType == emptyType }

// when returns a replacement, which may be empty, or nil if it does not apply.
func when(applies bool, replacement ...instruction) []instruction {
	if !applies {
		return nil
	}
	return append([]instruction{}, replacement...)
}

func always(replacement ...instruction) func([]instruction) []instruction {
	return func([]instruction) []instruction { return when(true, replacement...) }
}
