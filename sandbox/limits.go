package sandbox

import (
	"cmp"
	"time"
)

// Limits caps what one call may use. In a sandbox, zero is the default; under `off` it is no limit.
type Limits struct {
	// Memory is the total that its processes hold, and separately the size of its private folders.
	Memory uint64
	// CPU is the total processor time. By default only the timeout bounds it.
	CPU       time.Duration
	FileSize  uint64
	Processes int

	// lenient is set where the user did not choose Memory. The kernel is then not told of it:
	// sanitizers and some runtimes reserve far more than they touch.
	lenient bool
}

// Limit names one of the Limits, as its option does.
type Limit string

// The limits.
const (
	MemoryLimit    Limit = "max-memory"
	CPULimit       Limit = "max-cpu"
	FileSizeLimit  Limit = "max-file-size"
	ProcessesLimit Limit = "max-processes"
)

// WithDefaults fills in the limits that are zero, for a machine with so many bytes of memory.
func (l Limits) WithDefaults(memory uint64) Limits {
	l.lenient = l.Memory == 0
	l.Memory = cmp.Or(l.Memory, memory/4*3)
	l.FileSize = cmp.Or(l.FileSize, 64<<30)
	l.Processes = cmp.Or(l.Processes, 1024)
	return l
}

// RefusesAllocations reports whether a program sees its allocations fail at the memory limit.
// Otherwise it is only ever killed for passing it.
func (l Limits) RefusesAllocations() bool { return l.Memory > 0 && !l.lenient }
