package main

import (
	"errors"
	"fmt"
	"slices"
)

type opcode byte

const (
	unreachable  opcode = 0x00
	nop          opcode = 0x01
	block        opcode = 0x02
	loop         opcode = 0x03
	ifThen       opcode = 0x04
	orElse       opcode = 0x05
	end          opcode = 0x0b
	br           opcode = 0x0c
	brIf         opcode = 0x0d
	brTable      opcode = 0x0e
	ret          opcode = 0x0f
	call         opcode = 0x10
	callTable    opcode = 0x11
	localGet     opcode = 0x20
	localSet     opcode = 0x21
	localTee     opcode = 0x22
	globalGet    opcode = 0x23
	globalSet    opcode = 0x24
	i32Load      opcode = 0x28
	i32LoadByte  opcode = 0x2d
	lastLoad     opcode = 0x35
	i64Store     opcode = 0x37
	lastStore    opcode = 0x3e
	memorySize   opcode = 0x3f
	memoryGrow   opcode = 0x40
	i32Const     opcode = 0x41
	i64Const     opcode = 0x42
	f32Const     opcode = 0x43
	f64Const     opcode = 0x44
	i32Eqz       opcode = 0x45
	i32Eq        opcode = 0x46
	i32AboveU    opcode = 0x4b
	i32AtLeastU  opcode = 0x4f
	i64Eqz       opcode = 0x50
	i32Ctz       opcode = 0x68
	i32Add       opcode = 0x6a
	i32Sub       opcode = 0x6b
	i32ShiftU    opcode = 0x76
	i64Add       opcode = 0x7c
	i64Sub       opcode = 0x7d
	i64And       opcode = 0x83
	wrap         opcode = 0xa7
	extendSigned opcode = 0xac
	extend       opcode = 0xad
	lastNumeric  opcode = 0xc4
	bulk         opcode = 0xfc
	vector       opcode = 0xfd
)

// The types of values, and that of a block which takes and leaves none.
const (
	i32       = 0x7f
	i64       = 0x7e
	emptyType = -0x40
)

// label names a block, a loop or an if, so that a branch stays right when blocks come and go.
type label struct {
	op        opcode
	blockType int
}

type instruction struct {
	op opcode
	// n is a constant, an offset in memory, or the number of a variable or function.
	n int
	// label is what the instruction opens, ends or branches to. That of a brTable is its default.
	label *label
	table []*label
	// raw holds any other operands, as they are encoded.
	raw []byte
}

func opening(op opcode, blockType int) instruction {
	return instruction{op: op, label: &label{op, blockType}}
}

func get(local int) instruction      { return instruction{op: localGet, n: local} }
func set(local int) instruction      { return instruction{op: localSet, n: local} }
func constant(value int) instruction { return instruction{op: i32Const, n: value} }

// branch returns the instruction that goes to, or ends, the label of in.
func (in instruction) branch(op opcode) instruction { return instruction{op: op, label: in.label} }

// function reads one entry of the code section. Its last instruction ends a label that nothing opens.
func (r *reader) function() (f function) {
	entry := r.sized()
	body := &reader{rest: entry}
	for count := body.unsigned(); count > 0 && body.err == nil; count-- {
		body.unsigned()
		body.byte()
	}
	f.locals = entry[:len(entry)-len(body.rest)]
	for open := []*label{{}}; len(open) > 0 && body.err == nil; {
		in := body.instruction(open)
		switch in.op {
		case block, loop, ifThen:
			open = append(open, in.label)
		case end:
			open = open[:len(open)-1]
		}
		f.code = append(f.code, in)
	}
	if body.err != nil {
		r.fail(body.err)
	}
	return f
}

func (r *reader) instruction(open []*label) instruction {
	in := instruction{op: opcode(r.byte())}
	switch op := in.op; {
	case op == block || op == loop || op == ifThen:
		in = opening(op, r.signed())
	case op == end:
		in.label = open[len(open)-1]
	case op == brTable:
		for count := r.unsigned(); count > 0 && r.err == nil; count-- {
			in.table = append(in.table, r.label(open))
		}
		fallthrough
	case op == br || op == brIf:
		in.label = r.label(open)
	case op == i32Const || op == i64Const:
		in.n = r.signed()
	case op == f32Const:
		in.raw = r.take(4)
	case op == f64Const:
		in.raw = r.take(8)
	case op == callTable:
		in.n = r.unsigned()
		in.raw = r.take(1)
	case op.usesMemory():
		r.unsigned() // the alignment is only a hint
		in.n = r.unsigned()
	case op == bulk:
		const memoryCopy, memoryFill = 10, 11
		in.n = r.unsigned()
		memories := map[int]int{memoryCopy: 2, memoryFill: 1}
		in.raw = r.take(memories[in.n])
	case op.hasNumber() && op != vector:
		in.n = r.unsigned()
	case op > lastNumeric:
		r.fail(fmt.Errorf("it has the opcode %#x, which Go did not use when this was written", op))
	}
	return in
}

func (r *reader) label(open []*label) *label {
	depth := r.unsigned()
	if depth < 0 || depth >= len(open) {
		r.fail(errors.New("it branches out of a function"))
		return nil
	}
	return open[len(open)-1-depth]
}

func (op opcode) isLoad() bool     { return op >= i32Load && op <= lastLoad }
func (op opcode) isStore() bool    { return op > lastLoad && op <= lastStore }
func (op opcode) usesMemory() bool { return op.isLoad() || op.isStore() }

// hasNumber reports whether the first operand is n, without a sign.
func (op opcode) hasNumber() bool {
	isVariable := op >= localGet && op <= globalSet
	return isVariable || slices.Contains([]opcode{call, callTable, memorySize, memoryGrow, bulk, vector}, op)
}

func appendCode(out []byte, code []instruction) []byte {
	depth := 0
	depthOf := map[*label]int{} // that of the function's own label is 0
	for _, in := range code {
		out = append(out, byte(in.op))
		switch op := in.op; {
		case op == block || op == loop || op == ifThen:
			depth++
			depthOf[in.label] = depth
			out = appendSigned(out, in.label.blockType)
		case op == end:
			depth--
		case op == brTable:
			out = appendUnsigned(out, len(in.table))
			for _, target := range in.table {
				out = appendUnsigned(out, depth-depthOf[target])
			}
			fallthrough
		case op == br || op == brIf:
			out = appendUnsigned(out, depth-depthOf[in.label])
		case op == i32Const || op == i64Const:
			out = appendSigned(out, in.n)
		case op.usesMemory():
			out = appendUnsigned(append(out, 0), in.n)
		case op.hasNumber():
			out = appendUnsigned(out, in.n)
		}
		out = append(out, in.raw...)
	}
	return out
}
