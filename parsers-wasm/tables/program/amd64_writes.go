package program

// destinations says which registers each opcode overwrites, in the layout of operandForms:
//
//	.  none         r  the reg of ModRM    o  its other operand     x  both     i  the one in the opcode
//	a  rax          d  rdx                 p  rax and rdx           c  rcx      b  rbp
//	s  those of a string instruction       ?  see irregularWrites
//
// A capital is the same for an operand of one byte.
const destinations = "" +
	"OoRraa..OoRraa.." + "OoRraa..OoRraa.." + "OoRraa..OoRraa.." + "OoRraa.........." +
	"................" + "........iiiiiiii" + "...r.....r.rssss" + "................" +
	"????..XxOoRror.o" + "????????ad.....a" + "aa..ssss..ss??ss" + "IIIIIIIIiiiiiiii" +
	"Oo....??bb......" + "OoOo...a........" + "ccc.aa......aa.." + "......??......??" +
	// After 0x0f.
	"..rr.?.........." + "................" + "............??.." + ".ppp............" +
	"rrrrrrrrrrrrrrrr" + "r..............." + "................" + "..............?." +
	"................" + "OOOOOOOOOOOOOOOO" + "..?.oo.....ooo.r" + "??rorrrrr.?orrrr" +
	"Xx...r.?iiiiiiii" + ".......r........" + "................" + "................"

const stringRegisters = 1<<rcx | 1<<rsi | 1<<rdi

// written returns the registers that the instruction overwrites, apart from the stack pointer's own moves.
// It leaves out the few that read the processor's state into one.
func (in *x86) written() uint32 {
	if in.vector || in.opcode >= map0F38 {
		return in.extensionWrites()
	}
	return in.registers(destinations[in.opcode])
}

// registers returns those that a letter of destinations stands for.
func (in *x86) registers(letter byte) uint32 {
	switch letter {
	case 'r':
		return 1 << in.reg
	case 'R':
		return 1 << in.holderOfByte(in.reg)
	case 'o':
		if in.direct {
			return 1 << in.base
		}
	case 'O':
		if in.direct {
			return 1 << in.holderOfByte(in.base)
		}
	case 'x':
		return in.registers('r') | in.registers('o')
	case 'X':
		return in.registers('R') | in.registers('O')
	case 'i':
		return 1 << in.opcodeRegister()
	case 'I':
		return 1 << in.holderOfByte(in.opcodeRegister())
	case 'a':
		return 1 << rax
	case 'b':
		return 1 << rbp
	case 'c':
		return 1 << rcx
	case 'd':
		return 1 << rdx
	case 'p':
		return 1<<rax | 1<<rdx
	case 's':
		return stringRegisters
	case '?':
		return in.irregularWrites()
	}
	return 0
}

// holderOfByte returns the register of a one-byte operand. Without REX, 4 to 7 are ah, ch, dh and bh.
func (in *x86) holderOfByte(r register) register {
	if in.rex == 0 {
		return r & 3
	}
	return r
}

// irregularWrites covers the opcodes that write several registers, or that a prefix or the ModRM byte completes.
func (in *x86) irregularWrites() uint32 {
	operand := in.registers('o')
	if in.opcode&1 == 0 {
		operand = in.registers('O')
	}
	switch op := in.opcode; {
	case op >= 0x80 && op <= 0x83 && in.extension() != 7, // arithmetic, short of cmp
		op&^1 == 0xc6 && in.extension() == 0,    // mov
		op&^1 == 0xf6 && in.extension()&^1 == 2, // not, neg
		op&^1 == 0xfe && in.extension() < 2:     // inc, dec
		return operand
	case op&^7 == 0x90: // xchg
		return 1<<rax | in.registers('i')
	case op&^1 == 0xac: // lods
		return 1<<rax | stringRegisters
	case op&^1 == 0xf6 && in.extension() >= 4, op == map0F|0xc7 && in.extension() == 1: // mul, div; cmpxchg16b
		return 1<<rax | 1<<rdx
	case op == map0F|0x05: // syscall
		return 1<<rax | 1<<rcx | 1<<r11
	case op == map0F|0xa2: // cpuid
		return 1<<rax | 1<<rbx | 1<<rcx | 1<<rdx
	case op&^1 == map0F|0xb0: // cmpxchg
		return 1<<rax | operand
	case op&^1 == map0F|0x2c && in.selector >= 0xf2: // cvtsd2si and its kin
		return in.registers('r')
	case op == map0F|0x7e && in.selector != 0xf3, // movd
		op == map0F|0xba && in.extension() > 4, // bts, btr, btc
		op == map0F|0xc7 && in.extension() > 5: // rdrand, rdseed
		return in.registers('o')
	}
	return 0
}

// extensionWrites covers the three-byte and vector opcodes, few of which write an integer register.
func (in *x86) extensionWrites() uint32 {
	switch in.opcode {
	case map0F | 0x2c, map0F | 0x2d, map0F | 0x78, map0F | 0x79: // conversions to an integer
		if in.selector >= 0xf2 {
			return in.registers('r')
		}
	case map0F | 0x7e: // vmovd
		if in.selector == 0x66 {
			return in.registers('o')
		}
	case map0F | 0x50, map0F | 0x93, map0F | 0xc5, map0F | 0xd7, // vmovmsk, kmov, vpextrw, vpmovmskb
		map0F38 | 0xf0, map0F38 | 0xf2, map0F38 | 0xf5, map0F38 | 0xf7, map0F3A | 0xf0: // movbe, bit manipulation
		return in.registers('r')
	case map0F38 | 0xf1: // crc32, or a movbe to memory
		if in.selector == 0xf2 {
			return in.registers('r')
		}
	case map0F38 | 0xf3: // blsr, blsmsk, blsi
		return 1 << in.extra
	case map0F38 | 0xf6: // mulx; adcx, adox
		if in.vector {
			return in.registers('r') | 1<<in.extra
		}
		return in.registers('r')
	case map0F3A | 0x14, map0F3A | 0x15, map0F3A | 0x16, map0F3A | 0x17: // pextr, extractps
		return in.registers('o')
	case map0F3A | 0x61, map0F3A | 0x63: // pcmpestri, pcmpistri
		return 1 << rcx
	}
	return 0
}
