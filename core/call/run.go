package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/core/cmdline/inside"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/undo"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Watch is what the one who waits for a call adds to it. The zero Watch adds nothing.
type Watch struct {
	// Stdout and Stderr get copies of the streams. Progress gets both, from two goroutines.
	Stdout, Stderr, Progress io.Writer
	// Timeout replaces the entry's, and Grace the usual time from TERM to KILL.
	Timeout, Grace time.Duration

	// These are for a stage: the ends of its pipes, and its line's witness.
	input, output *os.File
	witness       sandbox.Witness
}

// Run records the call, runs it and reports on it. It returns when all its processes are gone.
// It never fails: whatever goes wrong is a Result for the caller to read.
func (c Checked) Run(ctx context.Context, watch Watch) Result {
	if c.firstToAsk() != nil {
		return Refuse(c.plan, c.refusedAs(Unanswered))
	}
	if c.line != nil {
		return c.runLine(ctx, watch)
	}
	entry := c.plan.Entry
	record, err := c.begin("")
	if err != nil {
		return entry.shaped(Refusal(err))
	}
	defer record.end()
	if c.plan.Probe != nil {
		return c.probe(ctx, record)
	}
	ended, err := c.run(ctx, watch)
	if err != nil {
		record.neverRan(err)
		return entry.shaped(entry.refusal(explainStartFailure(err)))
	}
	stdout, stderr := ended.output.said()
	return entry.shaped(c.deliver(c.judge(ended, stdout.Text, stderr.Text, record), ended.output))
}

// finished is a run that has ended, and its output.
type finished struct {
	timeout time.Duration
	outcome proc.Outcome
	// okExit lists the exit codes, besides 0, that are not failures.
	okExit  []int
	output  keeper
	changed changes.List
	kept    undo.Kept
}

func (f finished) failed() bool {
	return f.outcome.Code != 0 && !slices.Contains(f.okExit, f.outcome.Code)
}

// run is the one place that starts a call's program. An error means that it never ran.
func (c Checked) run(ctx context.Context, watch Watch) (finished, error) {
	entry := c.plan.Entry
	argv := c.plan.Argv()
	output := newKeeper(c.plan)
	job := proc.Job{
		Args:       argv[1:],
		Dir:        c.plan.Dir,
		Stdin:      c.plan.input(),
		Stdout:     toAll(output.stdout, watch.Stdout, watch.Progress),
		Stderr:     toAll(output.stderr, watch.Stderr, watch.Progress),
		StdinFile:  watch.input,
		StdoutFile: watch.output,
		Timeout:    cmp.Or(watch.Timeout, entry.Timeout),
		Grace:      cmp.Or(watch.Grace, proc.DefaultGrace),
	}
	if entry.Stderr == DropStderr {
		job.Stderr = output.stderr // it is still read for denials
	}
	flush := entry.maskStreams(&job)
	if c.complaints != "" {
		_, _ = io.WriteString(job.Stderr, c.complaints)
	}
	starter := c.box
	if redirections := c.plan.Stage.Redirections; len(redirections) > 0 {
		self, err := c.box.Self()
		if err != nil {
			return finished{}, err
		}
		starter = self
		job.Args = inside.RedirectArgs(redirections, c.box.Path, slices.Concat([]string{c.box.Argv0}, job.Args))
	}
	writes := c.newWitness(entry.Mask.Strings(argv))
	job.Witness = writes
	if watch.witness != nil {
		job.Witness = bothWitnesses{watch.witness, writes}
	}
	outcome, err := proc.Run(ctx, starter, job)
	flush()
	outcome.Denials = maskDenials(entry.Mask, outcome.Denials)
	ended := finished{timeout: job.Timeout, outcome: outcome, okExit: entry.OKExit, output: output}
	ended.changed, ended.kept = writes.end(c.box.Policy)
	return ended, err
}

type bothWitnesses struct{ outer, inner sandbox.Witness }

func (b bothWitnesses) Observe(change sandbox.Change, act func() error) error {
	return b.outer.Observe(change, func() error { return b.inner.Observe(change, act) })
}

func (c Checked) probe(ctx context.Context, record *record) Result {
	started := time.Now()
	help, err := c.plan.Probe(ctx)
	record.line.Duration = time.Since(started)
	record.line.StdoutBytes = int64(len(help))
	if err != nil {
		record.line.Outcome = audit.Failed
		return Result{Text: record.Mask.String(err.Error()), IsError: true}
	}
	record.line.Outcome = audit.OK
	return Result{Text: record.Mask.String(help)}
}

func toAll(writers ...io.Writer) io.Writer {
	return io.MultiWriter(slices.DeleteFunc(writers, func(w io.Writer) bool { return w == nil })...)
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
