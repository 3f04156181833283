package program

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

func TestARM64RealCode(t *testing.T) {
	c := newComparison(t, 50_000)
	for _, text := range realCode(t, "arm64") {
		for offset := 0; offset+4 <= len(text.data); offset += 4 {
			compareARM64(c, text.data[offset:offset+4], text.address+uint64(offset))
		}
	}
}

func TestARM64RandomCode(t *testing.T) {
	c := newComparison(t, randomInstructions/4)
	random := rand.New(rand.NewPCG(1, 2))
	for range randomInstructions {
		compareARM64(c, binary.LittleEndian.AppendUint32(nil, random.Uint32()), testAddress)
	}
}

// compareARM64 checks one instruction, if the reference knows it.
func compareARM64(c *comparison, code []byte, address uint64) {
	got, length := decodeARM64(nil, code, address)
	inst, err := arm64asm.Decode(code)
	isSVE := u32(code)>>25&0xf == 2 // The registers that these write are not followed.
	if err != nil || isSVE {
		return
	}
	text := inst.String()
	operands := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,[]!", r) })[1:]
	want := arm64Reference{inst, operands, address}.effects()
	problem := ""
	switch {
	case length != 4 || slices.ContainsFunc(got, func(e effect) bool { return e.address != address }):
		problem = fmt.Sprintf("length %d and effects %+v, want 4 and %#x", length, got, address)
	case !slices.Equal(significant(got), significant(want)):
		problem = fmt.Sprintf("got %+v, want %+v", significant(got), significant(want))
	}
	c.record(inst.Op.String(), text, code, problem)
}

// significant drops the addresses, and the writes to the stack pointer and the zero register, which are never read.
func significant(effects []effect) (kept []effect) {
	for _, e := range effects {
		e.address = 0
		e.spoils &^= 1 << arm64.stack
		setsRegister := e.operation >= opAdd && e.operation <= opLoad
		if e != (effect{}) && (!setsRegister || e.reg < arm64.stack) {
			kept = append(kept, e)
		}
	}
	return kept
}

// arm64Reference works out effects from the reference's text, since it keeps most numbers private.
type arm64Reference struct {
	arm64asm.Inst
	// operands are the words after the mnemonic, without their punctuation.
	operands []string
	address  uint64
}

func (r arm64Reference) is(mnemonics string) bool {
	return slices.Contains(strings.Fields(mnemonics), r.Op.String())
}

func (r arm64Reference) word(i int) string {
	if i < len(r.operands) {
		return r.operands[i]
	}
	return ""
}

func (r arm64Reference) isWide(i int) bool {
	return strings.HasPrefix(r.word(i), "X") || r.word(i) == "SP"
}

// reg returns zero also for an operand that is no integer register.
func (r arm64Reference) reg(i int) register {
	word := r.word(i)
	if word == "SP" {
		return arm64.stack
	}
	n, err := strconv.Atoi(strings.TrimLeft(word, "XW"))
	if err != nil {
		return zero
	}
	return register(n)
}

// number returns 0 for an operand that is left out.
func (r arm64Reference) number(i int) uint64 {
	digits, negative := strings.CutPrefix(strings.TrimPrefix(r.word(i), "#"), "-")
	n, _ := strconv.ParseUint(digits, 0, 64)
	if negative {
		return -n
	}
	return n
}

func (r arm64Reference) relative() uint64 {
	for _, arg := range r.Args {
		if offset, ok := arg.(arm64asm.PCRel); ok {
			return uint64(offset)
		}
	}
	return 0
}

