package main

import "slices"

// stackPointer is the global that points into the running goroutine's stack.
const stackPointer = 0

// addressSize is that of the return address, which a caller pushes and its callee pops.
const addressSize = 8

func (in instruction) readsStackPointer() bool { return in.op == globalGet && in.n == stackPointer }

// withoutStackCopy drops the local in which a function mirrors stackPointer, and must renew after each call.
func withoutStackCopy(code []instruction) []instruction {
	if !startsWith(code, globalGet, localSet) || !code[0].readsStackPointer() {
		return code
	}
	mirror := code[1].n
	return pass{
		{[]opcode{globalGet, localSet}, func(in []instruction) []instruction {
			return when(in[0].n == stackPointer && in[1].n == mirror)
		}},
		{[]opcode{localTee, globalSet}, func(in []instruction) []instruction {
			return when(in[0].n == mirror && in[1].n == stackPointer, in[1])
		}},
		{[]opcode{localGet}, func(in []instruction) []instruction {
			return when(in[0].n == mirror, instruction{op: globalGet, n: stackPointer})
		}},
	}.apply(code)
}

// stackOffsets has a load or a store add its own offset into the stack.
func stackOffsets(code []instruction) []instruction {
	out := make([]instruction, 0, len(code))
	for _, in := range code {
		if in.op.usesMemory() {
			afterAddress := len(out)
			if in.op.isStore() {
				afterAddress = startOfValue(out)
			}
			sum := afterAddress - 3
			isSum := sum >= 0 && startsWith(out[sum:], globalGet, i32Const, i32Add)
			if isSum && out[sum].readsStackPointer() && out[sum+1].n >= 0 {
				in.n += out[sum+1].n
				out = slices.Delete(out, sum+1, sum+3)
			}
		}
		out = append(out, in)
	}
	return out
}

// startOfValue returns where the computing of code's last value starts, or 0 if that is not plain to see.
func startOfValue(code []instruction) int {
	wanted := 1
	for i, in := range slices.Backward(code) {
		switch in.op {
		case localGet, globalGet, i32Const, i64Const:
			wanted--
		case i32Add, i64Add, i64Sub, i64And:
			wanted++
		case wrap, extend:
		default:
			if !in.op.isLoad() {
				return 0
			}
		}
		if wanted == 0 {
			return i
		}
	}
	return 0
}

// addPush adds a function that pushes a return address, and returns the pass that has calls use it.
// They are then shorter to load, and slower to run.
func addPush(m *module) pass {
	stack := instruction{op: globalGet, n: stackPointer}
	pushing := func(address instruction) []instruction {
		return []instruction{
			stack, constant(addressSize), {op: i32Sub}, {op: globalSet, n: stackPointer},
			stack, address, {op: i64Store},
			constant(0), // the callee's first block
		}
	}
	body := append(pushing(get(0)), instruction{op: end})
	push := m.addFunction(m.addType([]byte{i64}, []byte{i32}), function{locals: []byte{0}, code: body})
	run := []opcode{globalGet, i32Const, i32Sub, globalSet, globalGet, i64Const, i64Store, i32Const}
	return pass{{run, func(in []instruction) []instruction {
		address := in[5]
		isPush := slices.EqualFunc(in, pushing(address), func(a, b instruction) bool { return a.n == b.n })
		return when(isPush, address, instruction{op: call, n: push})
	}}}
}
