package program

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

func TestAMD64RealCode(t *testing.T) {
	c := newComparison(t, 50_000)
	for _, text := range realCode(t, "amd64") {
		for offset := 0; offset < len(text.data); {
			offset += compareAMD64(c, text.data[offset:], text.address+uint64(offset))
		}
	}
}

func TestAMD64RandomCode(t *testing.T) {
	c := newComparison(t, randomInstructions/3)
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	// Bytes alone would seldom reach the longer opcodes.
	prefixes := []string{"", "", "", "\x66", "\xf2", "\xf3", "\x67", "\x64"}
	escapes := []string{"", "", "", "\x0f", "\x0f", "\x0f\x38", "\x0f\x3a"}
	vectorEscapes := []string{"\xc5", "\xc5\xf9", "\xc4\xe1", "\xc4\x42", "\xc4\x63", "\x62\xf1", "\x62\x72", "\x62\xd3"}
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range randomInstructions {
		start := pick(prefixes)
		if random.IntN(2) == 0 {
			start += string(rune(0x40 + random.IntN(16))) // REX
		}
		start += pick(escapes)
		if random.IntN(4) == 0 {
			start = pick(vectorEscapes)
		}
		code := make([]byte, 15)
		_, _ = source.Read(code)
		copy(code, start)
		compareAMD64(c, code, testAddress)
	}
}

// compareAMD64 checks the first instruction in code, if the reference knows it, and returns its length.
func compareAMD64(c *comparison, code []byte, address uint64) int {
	effects, length := decodeAMD64(nil, code, address)
	inst, err := x86asm.Decode(code, 64)
	if err != nil || !isComparable(inst) {
		return length
	}
	if inst.Op == x86asm.VZEROUPPER || inst.Op == x86asm.VZEROALL {
		// The reference reads a ModRM byte that these do not have. The opcode follows the prefix.
		inst.Len = 3
		if code[0] == 0xc4 {
			inst.Len = 4
		}
	}
	reference := x86Reference{inst, address + uint64(inst.Len)}
	problem := ""
	switch {
	case length != inst.Len:
		problem = fmt.Sprintf("length %d, want %d", length, inst.Len)
	case len(effects) != 1 || effects[0].address != address:
		problem = fmt.Sprintf("effects %+v, want one at %#x", effects, address)
	default:
		problem = reference.check(effects[0])
	}
	c.record(inst.Op.String(), inst.String(), code[:inst.Len], problem)
	return inst.Len
}

// isComparable leaves out a lone prefix, the moves of control and debug registers, which only a kernel
// may run, and what the reference gets wrong.
func isComparable(inst x86asm.Inst) bool {
	kernelOnly := inst.Opcode>>16&^7 == 0x0f20
	losesOperand := inst.Op == x86asm.RDRAND && inst.Args[0] == nil
	takesMap7For3 := byte(inst.Prefix[0]) == 0x62 && inst.Prefix[1]&7 == 7 // of EVEX
	return inst.Op != 0 && !kernelOnly && !losesOperand && !takesMap7For3
}

// x86Reference works out an effect from the reference's mnemonic and operands alone.
type x86Reference struct {
	x86asm.Inst
	next uint64
}

func (r x86Reference) check(got effect) string {
	got.address = 0
	want := r.effect()
	if want.operation == opNone || want.operation == opBranch {
		want.spoils = r.written()
	}
	if got != want {
		return fmt.Sprintf("got %+v, want %+v", got, want)
	}
	return ""
}

func (r x86Reference) is(mnemonics string) bool {
	return slices.Contains(strings.Fields(mnemonics), r.Op.String())
}

// integerRegister returns the register that holds an operand, and the operand's bits, or 0 for any other operand.
func integerRegister(arg x86asm.Arg) (reg register, bits int) {
	r, _ := arg.(x86asm.Reg)
	switch {
	case r >= x86asm.AL && r <= x86asm.BL:
		return register(r - x86asm.AL), 8
	case r >= x86asm.AH && r <= x86asm.R15B:
		return register(r - x86asm.AH), 8
	case r >= x86asm.AX && r <= x86asm.R15W:
		return register(r - x86asm.AX), 16
	case r >= x86asm.EAX && r <= x86asm.R15L:
		return register(r - x86asm.EAX), 32
	case r >= x86asm.RAX && r <= x86asm.R15:
		return register(r - x86asm.RAX), 64
	}
	return 0, 0
}

// memory reads an operand as base + offset, leaving out its index.
// It fails for any other operand, for a 32-bit address, and for the thread's own segments.
func (r x86Reference) memory(arg x86asm.Arg) (base register, offset uint64, indexed, ok bool) {
	m, ok := arg.(x86asm.Mem)
	if !ok || r.AddrSize != 64 || m.Segment == x86asm.FS || m.Segment == x86asm.GS {
		return 0, 0, false, false
	}
	offset = uint64(int32(m.Disp))
	base, bits := integerRegister(m.Base)
	if bits == 0 {
		base = zero
	}
	if m.Base == x86asm.RIP {
		offset += r.next
	}
	return base, offset, m.Index != 0, true
}

