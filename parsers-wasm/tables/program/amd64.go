package program

import "bytes"

const (
	rax register = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r11 register = 11

	amd64CallerSaved = 1<<rax | 1<<rcx | 1<<rdx | 1<<rsi | 1<<rdi | 0xf<<8
)

var amd64 = machine{[4]register{rdi, rsi, rdx, rcx}, rsp, decodeAMD64, linksAMD64, referencesAMD64}

func decodeAMD64(effects []effect, code []byte, address uint64) ([]effect, int) {
	in := parseX86(code, address)
	e := in.effect()
	e.address = address
	return append(effects, e), in.length
}

func (in *x86) effect() effect {
	if in.vector {
		return effect{spoils: in.written()}
	}
	e := in.controlEffect()
	if e.operation == opNone {
		e = in.constantEffect()
	}
	if e.operation == opNone && in.wide() {
		e = in.pointerEffect()
	}
	if e.operation == opNone {
		e.spoils = in.written()
	}
	return e
}

// controlEffect covers calls, jumps, returns and padding.
func (in *x86) controlEffect() effect {
	op := in.opcode
	target := in.next + in.immediate
	switch {
	case op == 0xe8:
		return effect{operation: opCall, n: target, spoils: amd64CallerSaved}
	case op == 0xff && in.extension() == 2:
		return effect{operation: opCall, n: in.slot(), spoils: amd64CallerSaved}
	case op == 0xe9 || op == 0xeb:
		return effect{operation: opJump, n: target}
	case op&^15 == 0x70 || op&^15 == map0F|0x80: // jcc
		return effect{operation: opBranch, n: target}
	case op&^3 == 0xe0: // loop, jrcxz
		return effect{operation: opBranch, n: target, spoils: in.written()}
	case op == 0xff && in.extension() == 4 && in.slot() != 0:
		return effect{operation: opJump, n: in.slot()}
	case op == 0xff && in.extension() == 4:
		return effect{operation: opSwitch}
	case op == 0xc2 || op == 0xc3 || op == 0xf4 || op == map0F|0x0b: // ret, hlt, ud2
		return effect{operation: opReturn}
	case op == 0x90 && (in.opcodeRegister() == rax || in.selector == 0xf3), // nop, pause
		op == map0F|0x1f, op == 0xcc: // long nop, int3
		return effect{operation: opPadding}
	}
	return effect{}
}

// constantEffect covers the instructions that set a whole register to a number.
func (in *x86) constantEffect() effect {
	n := in.immediate
	if !in.wide() {
		n = uint64(uint32(n)) // A 32-bit write clears the upper half.
	}
	switch op := in.opcode; {
	case in.narrow && !in.wide():
	case op&^7 == 0xb8: // mov
		return effect{operation: opAdd, reg: in.opcodeRegister(), base: zero, n: n}
	case op == 0xc7 && in.direct && in.extension() == 0: // mov
		return effect{operation: opAdd, reg: in.base, base: zero, n: n}
	case (op == 0x31 || op == 0x33) && in.direct && in.reg == in.base: // xor with itself
		return effect{operation: opAdd, reg: in.reg, base: zero}
	}
	return effect{}
}

// pointerEffect covers the 64-bit moves and sums.
func (in *x86) pointerEffect() effect {
	switch op := in.opcode; {
	case op == 0x05: // add to rax
		return effect{operation: opAdd, reg: rax, base: rax, n: in.immediate}
	case in.opaque && !in.direct:
	case op == 0x8d && in.indexed: // lea
		return effect{operation: opIndex, reg: in.reg, base: in.base}
	case in.indexed:
	case op == 0x8d || op == 0x8b && in.direct: // lea, mov
		return effect{operation: opAdd, reg: in.reg, base: in.base, n: in.displacement}
	case op == 0x8b:
		return effect{operation: opLoad, reg: in.reg, base: in.base, n: in.displacement}
	case op == 0x89 && !in.direct:
		return effect{operation: opStore, reg: in.reg, base: in.base, n: in.displacement}
	case !in.direct:
	case op == 0x89: // mov
		return effect{operation: opAdd, reg: in.base, base: in.reg}
	case op&^15 == map0F|0x40: // cmov
		return effect{operation: opMaybe, reg: in.reg, base: in.base}
	case (op == 0x81 || op == 0x83) && in.extension() == 0: // add of a number
		return effect{operation: opAdd, reg: in.base, base: in.base, n: in.immediate}
	case op == 0x01: // add of a register
		return effect{operation: opIndex, reg: in.base, base: in.base}
	case op == 0x03: // the same, with the operands swapped
		return effect{operation: opIndex, reg: in.reg, base: in.reg}
	}
	return effect{}
}

// slot returns the address of the memory operand, or 0 unless that is a constant.
func (in *x86) slot() uint64 {
	if in.base == zero && !in.indexed && !in.opaque {
		return in.displacement
	}
	return 0
}

func linksAMD64(code segment, found func(link)) {
	const endbr64, bnd = "\xf3\x0f\x1e\xfa", "\xf2"
	data := code.data
	for i := 0; i+6 <= len(data); i++ {
		if data[i] < 0xe8 {
			continue
		}
		from := code.address + uint64(i)
		switch op := data[i]; {
		case i > 0 && data[i-1] == 0x45 && op != 0xff: // the offset of a local, as in -0x18(%rbp)
		case op == 0xe8 || op == 0xe9: // call, jmp
			if to := from + 5 + uint64(int32(u32(data[i+1:]))); to-code.address < uint64(len(data)) {
				kind := linkCall
				if op == 0xe9 {
					kind = linkJump
				}
				found(link{from, to, kind})
			}
		case op == 0xff && data[i+1] == 0x15: // call through a slot
			found(link{from, from + 6 + signed(data[i+2:i+6]), linkCall})
		case op == 0xff && data[i+1] == 0x25: // jmp through a slot
			before := bytes.TrimSuffix(bytes.TrimSuffix(data[:i], []byte(bnd)), []byte(endbr64))
			slot := from + 6 + signed(data[i+2:i+6])
			found(link{from, slot, linkStub})
			if len(before) < i {
				found(link{code.address + uint64(len(before)), slot, linkStub})
			}
		}
	}
}

func referencesAMD64(code segment, target uint64) (found []uint64) {
	for i := 0; i+6 <= len(code.data); i++ {
		op := code.data[i]
		at := code.address + uint64(i)
		lea := op == 0x8d && at+6+uint64(int32(u32(code.data[i+2:]))) == target
		mov := op&^7 == 0xb8 && uint64(u32(code.data[i+1:])) == target
		if lea || mov {
			found = append(found, at)
		}
	}
	return found
}
