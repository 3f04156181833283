//go:build linux && (amd64 || arm64)

package seccomp

import "golang.org/x/sys/unix"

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
