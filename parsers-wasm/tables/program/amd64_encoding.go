package program

// x86 is one x86-64 instruction taken apart.
type x86 struct {
	// opcode is 0x1nn after the escape byte 0x0f, and 0x2nn for any longer or vector form.
	opcode int
	rex    byte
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

// What follows each opcode, sixteen opcodes a line:
//
//	.  nothing      m  ModRM              p  the opcode is a prefix
//	b  one byte     B  ModRM, one byte    w  two bytes     e  three bytes     q  eight bytes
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

func parseX86(code []byte, address uint64) (in x86) {
	const maxPrefixes = 14
	var padded [32]byte // so that a cut-off instruction needs no checks
	copy(padded[:], code)
	rest := padded[:]
	for range maxPrefixes {
		if operandForms[rest[0]] != 'p' {
			break
		}
		if rest[0]>>4 == 4 {
			in.rex = rest[0]
		}
		in.narrow = in.narrow || rest[0] == 0x66
		rest = rest[1:]
	}
	form, rest := in.parseOpcode(rest)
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

func (in *x86) parseOpcode(code []byte) (form byte, rest []byte) {
	var opcodeMap byte
	switch first := code[0]; {
	case first == 0xc5: // VEX
		opcodeMap = 1
		rest = code[2:]
	case first == 0xc4: // VEX
		opcodeMap = code[1] & 31
		rest = code[3:]
	case first == 0x62: // EVEX
		opcodeMap = code[1] & 7
		rest = code[4:]
	case first != 0x0f:
		in.opcode = int(first)
		return operandForms[in.opcode], code[1:]
	case code[1] == 0x38:
		opcodeMap = 2
		rest = code[2:]
	case code[1] == 0x3a:
		opcodeMap = 3
		rest = code[2:]
	default:
		in.opcode = 0x100 | int(code[1])
		return operandForms[in.opcode], code[2:]
	}
	in.opcode = 0x200 | int(rest[0])
	switch opcodeMap {
	case 1:
		return operandForms[0x100|int(rest[0])], rest[1:]
	case 3:
		return 'B', rest[1:]
	}
	return 'm', rest[1:]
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
	wide := in.rex&8 != 0
	isTest := in.reg&7 < 2 // the only member of its group with an immediate
	switch {
	case form == 'b' || form == 'B' || in.opcode == 0xf6 && isTest:
		return 1
	case form == 'w':
		return 2
	case form == 'e':
		return 3
	case form == 'q' || form == 'v' && wide:
		return 8
	case form == 'z' || form == 'Z' || form == 'v' || in.opcode == 0xf7 && isTest:
		if in.narrow && !wide {
			return 2
		}
		return 4
	}
	return 0
}
