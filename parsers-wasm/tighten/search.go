package main

import "slices"

// goSearch is where one of Go's functions that search a string has its operands, from the stack pointer.
// The text's address and length come first in all.
type goSearch struct {
	part, result int
	// isByte is set where the part is a byte, and not a string.
	isByte bool
}

var goSearches = map[string]goSearch{
	"internal_stringslite.Index":       {part: 24, result: 40},
	"internal_bytealg.IndexByteString": {part: 24, result: 32, isByte: true},
	"internal_bytealg.IndexByte":       {part: 32, result: 40, isByte: true},
}

// declined is what the quick search gives for a case that it leaves to Go's.
const declined = -2

// trying returns a start for the function, which returns the quick search's result if there is one.
func (s goSearch) trying(quickSearch int) []instruction {
	stack := instruction{op: globalGet, n: stackPointer}
	load := func(offset int) []instruction { return []instruction{stack, {op: i32Load, n: offset}} }
	part := slices.Concat(load(s.part), load(s.part+8))
	if s.isByte {
		part = []instruction{stack, constant(s.part), {op: i32Add}, constant(1)}
	}
	skip := opening(block, emptyType)
	return slices.Concat(
		[]instruction{skip, get(nextBlock), skip.branch(brIf), stack},
		load(8), load(16), part,
		[]instruction{{op: call, n: quickSearch}, {op: extendSigned}, {op: i64Store, n: s.result}},
		load(s.result),
		[]instruction{
			constant(declined), {op: i32Eq}, skip.branch(brIf),
			stack, constant(addressSize), {op: i32Add}, {op: globalSet, n: stackPointer}, constant(0), {op: ret},
			skip.branch(end),
		},
	)
}

// addQuickSearch adds a function that finds a part in a text as strings.Index does. It compares the
// part's first and last bytes at sixteen places at once, where Go takes some twenty instructions a byte.
func addQuickSearch(m *module) int {
	const text, length, part, size, place, lastPlace, scratch = 0, 1, 2, 3, 4, 5, 6
	// maxSize keeps the worst case linear in the text.
	const width, maxSize, pageBits = 16, 64, 16
	const load, loadByteToAll, equal, and, bitmask = 0x00, 0x07, 0x23, 0x4e, 0x64
	type code = []instruction
	lanes := func(n int) instruction { return instruction{op: vector, n: n} }
	read := func(n int) instruction { return instruction{op: vector, n: n, raw: []byte{0, 0}} }
	add := instruction{op: i32Add}
	sub := instruction{op: i32Sub}
	above := instruction{op: i32AboveU}
	decline := opening(block, emptyType)
	absent := opening(block, emptyType)
	scan := opening(loop, emptyType)
	unlikely := opening(block, emptyType)
	compare := opening(loop, emptyType)
	body := slices.Concat(
		code{decline, get(size), constant(1), sub, constant(maxSize - 1), above, decline.branch(brIf)},
		// The reads reach past the text, so they must not reach past the memory.
		code{get(text), get(length), add, constant(width), add, constant(pageBits), {op: i32ShiftU}},
		code{{op: memorySize}, {op: i32AtLeastU}, decline.branch(brIf)},
		code{absent, get(size), get(length), above, absent.branch(brIf)},
		// From here on, size is the offset of the part's last byte.
		code{get(text), get(length), add, get(size), sub, set(lastPlace), get(size), constant(1), sub, set(size)},
		code{get(text), set(place)},
		code{scan, get(place), get(lastPlace), above, absent.branch(brIf)},
		code{get(place), read(load), get(part), read(loadByteToAll), lanes(equal)},
		code{get(place), get(size), add, read(load), get(part), get(size), add, read(loadByteToAll), lanes(equal)},
		code{lanes(and), lanes(bitmask), set(scratch)},
		code{unlikely, get(scratch), unlikely.branch(brIf)},
		code{get(place), constant(width), add, set(place), scan.branch(br), unlikely.branch(end)},
		// place moves one past the candidate, whose inner bytes are then compared from the back.
		code{get(place), get(scratch), {op: i32Ctz}, add, {op: localTee, n: place}, get(lastPlace), above},
		code{absent.branch(brIf), get(place), constant(1), add, set(place), get(size), set(scratch)},
		code{compare, get(scratch), constant(1), above},
		ifElse(
			code{
				get(scratch), constant(1), sub, {op: localTee, n: scratch}, get(part), add, {op: i32LoadByte},
				get(place), constant(1), sub, get(scratch), add, {op: i32LoadByte},
				{op: i32Eq}, compare.branch(brIf), scan.branch(br),
			},
			code{get(place), constant(1), sub, get(text), sub, {op: ret}},
		),
		code{compare.branch(end), scan.branch(end), absent.branch(end), constant(-1), {op: ret}},
		code{decline.branch(end), constant(declined), {op: end}},
	)
	threeMore := []byte{1, 3, i32}
	return m.addFunction(m.addType([]byte{i32, i32, i32, i32}, []byte{i32}), function{locals: threeMore, code: body})
}

func ifElse(then, otherwise []instruction) []instruction {
	test := opening(ifThen, emptyType)
	code := slices.Concat([]instruction{test}, then, []instruction{{op: orElse}}, otherwise)
	return append(code, test.branch(end))
}
