//go:build linux && (amd64 || arm64)

package seccomp

import (
	"maps"
	"slices"

	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

// span is a range of call numbers, from first up to the next span's, that share their rules.
type span struct {
	first uint32
	rules []callRule
}

// assemble builds a binary search over call numbers. At each launch the kernel compiles the filter, and
// runs it once for every number, so both its length and its depth are paid for.
func assemble(rules callRules) []unix.SockFilter {
	spans := []span{{}}
	extend := func(first uint32, rules []callRule) {
		if spans[len(spans)-1].first == first {
			spans = spans[:len(spans)-1]
		}
		if len(spans) == 0 || !slices.EqualFunc(spans[len(spans)-1].rules, rules, callRule.equals) {
			spans = append(spans, span{first, rules})
		}
	}
	for _, call := range slices.Sorted(maps.Keys(rules)) {
		extend(call, rules[call])
		extend(call+1, nil)
	}
	extend(lastKnownCall+1, []callRule{always(absent)})

	a := assembler{returns: map[verdict]label{}}
	a.goOnAt(a.search(spans))
	known := a.load(numberOffset)
	// Another architecture numbers its calls differently, so none of these rules would apply to it.
	a.jump(unix.BPF_JEQ, auditArch, known, a.give(unix.SECCOMP_RET_KILL_PROCESS))
	a.load(archOffset)
	slices.Reverse(a.reversed)
	return a.reversed
}

func (r callRule) equals(other callRule) bool {
	return r.verdict == other.verdict && slices.Equal(r.conditions, other.conditions)
}

func (v verdict) instruction() unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: uint32(v)}
}

// assembler writes a program from its end, so that the target of each jump is already there.
type assembler struct {
	reversed []unix.SockFilter
	// returns holds the nearest instruction that gives each verdict.
	returns map[verdict]label
}

// label is an instruction's index in reversed.
type label int

// reach is how far a conditional jump goes, with room to spare for the jumps that extend it.
const reach = 250

func (a *assembler) add(instruction unix.SockFilter) label {
	a.reversed = append(a.reversed, instruction)
	return label(len(a.reversed) - 1)
}

// distance counts the instructions that the next one would skip to get to a label.
func (a *assembler) distance(to label) int { return len(a.reversed) - 1 - int(to) }

func (a *assembler) load(offset uint32) label {
	return a.add(unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset})
}

func (a *assembler) give(v verdict) label {
	if at, exists := a.returns[v]; !exists || a.distance(at) > reach {
		a.returns[v] = a.add(v.instruction())
	}
	return a.returns[v]
}

// goOnAt returns a label that leads to another, and that the next instruction falls through to.
func (a *assembler) goOnAt(to label) label {
	if a.distance(to) == 0 {
		return to
	}
	return a.add(unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JA, K: uint32(a.distance(to))})
}

func (a *assembler) jump(test uint16, value uint32, ifTrue, ifFalse label) label {
	if a.distance(ifTrue) > reach {
		ifTrue = a.goOnAt(ifTrue)
	}
	if a.distance(ifFalse) > reach {
		ifFalse = a.goOnAt(ifFalse)
	}
	return a.add(unix.SockFilter{
		Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: uint8(a.distance(ifTrue)), Jf: uint8(a.distance(ifFalse)),
	})
}

func (a *assembler) search(spans []span) label {
	if len(spans) == 1 {
		return a.decide(spans[0].rules)
	}
	middle := len(spans) / 2
	above := a.search(spans[middle:])
	below := a.search(spans[:middle])
	return a.jump(unix.BPF_JGE, spans[middle].first, above, below)
}

func (a *assembler) decide(rules []callRule) label {
	if len(rules) == 0 {
		return a.give(allow)
	}
	rule := rules[0]
	if len(rule.conditions) == 0 {
		return a.give(rule.verdict)
	}
	otherwise := a.decide(rules[1:])
	next := a.give(rule.verdict)
	for _, condition := range slices.Backward(rule.conditions) {
		a.jump(unix.BPF_JEQ, condition.value, next, otherwise)
		if condition.mask != everyBit {
			a.add(unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: condition.mask})
		}
		next = a.load(argsOffset + 8*condition.index)
	}
	return next
}
