package program

const (
	arm64CallerSaved = 1<<19 - 1

	arm64Nop, arm64BTI, arm64BranchX17 = 0xd503201f, 0xd503245f, 0xd61f0220
)

var arm64 = machine{[4]register{0, 1, 2, 3}, 31, decodeARM64, linksARM64, referencesARM64}

// a64 is one arm64 instruction.
type a64 uint32

func (w a64) field(low, width int) uint64 { return uint64(w) >> low & (1<<width - 1) }

func (w a64) signedField(low, width int) uint64 {
	return uint64(int64(w) << (64 - low - width) >> (64 - width))
}

// reg reads a field where 31 means the stack pointer, and regOrZero one where it means 0.
func (w a64) reg(low int) register { return register(w.field(low, 5)) }

func (w a64) regOrZero(low int) register {
	if w.reg(low) == 31 {
		return zero
	}
	return w.reg(low)
}

func decodeARM64(effects []effect, code []byte, address uint64) ([]effect, int) {
	if len(code) < 4 {
		return effects, 4
	}
	w := a64(u32(code))
	e := w.effect(address)
	switch {
	case w&0xffe00400 == 0xf8400400: // ldr that also moves its base
		effects = append(effects, effect{address: address, spoils: w.loadedRegisters()})
		e = effect{operation: opAdd, reg: w.reg(5), base: w.reg(5), n: w.signedField(12, 9)}
	case w&0xff800000 == 0xa9000000: // ldp and stp are two loads or stores
		e = effect{address: address, operation: opStore, reg: w.regOrZero(0), base: w.reg(5), n: 8 * w.signedField(15, 7)}
		if w.field(22, 1) == 1 {
			e.operation = opLoad
		}
		other := e
		e.reg = w.regOrZero(10)
		e.n += 8
		if other.operation == opLoad && other.reg == other.base {
			e, other = other, e // The base is overwritten last.
		}
		effects = append(effects, other)
	case w&0xffe00c00 == 0x9a800000: // csel is a move and a conditional one
		first := w.regOrZero(5)
		second := w.regOrZero(16)
		if second == w.reg(0) {
			first, second = second, first
		}
		effects = append(effects, effect{address: address, operation: opAdd, reg: w.reg(0), base: first})
		e = effect{operation: opMaybe, reg: w.reg(0), base: second}
	}
	e.address = address
	return append(effects, e), 4
}

func (w a64) effect(address uint64) effect {
	switch {
	case w&0xfc000000 == 0x94000000: // bl
		return effect{operation: opCall, n: address + 4*w.signedField(0, 26), spoils: arm64CallerSaved}
	case w&0xfffffc1f == 0xd63f0000: // blr
		return effect{operation: opCall, spoils: arm64CallerSaved}
	case w&0xfc000000 == 0x14000000: // b
		return effect{operation: opJump, n: address + 4*w.signedField(0, 26)}
	case w&0xff000000 == 0x54000000, w&0x7e000000 == 0x34000000: // b.cond, cbz
		return effect{operation: opBranch, n: address + 4*w.signedField(5, 19)}
	case w&0x7e000000 == 0x36000000: // tbz
		return effect{operation: opBranch, n: address + 4*w.signedField(5, 14)}
	case w&0xfffffc1f == 0xd61f0000: // br
		return effect{operation: opSwitch}
	case w&0xfffff000 == 0xd65f0000: // ret
		return effect{operation: opReturn}
	case w == arm64Nop:
		return effect{operation: opPadding}
	}
	return w.dataEffect(address)
}

func (w a64) dataEffect(address uint64) effect {
	e := effect{operation: opAdd, reg: w.reg(0), base: w.reg(5)}
	switch {
	case w&0x9f000000 == 0x90000000: // adrp
		e.base = zero
		e.n = address&^0xfff + (w.signedField(5, 19)<<2|w.field(29, 2))<<12
	case w&0x9f000000 == 0x10000000: // adr
		e.base = zero
		e.n = address + (w.signedField(5, 19)<<2 | w.field(29, 2))
	case w&0xff800000 == 0x91000000: // add
		e.n = w.field(10, 12) << (12 * w.field(22, 1))
	case w&0xffe0ffe0 == 0xaa0003e0: // mov
		e.base = w.regOrZero(16)
	case w&0x7f800000 == 0x52800000: // movz
		e.base = zero
		e.n = w.field(5, 16) << (16 * w.field(21, 2))
	case w&0xff000000 == 0x8b000000: // add of two registers
		e.operation = opIndex
		if w.field(21, 1) == 0 { // Only the extended form can name the stack pointer.
			e.base = w.regOrZero(5)
		}
	case w&0xff800000 == 0xf9000000, w&0xffa00c00 == 0xf8000000: // ldr, str; ldur, stur
		e.operation = opStore
		e.reg = w.regOrZero(0)
		e.n = 8 * w.field(10, 12)
		if w.field(24, 1) == 0 {
			e.n = w.signedField(12, 9)
		}
		if w.field(22, 1) == 1 {
			e.operation = opLoad
		}
	default:
		return effect{spoils: w.written()}
	}
	return e
}

func linksARM64(code segment, found func(link)) {
	word := func(i int) a64 { return a64(u32(code.data[i:])) }
	for i := 0; i+4 <= len(code.data); i += 4 {
		w := word(i)
		from := code.address + uint64(i)
		switch {
		case w&0xfc000000 == 0x94000000: // bl
			found(link{from, from + 4*w.signedField(0, 26), linkCall})
		case w&0xfc000000 == 0x14000000: // b
			found(link{from, from + 4*w.signedField(0, 26), linkJump})
		case w == arm64BranchX17 && i >= 16: // a PLT entry is adrp, ldr, add, br
			slot := word(i-12).dataEffect(from-12).n + word(i-8).dataEffect(from-8).n
			found(link{from - 12, slot, linkStub})
			if word(i-16) == arm64BTI {
				found(link{from - 16, slot, linkStub})
			}
		}
	}
}

func referencesARM64(code segment, target uint64) (found []uint64) {
	var pages [32]uint64
	for i := 0; i+4 <= len(code.data); i += 4 {
		w := a64(u32(code.data[i:]))
		at := code.address + uint64(i)
		if w&0x1f000000 == 0x10000000 { // adr, adrp
			pages[w.reg(0)] = w.dataEffect(at).n
		}
		adr := w&0x9f000000 == 0x10000000 && pages[w.reg(0)] == target
		add := w&0xffc00000 == 0x91000000 && pages[w.reg(5)]+w.field(10, 12) == target
		if adr || add {
			found = append(found, at)
		}
	}
	return found
}
