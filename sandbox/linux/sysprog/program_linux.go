//go:build amd64 || arm64

// Package sysprog runs a prepared graph of system calls without running any Go code.
//
// That lets a child made with clone(CLONE_VM) confine itself before execve: it shares the
// server's memory, so it must touch no stack, heap or runtime state. The interpreter in
// run_linux_*.s keeps its place in one register and writes only to result cells.
package sysprog

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"
)

// Step is one system call and where to go after it. A nil destination returns from Run, which
// only the calling thread may do: every path of a child must end in execve or exit.
type Step struct {
	trap    uintptr
	args    [6]*uintptr // indirect, so that an argument can be an earlier step's result
	result  *uintptr
	match   *uintptr
	onMatch *Step
	onError *Step
	next    *Step

	constants [6]uintptr
	cell      uintptr
	matchCell uintptr
	what      string
	mayFail   bool
}

// Program owns steps and the memory that they point to. It must stay reachable until every
// child that it made has called execve or exited.
type Program struct {
	steps  [][]Step // in slabs, since a launch has over a hundred
	pinned []unsafe.Pointer
}

// Block is a run of consecutive steps.
type Block struct {
	program     *Program
	first, last *Step
	onError     *Step
}

// pending marks a step that has not run: it is no descriptor, process id or error number.
const pending = 1 << 62

// Block starts a run of steps. One that fails goes to onError, or returns if that is nil.
func (p *Program) Block(onError *Block) *Block {
	block := &Block{program: p}
	if onError != nil {
		block.onError = onError.first
	}
	return block
}

// Call appends a system call; what names it in errors. An argument is an integer, a string, a
// pointer, or a *Step, which stands for that step's result.
func (b *Block) Call(what string, trap uintptr, args ...any) *Step {
	step := b.program.newStep()
	*step = Step{trap: trap, what: what, onError: b.onError, cell: pending, matchCell: pending}
	step.result = &step.cell
	step.match = &step.matchCell
	for i := range step.args {
		step.args[i] = &step.constants[i]
	}
	for i, arg := range args {
		if earlier, ok := arg.(*Step); ok {
			step.args[i] = earlier.result
		} else {
			step.constants[i] = b.program.word(arg)
		}
	}
	if b.first == nil {
		b.first = step
	} else {
		b.last.Then(step)
	}
	b.last = step
	return step
}

func (p *Program) newStep() *Step {
	const slabSize = 32
	if len(p.steps) == 0 || len(p.steps[len(p.steps)-1]) == slabSize {
		p.steps = append(p.steps, make([]Step, 0, slabSize))
	}
	slab := &p.steps[len(p.steps)-1]
	*slab = (*slab)[:len(*slab)+1]
	return &(*slab)[len(*slab)-1]
}

func (p *Program) word(arg any) uintptr {
	switch value := arg.(type) {
	case int:
		return uintptr(value)
	case uintptr:
		return value
	case string:
		return p.word(unsafe.Pointer(unsafe.StringData(value + "\x00")))
	case unsafe.Pointer:
		p.pinned = append(p.pinned, value)
		return uintptr(value)
	}
	panic(fmt.Sprintf("sysprog: an argument of type %T", arg))
}

// First is the block's entry.
func (b *Block) First() *Step { return b.first }

// Then sets the step that follows s.
func (s *Step) Then(next *Step) {
	s.next = next
	if s.mayFail && s.onError == nil {
		s.onError = next
	}
}

// OnError sends a failure of s to next, or on to the following step if next is nil. Err does
// not report it.
func (s *Step) OnError(next *Step) *Step {
	s.mayFail = true
	s.onError = next
	return s
}

// OnZero branches when s returns 0, as clone does in the child. A result that branches is not
// stored, so the child cannot overwrite the process id that its parent stores.
func (s *Step) OnZero(next *Step) *Step {
	s.matchCell = 0
	s.onMatch = next
	return s
}

// OnResultOf branches when s returns what earlier returned.
func (s *Step) OnResultOf(earlier, next *Step) *Step {
	s.match = earlier.result
	s.onMatch = next
	return s
}

// Into stores the result of s in cell, such as a field of a later step's argument.
func (s *Step) Into(cell *uintptr) *Step {
	s.result = cell
	return s
}

// Ran reports whether s has stored a result.
func (s *Step) Ran() bool { return *s.result != pending }

// Result is what s returned.
func (s *Step) Result() int { return int(*s.result) }

// Run executes the block on the calling thread.
func (b *Block) Run() { run(b.first) }

// Err reports the first step that failed and was not allowed to.
func (p *Program) Err() error {
	for _, slab := range p.steps {
		for i := range slab {
			if step := &slab[i]; step.Result() < 0 && !step.mayFail {
				return os.NewSyscallError(step.what, syscall.Errno(-step.Result()))
			}
		}
	}
	return nil
}

func run(first *Step)
