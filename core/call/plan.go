// Package call takes a Plan through its stages:
//
//	Plan ─► check ─► ask ─► record ─► run ─► report ─► Result
//
// Each stage has a file of that name. Check and Ask come before a call may become a task, so their refusals
// are answered at once; only the Checked that they return can run. Checked.Run is the rest, in order.
// Nothing else writes the audit log, or starts a process for a client.
package call

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/cmdline"
	"github.com/cli2mcp/cli2mcp/core/cmdline/inside"
	"github.com/cli2mcp/cli2mcp/core/internal/spool"
	"github.com/cli2mcp/cli2mcp/core/undo"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// Plan is one call, as a value. Making one starts nothing and holds nothing open.
type Plan struct {
	// Tool is the name under which the call is recorded.
	Tool  string
	Entry *Entry
	// Caller is set by the tool, not by its Planner.
	Caller Caller
	// Args follow the entry's fixed arguments.
	Args []string
	// Stdin is the text to send. Without it, the program reads the null device, or the stage before it.
	Stdin *string
	// Dir, if set, replaces the entry's directory. It is resolved, and the call must be able to read it.
	Dir string
	// ReadOnly has it run without the writable grants, whatever its Args are.
	ReadOnly bool
	// Probe, if set, fetches help in place of a run. It may try other spellings than Args, so
	// its Planner applies the call policy.
	Probe Probe

	// Line, if set, runs in place of Args. The Plan's own Entry then needs no Box, and shapes the result.
	Line cmdline.Line[Plan]
	// StdinFrom, if set, is the id of the caller's kept output that is a Line's input. Check finds it.
	StdinFrom string
	keptInput *io.SectionReader
	// Stage is set in the Plans of a Line.
	Stage Stage
}

// Stage is what a Plan has more as a part of a command line.
type Stage struct {
	Number int
	// Program is the name that the line gave.
	Program string
	// Patterns has an item for each of Args, which is empty unless that one is to be matched against files.
	Patterns     []string
	Redirections []inside.Redirection
}

// IsPlain reports whether the stage has neither a pattern nor a redirection.
func (s Stage) IsPlain() bool { return len(s.Redirections) == 0 && !s.hasPatterns() }

func (s Stage) hasPatterns() bool { return strings.Join(s.Patterns, "") != "" }

func (p Plan) input() io.Reader {
	switch {
	case p.keptInput != nil:
		return io.NewSectionReader(p.keptInput, 0, p.keptInput.Size())
	case p.Stdin != nil:
		return strings.NewReader(*p.Stdin)
	}
	return nil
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
	Box *box.Box
	// Reading returns Box without its writable grants. It is nil where there are none to take away.
	Reading   func() (*box.Box, error)
	FixedArgs []string
	// CallPolicy, if set, says what may be asked for.
	CallPolicy *callpolicy.Checker
	Timeout    time.Duration
	// TaskTimeout, if set, replaces Timeout for a stage of a line that may be a task.
	TaskTimeout time.Duration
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
	// TextOnly gives results one form, which spares a client that shows both the second copy.
	TextOnly bool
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
