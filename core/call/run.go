package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/undo"
)

// Watch is what the one who waits for a call adds to it. The zero Watch adds nothing.
type Watch struct {
	// Stdout and Stderr get copies of the streams. Progress gets both, from two goroutines.
	Stdout, Stderr, Progress io.Writer
	// Timeout replaces the entry's, and Grace the usual time from TERM to KILL.
	Timeout, Grace time.Duration

	// input and output are the ends of a Pipeline's pipes.
	input, output *os.File
}

// Run records the call, runs it and reports on it. It returns when all its processes are gone.
// It never fails: whatever goes wrong is a Result for the caller to read.
func (c Checked) Run(ctx context.Context, watch Watch) Result {
	entry := c.plan.Entry
	record, err := c.begin()
	if err != nil {
		return entry.shaped(Refusal(err))
	}
	defer record.end()
	if c.plan.Probe != nil {
		return c.probe(ctx, record)
	}
	ended, err := c.run(ctx, record.line.Argv, watch)
	if err != nil {
		record.line.Outcome = audit.Refused
		record.line.Reason = err.Error()
		return entry.shaped(Refusal(explainStartFailure(err)))
	}
	return entry.shaped(c.report(ended, record))
}

// Pipeline runs calls at once, with the stdout of each as the stdin of the next. What they pass on goes
// from one process to the other, and is in no result. Only the last one's stdout is watched.
func Pipeline(ctx context.Context, calls []Checked, watch Watch) ([]Result, error) {
	if slices.ContainsFunc(calls[min(len(calls), 1):], func(c Checked) bool { return c.plan.Stdin != nil }) {
		return nil, errors.New("only the first call of a pipeline can be given stdin")
	}
	watches := slices.Repeat([]Watch{watch}, len(calls))
	for i := 1; i < len(calls); i++ {
		reader, writer, err := os.Pipe()
		if err != nil {
			for _, made := range watches {
				made.closePipes()
			}
			return nil, err
		}
		watches[i-1].output = writer
		watches[i].input = reader
	}
	results := make([]Result, len(calls))
	var running sync.WaitGroup
	for i, checked := range calls {
		running.Go(func() {
			defer watches[i].closePipes() // so that the neighbours of a call that never started still end
			results[i] = checked.Run(ctx, watches[i])
		})
	}
	running.Wait()
	return results, nil
}

func (w Watch) closePipes() {
	w.input.Close()
	w.output.Close()
}

// finished is a run that has ended, and its output.
type finished struct {
	job     proc.Job
	outcome proc.Outcome
	output  keeper
	changed changes.List
	kept    undo.Kept
}

// run is the one place that starts a call's process. An error means that the program never ran.
func (c Checked) run(ctx context.Context, argv []string, watch Watch) (finished, error) {
	entry := c.plan.Entry
	output := newKeeper(entry)
	job := proc.Job{
		Args:       argv[1:],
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
	if c.plan.Stdin != nil {
		job.Stdin = strings.NewReader(*c.plan.Stdin)
	}
	writes := c.newWitness(argv)
	job.Witness = writes
	outcome, err := proc.Run(ctx, c.box, job)
	changed, kept := writes.end(c.box.Policy)
	return finished{job: job, outcome: outcome, output: output, changed: changed, kept: kept}, err
}

func (c Checked) probe(ctx context.Context, record *record) Result {
	started := time.Now()
	help, err := c.plan.Probe(ctx)
	record.line.Duration = time.Since(started)
	record.line.StdoutBytes = int64(len(help))
	if err != nil {
		record.line.Outcome = audit.Failed
		return Result{Text: err.Error(), IsError: true}
	}
	record.line.Outcome = audit.OK
	return Result{Text: help}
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
