//go:build linux && (amd64 || arm64)

package seccomp

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// callRules maps a system call to its rules. The first that matches decides; if none does, the
// call is allowed.
type callRules map[uint32][]callRule

type callRule struct {
	verdict    verdict
	conditions []argument
}

type verdict uint32

const (
	allow  verdict = unix.SECCOMP_RET_ALLOW
	notify verdict = unix.SECCOMP_RET_USER_NOTIF
	denied         = unix.SECCOMP_RET_ERRNO | verdict(unix.EPERM)
	absent         = unix.SECCOMP_RET_ERRNO | verdict(unix.ENOSYS)
	// pretend reports success, and does nothing.
	pretend verdict = unix.SECCOMP_RET_ERRNO
)

func fail(errno unix.Errno) verdict { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// argument tests the low 32 bits of an argument. The kernel ignores the rest of an int, so
// comparing all 64 would let junk in the upper half slip past.
type argument struct {
	index, mask, value uint32
}

const everyBit = ^uint32(0)

func equals(index, value uint32) argument { return argument{index, everyBit, value} }

func hasBits(index, bits uint32) argument { return argument{index, bits, bits} }

func always(v verdict) callRule { return callRule{verdict: v} }

func when(v verdict, conditions ...argument) callRule { return callRule{v, conditions} }

func (r callRules) add(call uint32, rules ...callRule) { r[call] = append(r[call], rules...) }

func (r callRules) addAll(calls []uint32, rules ...callRule) {
	for _, call := range calls {
		r.add(call, rules...)
	}
}

// Offsets in struct seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

type instructions = []unix.SockFilter

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// maxJump is the reach of a conditional jump.
const maxJump = 255

func jump(test uint16, value uint32, ifTrue, ifFalse int) unix.SockFilter {
	if max(ifTrue, ifFalse) > maxJump {
		panic("sandbox: the seccomp filter has outgrown a conditional jump")
	}
	return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: uint8(ifTrue), Jf: uint8(ifFalse)}
}

func (v verdict) instruction() unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: uint32(v)}
}

// span is a range of call numbers, from first up to the next span's, that share their code.
type span struct {
	first uint32
	code  instructions
}

// assemble builds a binary search over call numbers. The kernel runs the filter once for every
// number when it is installed, so its depth is paid at each launch.
func assemble(rules callRules) instructions {
	allowed := instructions{allow.instruction()}
	spans := []span{{0, allowed}}
	extend := func(first uint32, code instructions) {
		if spans[len(spans)-1].first == first {
			spans = spans[:len(spans)-1]
		}
		if len(spans) == 0 || !slices.Equal(spans[len(spans)-1].code, code) {
			spans = append(spans, span{first, code})
		}
	}
	for _, call := range slices.Sorted(maps.Keys(rules)) {
		extend(call, decide(rules[call]))
		extend(call+1, allowed)
	}
	extend(lastKnownCall+1, instructions{absent.instruction()})
	// Another architecture numbers its calls differently, so none of these rules would apply to it.
	return append(instructions{
		load(archOffset), jump(unix.BPF_JEQ, auditArch, 1, 0), verdict(unix.SECCOMP_RET_KILL_PROCESS).instruction(),
		load(numberOffset),
	}, search(spans)...)
}

func search(spans []span) instructions {
	if len(spans) == 1 {
		return spans[0].code
	}
	middle := len(spans) / 2
	below := search(spans[:middle])
	test := instructions{jump(unix.BPF_JGE, spans[middle].first, min(len(below), maxJump), 0)}
	if len(below) > maxJump {
		test = instructions{
			jump(unix.BPF_JGE, spans[middle].first, 0, 1),
			{Code: unix.BPF_JMP | unix.BPF_JA, K: uint32(len(below))},
		}
	}
	return slices.Concat(test, below, search(spans[middle:]))
}

func decide(rules []callRule) instructions {
	var code instructions
	for _, rule := range rules {
		block := instructions{rule.verdict.instruction()}
		for _, condition := range slices.Backward(rule.conditions) {
			test := instructions{load(argsOffset + 8*condition.index)}
			if condition.mask != everyBit {
				test = append(test, unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: condition.mask})
			}
			block = slices.Concat(test, instructions{jump(unix.BPF_JEQ, condition.value, 0, len(block))}, block)
		}
		code = append(code, block...)
		if len(rule.conditions) == 0 {
			return code
		}
	}
	return append(code, allow.instruction())
}
