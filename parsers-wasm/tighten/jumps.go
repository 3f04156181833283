package main

import "slices"

// nextBlock is the local in which a Go function holds the number of the block to run.
const nextBlock = 0

// directJumps makes forward jumps plain branches.
//
// A Go function is a loop around a table of its blocks, so that a goroutine can resume in any. It also
// jumps that way: it sets nextBlock and repeats the loop. The table stays, for resuming and for jumping back.
func directJumps(code []instruction) []instruction {
	start := slices.IndexFunc(code, func(in instruction) bool { return in.op == loop })
	if start < 0 {
		return code
	}
	dispatch := code[start].label
	afterBlocks := start + 1
	for code[afterBlocks].op == block {
		afterBlocks++
	}
	if !startsWith(code[afterBlocks:], localGet, brTable) || code[afterBlocks].n != nextBlock {
		return code
	}
	blocks := code[afterBlocks+1]
	hasEnded := map[*label]bool{}
	isJump := func(in []instruction) bool { return in[1].n == nextBlock && in[2].label == dispatch }
	return pass{
		{[]opcode{end}, func(in []instruction) []instruction {
			hasEnded[in[0].label] = true
			return nil
		}},
		{[]opcode{i32Const, localSet, br}, func(in []instruction) []instruction {
			target := blocks.label
			if in[0].n >= 0 && in[0].n < len(blocks.table) {
				target = blocks.table[in[0].n]
			}
			return when(isJump(in) && !hasEnded[target], instruction{op: br, label: target})
		}},
		// Nothing else reads nextBlock before it is set again, so it may be set for a jump that is not taken.
		{[]opcode{ifThen, i32Const, localSet, br, end}, func(in []instruction) []instruction {
			return when(isJump(in[1:]), in[1], in[2], in[3].branch(brIf))
		}},
		{[]opcode{ifThen, br, end}, func(in []instruction) []instruction {
			return when(in[1].label != in[0].label, in[1].branch(brIf))
		}},
	}.apply(code)
}