func (r x86Reference) effect() effect {
	var target uint64
	relative, isRelative := r.Args[0].(x86asm.Rel)
	if isRelative {
		target = r.next + uint64(relative)
	} else if base, offset, indexed, ok := r.memory(r.Args[0]); ok && base == zero && !indexed {
		target = offset
	}
	switch {
	case r.is("CALL"):
		return effect{operation: opCall, n: target, spoils: amd64CallerSaved}
	case r.is("JMP") && target == 0:
		return effect{operation: opSwitch}
	case r.is("JMP"):
		return effect{operation: opJump, n: target}
	case isRelative && !r.is("XBEGIN"):
		return effect{operation: opBranch, n: target}
	case r.is("RET HLT UD2"):
		return effect{operation: opReturn}
	case r.is("NOP PAUSE"), r.is("INT") && r.Opcode>>24 == 0xcc:
		return effect{operation: opPadding}
	}
	return r.dataEffect()
}

func (r x86Reference) dataEffect() effect {
	to, toBits := integerRegister(r.Args[0])
	from, fromBits := integerRegister(r.Args[1])
	immediate, isImmediate := r.Args[1].(x86asm.Imm)
	base, offset, indexed, isMemory := r.memory(r.Args[1])
	hasAbsoluteAddress := r.Opcode>>28 == 0xa // 64 bits of it, which compilers use only for huge programs
	switch {
	case r.is("MOV") && isImmediate && toBits == 32:
		return effect{operation: opAdd, reg: to, base: zero, n: uint64(uint32(immediate))}
	case r.is("XOR") && toBits >= 32 && r.Args[0] == r.Args[1]:
		return effect{operation: opAdd, reg: to, base: zero}
	case hasAbsoluteAddress:
	case r.is("MOV") && fromBits == 64 && toBits == 0:
		if base, offset, indexed, ok := r.memory(r.Args[0]); ok && !indexed {
			return effect{operation: opStore, reg: from, base: base, n: offset}
		}
	case toBits != 64:
	case r.is("MOV") && isImmediate:
		return effect{operation: opAdd, reg: to, base: zero, n: uint64(immediate)}
	case r.is("MOV") && fromBits == 64:
		return effect{operation: opAdd, reg: to, base: from}
	case r.is("MOV") && isMemory && !indexed:
		return effect{operation: opLoad, reg: to, base: base, n: offset}
	case r.is("LEA") && isMemory && indexed:
		return effect{operation: opIndex, reg: to, base: base}
	case r.is("LEA") && isMemory:
		return effect{operation: opAdd, reg: to, base: base, n: offset}
	case r.is("ADD") && isImmediate:
		return effect{operation: opAdd, reg: to, base: to, n: uint64(immediate)}
	case r.is("ADD") && fromBits == 64:
		return effect{operation: opIndex, reg: to, base: to}
	case strings.HasPrefix(r.Op.String(), "CMOV") && fromBits == 64:
		return effect{operation: opMaybe, reg: to, base: from}
	}
	return effect{}
}

// impliedWrites holds the registers that instructions write without naming them, the stack pointer apart.
var impliedWrites = map[string]uint32{
	"CBW CWDE CDQE LAHF XLATB CMPXCHG":                1 << rax,
	"CWD CDQ CQO":                                     1 << rdx,
	"LOOP LOOPE LOOPNE PCMPESTRI PCMPISTRI":           1 << rcx,
	"VPCMPESTRI VPCMPISTRI VPCMPESTRI64 VPCMPISTRI64": 1 << rcx,
	"ENTER LEAVE":                                     1 << rbp,
	"RDTSC RDMSR RDPMC CMPXCHG8B CMPXCHG16B":          1<<rax | 1<<rdx,
	"CPUID":                                           1<<rax | 1<<rbx | 1<<rcx | 1<<rdx,
	"SYSCALL":                                         1<<rax | 1<<rcx | 1<<11,

	// String instructions are taken to move both pointers and the count.
	"MOVSB MOVSW MOVSD MOVSQ CMPSB CMPSW CMPSD CMPSQ STOSB STOSW STOSD STOSQ": 1<<rcx | 1<<rsi | 1<<rdi,
	"SCASB SCASW SCASD SCASQ INSB INSW INSD OUTSB OUTSW OUTSD":                1<<rcx | 1<<rsi | 1<<rdi,
	"LODSB LODSW LODSD LODSQ": 1<<rcx | 1<<rsi | 1<<rdi | 1<<rax,
}

func (r x86Reference) operand(i int) uint32 {
	if reg, bits := integerRegister(r.Args[i]); bits > 0 {
		return 1 << reg
	}
	return 0
}

// written returns the registers that the instruction changes: as a rule, its first operand.
func (r x86Reference) written() uint32 {
	var implied uint32
	for mnemonics, registers := range impliedWrites {
		if r.is(mnemonics) {
			implied = registers
		}
	}
	switch {
	case r.is("CMP TEST BT PUSH INVPCID OUT OUTSB OUTSW OUTSD SCASB SCASW SCASD SCASQ UD0 UD1"):
		return implied
	case r.is("SLDT STR SMSW LLDT LTR LMSW VERR VERW RDFSBASE RDGSBASE WRFSBASE WRGSBASE FNSTSW"):
		return 0 // These read and set the processor's own state, and are not followed.
	case r.is("MUL DIV IDIV IMUL") && r.Args[1] == nil:
		return 1<<rax | 1<<rdx
	case r.is("XCHG XADD MULX"):
		return r.operand(0) | r.operand(1)
	}
	return r.operand(0) | implied
}
