// Package call takes a Plan through its stages:
//
//	Plan ─► check ─► record ─► run ─► report ─► Result
//
// Each stage has a file of that name. Check comes before a call may become a task, so its refusals
// are answered at once; only the Checked that it returns can run. Checked.Run is the rest, in order.
// Nothing else writes the audit log, or starts a process for a client.
package call

import (
	"context"
	"slices"
	"time"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/internal/spool"
	"github.com/cli2mcp/cli2mcp/core/undo"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// Plan is one call, as a value. Making one starts nothing and holds nothing open.
type Plan struct {
	// Tool is the name under which the call is recorded.
	Tool  string
	Entry *Entry
	// Args follow the entry's fixed arguments.
	Args []string
	// Stdin is the text to send. Without it, the program reads the null device, or its Pipeline.
	Stdin *string
	// Dir, if set, replaces the entry's directory. It is absolute, and the policy must let the call read it.
	Dir string
	// Policy, if set, replaces the entry's, and may not allow more.
	Policy *sandbox.Policy
	// Probe, if set, fetches help in place of a run. It may try other spellings than Args, so
	// its Planner applies the call policy.
	Probe Probe
}

// Probe asks a program for its help, in a sandbox that writes nothing.
type Probe func(ctx context.Context) (help string, err error)

// Argv is the whole command line.
func (p Plan) Argv() []string {
	return slices.Concat([]string{p.Entry.Box.Path}, p.Entry.FixedArgs, p.Args)
}

// Entry is what stays the same from one call of a tool to the next. It does not change once a Plan has it.
type Entry struct {
	Recorder
	Box       *box.Box
	FixedArgs []string
	// CallPolicy, if set, says what may be asked for.
	CallPolicy *callpolicy.Checker
	Timeout    time.Duration
	// These are the numbers of bytes kept of each stream.
	MaxStdout, MaxStderr int
	Stderr               StderrMode
	// OKExit lists the exit codes, besides 0, that are not failures.
	OKExit []int
	// FromFile has hints spell rules as a config file does.
	FromFile bool
	// Spool, if set, keeps what a result leaves out, for the tool named OutputTool.
	Spool      *spool.Spool
	OutputTool string
	// Undo, if set, keeps what calls change, for the tool named UndoTool.
	Undo     *undo.Entry
	UndoTool string
	// Shape, if set, rewrites every result and refusal for clients that expect another form.
	Shape func(Result) Result
}

func (e *Entry) shaped(result Result) Result {
	if e.Shape == nil {
		return result
	}
	return e.Shape(result)
}

// StderrMode says what becomes of a program's standard error.
type StderrMode string

// The modes.
const (
	IncludeStderr StderrMode = "include"
	DropStderr    StderrMode = "drop"
	FailOnStderr  StderrMode = "error"
)
