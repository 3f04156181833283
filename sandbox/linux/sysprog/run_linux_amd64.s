#include "go_asm.h"
#include "textflag.h"

#define ARG(n, reg) MOVQ (Step_args+8*n)(BX), reg; MOVQ (reg), reg

// func run(first *Step)
// BX is the current step. The kernel preserves it, in a cloned child too.
TEXT ·run(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ first+0(FP), BX

step:
	TESTQ BX, BX
	JZ    done
	ARG(0, DI)
	ARG(1, SI)
	ARG(2, DX)
	ARG(3, R10)
	ARG(4, R8)
	ARG(5, R9)
	MOVQ  Step_trap(BX), AX
	SYSCALL
	MOVQ  Step_match(BX), CX
	CMPQ  AX, (CX)
	JEQ   matched
	MOVQ  Step_result(BX), CX
	MOVQ  AX, (CX)
	TESTQ AX, AX
	JMI   failed
	MOVQ  Step_next(BX), BX
	JMP   step

matched:
	MOVQ Step_onMatch(BX), BX
	JMP  step

failed:
	MOVQ Step_onError(BX), BX
	JMP  step

done:
	RET
