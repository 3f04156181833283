package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/spool"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// StderrMode says what becomes of a program's standard error.
type StderrMode string

// The modes.
const (
	IncludeStderr StderrMode = "include"
	DropStderr    StderrMode = "drop"
	FailOnStderr  StderrMode = "error"
)

// Runner runs one program for any number of tools.
type Runner struct {
	Sandbox   *box.Box
	FixedArgs []string
	Timeout   time.Duration
	// These are the numbers of bytes kept of each stream.
	MaxStdout, MaxStderr int
	Stderr               StderrMode
	// OKExit lists the exit codes, besides 0, that are not failures.
	OKExit []int
	Audit  *audit.Log
	// Spool, if set, keeps what a result leaves out, for the tool named OutputTool.
	Spool      *spool.Spool
	OutputTool string
	// Policy is the sandbox and the call policy, as the audit log states them.
	Policy string
	// ReportsRefusals gives a call for which nothing ran a Report too, with exit code -1.
	ReportsRefusals bool
	// Present, if set, writes the text of a result that has a Report.
	Present func(*Report) string
}

// Binder turns a call's arguments into what the program is given. If the call policy refuses
// that, it returns the invocation along with the error.
type Binder func(arguments json.RawMessage) (argv.Invocation, error)

// Tool returns a tool whose calls go through binder. The caller describes it.
func (r *Runner) Tool(name string, binder Binder) Tool {
	prepare := func(arguments json.RawMessage) (Job, Result) {
		call, err := binder(arguments)
		if err != nil {
			return nil, r.Refuse(name, call, err)
		}
		return func(ctx context.Context, watch Watch) Result { return r.Run(ctx, name, call, watch) }, Result{}
	}
	return Tool{
		Name:         name,
		Prepare:      prepare,
		OutputSchema: reportSchema,
		ReadOnly:     r.Sandbox.Policy.ReadOnly(),
		OpenWorld:    r.Sandbox.Policy.OpenWorld(),
		Argv: func(arguments json.RawMessage) ([]string, error) {
			call, err := binder(arguments)
			return r.argv(call), err
		},
		Call: func(ctx context.Context, arguments json.RawMessage) Result {
			job, refusal := prepare(arguments)
			if job == nil {
				return refusal
			}
			return job(ctx, Watch{})
		},
	}
}

func (r *Runner) argv(call argv.Invocation) []string {
	return slices.Concat([]string{r.Sandbox.Path}, r.FixedArgs, call.Args)
}

// Refuse records and answers a call whose arguments are not valid or not allowed.
func (r *Runner) Refuse(name string, call argv.Invocation, cause error) Result {
	entry := audit.Entry{Tool: name, Policy: r.Policy, Outcome: audit.Refused, Reason: "invalid arguments"} // the error may quote stdin
	result := r.refusal(cause)
	if result.Denied = errors.Is(cause, callpolicy.ErrRefused); result.Denied {
		entry.Argv, entry.Reason = r.argv(call), cause.Error()
	}
	r.Audit.Record(entry)
	return result
}

func (r *Runner) refusal(cause error) Result {
	result := Refusal(cause)
	if r.ReportsRefusals {
		report := &Report{Stderr: result.Text, ExitCode: -1}
		if result.Structured = report; r.Present != nil {
			result.Text = r.Present(report)
		}
	}
	return result
}

// Run runs the program once, and records it.
func (r *Runner) Run(ctx context.Context, name string, call argv.Invocation, watch Watch) Result {
	entry := audit.Entry{Tool: name, Argv: r.argv(call), Policy: r.Policy}
	stdout, stderr := proc.NewCapture(r.MaxStdout), proc.NewCapture(r.MaxStderr)
	kept := r.keeper(stdout, stderr)
	observer, _ := ctx.Value(observerKey{}).(io.Writer)
	errorSink := toAll(stderr, watch.Stderr, observer)
	if r.Stderr == DropStderr {
		errorSink = stderr
	}
	job := proc.Job{
		Args: entry.Argv[1:], Stdout: toAll(stdout, watch.Stdout, observer), Stderr: errorSink,
		Timeout: cmp.Or(watch.Timeout, r.Timeout), Grace: cmp.Or(watch.Grace, proc.DefaultGrace),
	}
	if call.Stdin != nil {
		job.Stdin, entry.StdinBytes = strings.NewReader(*call.Stdin), int64(len(*call.Stdin))
	}
	record, err := r.Audit.Begin(entry)
	if err != nil {
		return r.refusal(err)
	}
	outcome, err := proc.Run(ctx, r.Sandbox, job)
	if err != nil {
		entry.Outcome = audit.Refused
		entry.Reason = err.Error()
		record.End(entry)
		return r.refusal(explainStartFailure(err))
	}
	result := r.report(job, &outcome, kept)
	entry.Outcome = auditOutcome(outcome, result)
	entry.Reason = string(outcome.Limit)
	entry.ExitCode = outcome.Code
	entry.Duration = outcome.Duration
	entry.StdoutBytes = stdout.Total()
	entry.StderrBytes = stderr.Total()
	record.End(entry)
	return result
}

func toAll(writers ...io.Writer) io.Writer {
	return io.MultiWriter(slices.DeleteFunc(writers, func(w io.Writer) bool { return w == nil })...)
}

func auditOutcome(outcome proc.Outcome, result Result) audit.Outcome {
	switch {
	case outcome.TimedOut:
		return audit.TimedOut
	case outcome.Stopped:
		return audit.Cancelled
	case result.IsError:
		return audit.Failed
	}
	return audit.OK
}

func explainStartFailure(err error) error {
	switch {
	case errors.Is(err, syscall.E2BIG):
		return fmt.Errorf("%w; an argument can hold 128 KB, so send long text in stdin", err)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%w; a script needs a first line such as #!/bin/sh", err)
	}
	return err
}
