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
	op := in.opcode
	inOpcode := register(in.opcode&7 | int(in.rex&1)<<3)
	wide := in.rex&8 != 0
	extension := in.reg & 7
	switch {
	case op == 0xe8:
		return effect{operation: opCall, n: in.next + in.immediate, spoils: amd64CallerSaved}
	case op == 0xff && extension == 2:
		return effect{operation: opCall, n: in.slot(), spoils: amd64CallerSaved}
	case op == 0xe9 || op == 0xeb:
		return effect{operation: opJump, n: in.next + in.immediate}
	case op>>4 == 7 || op>>4 == 0x18:
		return effect{operation: opBranch, n: in.next + in.immediate}
	case op == 0xff && extension == 4 && in.slot() != 0:
		return effect{operation: opJump, n: in.slot()}
	case op == 0xff && extension == 4:
		return effect{operation: opSwitch}
	case op == 0xc3 || op == 0xf4 || op == 0x10b: // ret, hlt, ud2
		return effect{operation: opReturn}
	case op == 0x90 && in.rex == 0 || op == 0x11f || op == 0xcc:
		return effect{operation: opPadding}
	case op&^7 == 0xb8 && wide:
		return effect{operation: opAdd, reg: inOpcode, base: zero, n: in.immediate}
	case op&^7 == 0xb8:
		return effect{operation: opAdd, reg: inOpcode, base: zero, n: uint64(uint32(in.immediate))}
	case op == 0xc7 && in.direct:
		return effect{operation: opAdd, reg: in.base, base: zero, n: in.immediate}
	case (op == 0x31 || op == 0x33) && in.direct && in.reg == in.base:
		return effect{operation: opAdd, reg: in.reg, base: zero}
	case op&^7 == 0x58: // pop
		return effect{spoils: 1 << inOpcode}
	case wide:
		if e := in.pointerEffect(); e.operation != opNone {
			return e
		}
	}
	return effect{spoils: in.written()}
}

// pointerEffect covers the 64-bit moves and sums.
func (in *x86) pointerEffect() effect {
	op := in.opcode
	extension := in.reg & 7
	switch {
	case op == 0x8d && in.indexed:
		return effect{operation: opIndex, reg: in.reg, base: in.base}
	case in.indexed:
	case op == 0x8d || op == 0x8b && in.direct:
		return effect{operation: opAdd, reg: in.reg, base: in.base, n: in.displacement}
	case op == 0x8b:
		return effect{operation: opLoad, reg: in.reg, base: in.base, n: in.displacement}
	case op == 0x89 && !in.direct:
		return effect{operation: opStore, reg: in.reg, base: in.base, n: in.displacement}
	case !in.direct:
	case op == 0x89:
		return effect{operation: opAdd, reg: in.base, base: in.reg}
	case op>>4 == 0x14: // cmov
		return effect{operation: opMaybe, reg: in.reg, base: in.base}
	case (op == 0x81 || op == 0x83) && extension == 0:
		return effect{operation: opAdd, reg: in.base, base: in.base, n: in.immediate}
	case op == 0x01:
		return effect{operation: opIndex, reg: in.base, base: in.base}
	}
	return effect{}
}

func (in *x86) slot() uint64 {
	if in.base == zero && !in.indexed {
		return in.displacement
	}
	return 0
}

// written returns the registers that the common integer instructions overwrite.
func (in *x86) written() uint32 {
	op := in.opcode
	extension := in.reg & 7
	reg := uint32(1) << in.reg
	operand := uint32(0)
	if in.direct {
		operand = 1 << in.base
	}
	switch {
	case op < 0x38: // arithmetic, short of cmp
		return [4]uint32{operand, reg, 1 << rax, 0}[op&7/2]
	case op >= 0x80 && op <= 0x83 && extension != 7, op == 0x88, op == 0x89, op == 0xc0, op == 0xc1, op == 0xc6,
		op >= 0xd0 && op <= 0xd3, op >= 0xfe && op <= 0xff && extension < 2, op>>4 == 0x19, op == 0x17e && in.narrow:
		return operand
	case op == 0x63, op == 0x69, op == 0x6b, op == 0x8a, op == 0x8b, op == 0x8d, op>>4 == 0x14,
		op == 0x12c, op == 0x12d, op == 0x1af, op >= 0x1b6 && op <= 0x1bf && op != 0x1ba, op == 0x1d7:
		return reg
	case op == 0x86, op == 0x87:
		return reg | operand
	case op == 0x98:
		return 1 << rax
	case op == 0x99:
		return 1 << rdx
	case (op == 0xf6 || op == 0xf7) && extension >= 4:
		return 1<<rax | 1<<rdx
	case (op == 0xf6 || op == 0xf7) && extension >= 2:
		return operand
	case op >= 0xa4 && op <= 0xaf && op&^1 != 0xa8: // string instructions
		return 1<<rcx | 1<<rsi | 1<<rdi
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
		case op == 0xe8 || op == 0xe9:
			if to := from + 5 + uint64(int32(u32(data[i+1:]))); to-code.address < uint64(len(data)) {
				found(link{from, to, linkCall + linkKind(op&1)})
			}
		case op == 0xff && data[i+1] == 0x15:
			found(link{from, from + 6 + signed(data[i+2:i+6]), linkCall})
		case op == 0xff && data[i+1] == 0x25:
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
		if mov := op&^7 == 0xb8 && uint64(u32(code.data[i+1:])) == target; lea || mov {
			found = append(found, at)
		}
	}
	return found
}
