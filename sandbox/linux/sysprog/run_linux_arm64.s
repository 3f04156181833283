#include "go_asm.h"
#include "textflag.h"

#define ARG(n, reg) MOVD (Step_args+8*n)(R9), reg; MOVD (reg), reg

// func run(first *Step)
// R9 is the current step. The kernel preserves it, in a cloned child too.
TEXT ·run(SB), NOSPLIT|NOFRAME, $0-8
	MOVD first+0(FP), R9

step:
	CBZ  R9, done
	ARG(0, R0)
	ARG(1, R1)
	ARG(2, R2)
	ARG(3, R3)
	ARG(4, R4)
	ARG(5, R5)
	MOVD Step_trap(R9), R8
	SVC
	MOVD Step_match(R9), R10
	MOVD (R10), R10
	CMP  R10, R0
	BEQ  matched
	MOVD Step_result(R9), R10
	MOVD R0, (R10)
	TBNZ $63, R0, failed
	MOVD Step_next(R9), R9
	B    step

matched:
	MOVD Step_onMatch(R9), R9
	B    step

failed:
	MOVD Step_onError(R9), R9
	B    step

done:
	RET