func (r arm64Reference) effects() []effect {
	_, conditional := r.Args[0].(arm64asm.Cond)
	target := r.address + r.relative()
	switch {
	case r.is("BL"):
		return []effect{{operation: opCall, n: target, spoils: arm64CallerSaved}}
	case r.is("BLR"):
		return []effect{{operation: opCall, spoils: arm64CallerSaved}}
	case r.is("CBZ CBNZ TBZ TBNZ"), r.is("B") && conditional:
		return []effect{{operation: opBranch, n: target}}
	case r.is("B"):
		return []effect{{operation: opJump, n: target}}
	case r.is("BR"):
		return []effect{{operation: opSwitch}}
	case r.is("RET"):
		return []effect{{operation: opReturn}}
	case r.is("NOP"):
		return []effect{{operation: opPadding}}
	case r.is("ADR"):
		return []effect{{operation: opAdd, reg: r.reg(0), base: zero, n: target}}
	case r.is("ADRP"):
		return []effect{{operation: opAdd, reg: r.reg(0), base: zero, n: target &^ 0xfff}}
	}
	for _, arg := range r.Args {
		if memory, ok := arg.(arm64asm.MemImmediate); ok {
			return r.memoryEffects(memory)
		}
	}
	return r.registerEffects()
}

func (r arm64Reference) registerEffects() []effect {
	to := r.reg(0)
	_, hasImmediate := r.Args[2].(arm64asm.ImmShift)
	isMOVZ := r.Enc>>23&0xff == 0xa5 // Other constants, negative numbers and bit masks, are no addresses.
	switch {
	case isMOVZ:
		return []effect{{operation: opAdd, reg: to, base: zero, n: r.number(1) << r.number(3)}}
	case !r.isWide(0):
	case r.is("MOV") && r.isWide(1):
		return []effect{{operation: opAdd, reg: to, base: r.reg(1)}}
	case r.is("ADD") && hasImmediate:
		return []effect{{operation: opAdd, reg: to, base: r.reg(1), n: r.number(2) << r.number(4)}}
	case r.is("ADD"):
		return []effect{{operation: opIndex, reg: to, base: r.reg(1)}}
	case r.is("CSEL"):
		first := r.reg(1)
		second := r.reg(2)
		if second == to {
			first, second = second, first
		}
		return []effect{{operation: opAdd, reg: to, base: first}, {operation: opMaybe, reg: to, base: second}}
	}
	return []effect{{spoils: r.written()}}
}

func (r arm64Reference) memoryEffects(memory arm64asm.MemImmediate) []effect {
	base := register(arm64asm.Reg(memory.Base) - arm64asm.X0)
	if memory.Mode != arm64asm.AddrOffset {
		if r.is("LDR") && r.isWide(0) {
			return []effect{{spoils: r.written()}, {operation: opAdd, reg: base, base: base, n: r.number(2)}}
		}
		return []effect{{spoils: r.written() | 1<<base}}
	}
	operation := opStore
	if strings.HasPrefix(r.Op.String(), "LD") {
		operation = opLoad
	}
	switch {
	case r.is("LDR LDUR STR STUR") && r.isWide(0):
		return []effect{{operation: operation, reg: r.reg(0), base: base, n: r.number(2)}}
	case r.is("LDP STP") && r.isWide(0):
		first := effect{operation: operation, reg: r.reg(0), base: base, n: r.number(3)}
		second := effect{operation: operation, reg: r.reg(1), base: base, n: r.number(3) + 8}
		if operation == opLoad && first.reg == base {
			return []effect{second, first} // Both read through the base as it was.
		}
		return []effect{first, second}
	}
	return []effect{{spoils: r.written()}}
}

// written returns the operands that the instruction changes: as a rule, the first.
func (r arm64Reference) written() uint32 {
	first := uint32(1) << r.reg(0)
	switch {
	case r.is("LDP LDNP LDPSW LDXP LDAXP"):
		return first | 1<<r.reg(1)
	case r.is("STXR STXRB STXRH STXP STLXR STLXRB STLXRH STLXP"):
		return first // the status
	case r.is("CMP CMN TST CCMP CCMN"), strings.HasPrefix(r.Op.String(), "ST"):
		return 0
	}
	return first
}
