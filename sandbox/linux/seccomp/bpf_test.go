//go:build linux && (amd64 || arm64)

package seccomp

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

// interpret runs a program on the words of a struct seccomp_data.
func interpret(program []unix.SockFilter, data [16]uint32) verdict {
	var held uint32
	for at := 0; ; at++ {
		instruction := program[at]
		skip := func(holds bool) int {
			if holds {
				return int(instruction.Jt)
			}
			return int(instruction.Jf)
		}
		switch instruction.Code {
		case unix.BPF_LD | unix.BPF_W | unix.BPF_ABS:
			held = data[instruction.K/4]
		case unix.BPF_ALU | unix.BPF_AND:
			held &= instruction.K
		case unix.BPF_JMP | unix.BPF_JA:
			at += int(instruction.K)
		case unix.BPF_JMP | unix.BPF_JEQ:
			at += skip(held == instruction.K)
		case unix.BPF_JMP | unix.BPF_JGE:
			at += skip(held >= instruction.K)
		default:
			return verdict(instruction.K)
		}
	}
}

func firstMatch(rules []callRule, data [16]uint32) verdict {
	fails := func(condition argument) bool { return data[4+2*condition.index]&condition.mask != condition.value }
	for _, rule := range rules {
		if !slices.ContainsFunc(rule.conditions, fails) {
			return rule.verdict
		}
	}
	return allow
}

func randomFilter(random *rand.Rand) (filter Filter) {
	for _, field := range reflect.ValueOf(&filter).Elem().Fields() {
		if field.CanInt() {
			field.SetInt(random.Int64N(3))
		} else {
			field.SetBool(random.IntN(2) == 0)
		}
	}
	return filter
}

func TestAProgramDecidesAsItsRulesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		filter := randomFilter(random)
		rules := filter.rules()
		program := assemble(rules)
		if got := interpret(program, [16]uint32{unix.SYS_READ, auditArch + 1}); got != unix.SECCOMP_RET_KILL_PROCESS {
			t.Fatalf("%+v: another architecture gets %#x", filter, got)
		}
		for call := range uint32(lastKnownCall + 9) {
			// Each rule's conditions are met in turn, and then none on purpose.
			for _, met := range append(slices.Clone(rules[call]), callRule{}) {
				data := [16]uint32{call, auditArch}
				for i := 4; i < len(data); i++ {
					data[i] = random.Uint32()
				}
				for _, condition := range met.conditions {
					word := &data[4+2*condition.index]
					*word = *word&^condition.mask | condition.value
				}
				want := firstMatch(rules[call], data)
				if call > lastKnownCall {
					want = absent
				}
				if got := interpret(program, data); got != want {
					t.Fatalf("%+v: %v gets %#x, not %#x", filter, data, got, want)
				}
			}
		}
	}
}
