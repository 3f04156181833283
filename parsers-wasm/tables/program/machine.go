package program

// machine is what differs between processors.
type machine struct {
	// arguments are the registers that hold a call's first four arguments.
	arguments [4]register
	stack     register
	// decode appends the effects of the first instruction in code, and returns its length, at least 1.
	decode func(effects []effect, code []byte, address uint64) ([]effect, int)
	// links finds calls without decoding, so it may also report bytes that only look like one.
	links func(code segment, found func(link))
	// references finds the code that takes the address of target.
	references func(code segment, target uint64) []uint64
}

type register uint8

// zero is a register that always holds 0, so that a constant is a sum like any other.
const zero register = 32

// effect is as much of an instruction as matters for following a pointer.
type effect struct {
	address uint64
	n       uint64
	// spoils has a bit for each register that is left with an unknown value.
	spoils    uint32
	operation operation
	reg, base register
}

func (e effect) fallsThrough() bool {
	return e.operation != opJump && e.operation != opSwitch && e.operation != opReturn
}

// transfersTo reports whether the effect is a call or a tail call of target.
func (e effect) transfersTo(target uint64) bool {
	return e.n == target && (e.operation == opCall || e.operation == opJump)
}

type operation uint8

const (
	opNone   operation = iota
	opAdd              // reg = base + n
	opIndex            // reg = base + something unknown
	opMaybe            // reg = base, under some condition
	opLoad             // reg = *(base + n)
	opStore            // *(base + n) = reg
	opCall             // to n, or through the slot at n; 0 if unknown
	opJump             // to n
	opBranch           // to n, under some condition
	opSwitch           // a jump through a register
	opReturn
	opPadding
)

// link is a transfer of control from one address to a function, or to a function's GOT slot.
type link struct {
	from, to uint64
	kind     linkKind
}

type linkKind uint8

const (
	linkCall linkKind = iota
	linkJump
	// linkStub is a PLT entry: to call from is to call through the slot. A tail call looks the same.
	linkStub
)
