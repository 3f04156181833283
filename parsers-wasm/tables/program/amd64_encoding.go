package program

// x86 is one x86-64 instruction taken apart.
type x86 struct {
	// opcode is the opcode's last byte, plus its map.
	opcode int
	// rex is the REX prefix, or the same bits from a vector prefix.
	rex byte
	// selector is the prefix 0x66, 0xf2 or 0xf3 that chooses among the meanings of an opcode, or 0.
	selector byte
	// vector is set by a VEX or EVEX prefix, which names an extra register.
	vector bool
	extra  register
	// shortAddress is set by the address-size prefix. With it, or with fs or gs, the operand's address is opaque.
	shortAddress, opaque bool
	// narrow is set by the operand-size prefix.
	narrow bool
	// The ModRM byte names reg and a second operand: base itself if direct, else memory at base + displacement.
	reg, base       register
	direct, indexed bool
	displacement    uint64
	immediate       uint64
	length          int
	next            uint64
}

// The opcode maps, named after the escape bytes that lead to them.
const (
	map0F   = 0x100
	map0F38 = 0x200
	map0F3A = 0x300
)

// wide reports whether REX.W makes the operands 64 bits.
func (in *x86) wide() bool { return in.rex&8 != 0 }

// extension is the reg of ModRM where that chooses one of a group of instructions.
func (in *x86) extension() register { return in.reg & 7 }

// opcodeRegister is the register that the opcode's low bits name.
func (in *x86) opcodeRegister() register { return register(in.opcode&7) | register(in.rex&1<<3) }

// What follows each opcode, sixteen opcodes a line:
//
//	.  nothing      m  ModRM              p  the opcode is a prefix
//	b  one byte     B  ModRM, one byte    w  two bytes     e  three bytes     q  an address
//	z  a word       Z  ModRM, a word      v  a word, or eight bytes under REX.W
const operandForms = "" +
	"mmmmbz..mmmmbz.." + "mmmmbz..mmmmbz.." + "mmmmbzp.mmmmbzp." + "mmmmbzp.mmmmbzp." +
	"pppppppppppppppp" + "................" + "...mppppzZbB...." + "bbbbbbbbbbbbbbbb" +
	"BZBBmmmmmmmmmmmm" + "................" + "qqqq....bz......" + "bbbbbbbbvvvvvvvv" +
	"BBw...BZe.w..b.." + "mmmm....mmmmmmmm" + "bbbbbbbbzz.b...." + "p.pp..mm......mm" +
	// After 0x0f.
	"mmmm.........m.B" + "mmmmmmmmmmmmmmmm" + "mmmm....mmmmmmmm" + "................" +
	"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "BBBBmmm.mmmmmmmm" +
	"zzzzzzzzzzzzzzzz" + "mmmmmmmmmmmmmmmm" + "...mBm.....mBmmm" + "mmmmmmmmmmBmmmmm" +
	"mmBmBBBm........" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm"

// parseX86 takes apart the first instruction in code. Any bytes give a result, of length 1 or more.
func parseX86(code []byte, address uint64) (in x86) {
	var padded [32]byte // so that a cut-off instruction needs no checks
	copy(padded[:], code)
	form, rest := in.parseOpcode(in.parsePrefixes(padded[:]))
	relative := false
	if form == 'm' || form == 'B' || form == 'Z' {
		relative, rest = in.parseModRM(rest)
	}
	size := in.immediateSize(form)
	in.immediate = signed(rest[:size])
	in.length = len(padded) - len(rest) + size
	in.next = address + uint64(in.length)
	if relative {
		in.displacement += in.next
	}
	return in
}

func (in *x86) parsePrefixes(code []byte) (rest []byte) {
	const maxPrefixes = 14
	count := 0
	for ; count < maxPrefixes && operandForms[code[count]] == 'p'; count++ {
		in.rex = 0 // REX counts only as the last prefix.
		switch prefix := code[count]; {
		case prefix&^15 == 0x40:
			in.rex = prefix
		case prefix == 0x66:
			in.narrow = true
			in.selector = max(in.selector, prefix) // 0xf2 and 0xf3 win over it.
		case prefix == 0xf2 || prefix == 0xf3:
			in.selector = prefix
		case prefix == 0x67:
			in.shortAddress = true
			in.opaque = true
		case prefix == 0x64 || prefix == 0x65: // fs, gs
			in.opaque = true
		}
	}
	return code[count:]
}

// parseOpcode returns the opcode's letter in operandForms.
func (in *x86) parseOpcode(code []byte) (form byte, rest []byte) {
	opcodeMap := 0
	switch first := code[0]; {
	case first == 0xc5: // short VEX, which has only the R of REX
		in.setVector(code[1]|0x60, code[1])
		opcodeMap = map0F
		code = code[2:]
	case first == 0xc4: // VEX
		in.setVector(code[1], code[2])
		opcodeMap = int(code[1]&31) << 8
		code = code[3:]
	case first == 0x62: // EVEX
		in.setVector(code[1], code[2])
		opcodeMap = int(code[1]&7) << 8
		code = code[4:]
	case first != 0x0f:
	case code[1] == 0x38:
		opcodeMap = map0F38
		code = code[2:]
	case code[1] == 0x3a:
		opcodeMap = map0F3A
		code = code[2:]
	default:
		opcodeMap = map0F
		code = code[1:]
	}
	in.opcode = opcodeMap | int(code[0])
	switch {
	case opcodeMap == map0F || opcodeMap == 0 && !in.vector:
		return operandForms[in.opcode], code[1:]
	case opcodeMap == map0F3A:
		return 'B', code[1:]
	}
	return 'm', code[1:]
}

// setVector reads the two bytes of a vector prefix that hold registers, which they store inverted.
func (in *x86) setVector(first, second byte) {
	in.vector = true
	in.rex = 0x40 | ^first>>5
	in.extra = register(^second >> 3 & 15)
	in.selector = [4]byte{0, 0x66, 0xf3, 0xf2}[second&3]
}

// parseModRM also reports whether the displacement counts from the next instruction.
func (in *x86) parseModRM(code []byte) (relative bool, rest []byte) {
	mode := code[0] >> 6
	base := code[0] & 7
	rest = code[1:]
	in.reg = register(code[0]>>3&7 | in.rex&4<<1)
	in.direct = mode == 3
	scaled := !in.direct && base == 4
	if scaled {
		in.indexed = register(rest[0]>>3&7|in.rex&2<<2) != rsp
		base = rest[0] & 7
		rest = rest[1:]
	}
	in.base = register(base | in.rex&1<<3)
	size := [4]int{0, 1, 4, 0}[mode]
	if mode == 0 && base == 5 {
		in.base = zero
		size = 4
		relative = !scaled
	}
	in.displacement = signed(rest[:size])
	return relative, rest[size:]
}

func (in *x86) immediateSize(form byte) int {
	isTest := in.extension() < 2 // the only member of its group with an immediate
	isBranch := in.opcode&^1 == 0xe8 || in.opcode&^15 == map0F|0x80
	switch {
	case form == 'b' || form == 'B' || in.opcode == 0xf6 && isTest:
		return 1
	case form == 'w':
		return 2
	case form == 'e':
		return 3
	case form == 'q' && in.shortAddress:
		return 4
	case form == 'q' || form == 'v' && in.wide():
		return 8
	case form == 'z' || form == 'Z' || form == 'v' || in.opcode == 0xf7 && isTest:
		if in.narrow && !in.wide() && !isBranch {
			return 2
		}
		return 4
	}
	return 0
}
