// Package proc runs a process to its end: its streams, its time limit and its tree. A program never
// blocks on output that the server reads, and nothing that it started outlives Run.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// DefaultGrace is how long KILL waits after TERM.
const DefaultGrace = time.Second

// drainTime bounds the wait for output once the tree is gone. It matters only where a process
// outside the tree holds a pipe. It is waited twice, so that a suspended server loses nothing.
const drainTime = time.Second

// Job is one run. A nil Stdin is the null device, and a zero Timeout is none.
type Job struct {
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// StdinFile serves where there is no Stdin, and StdoutFile in place of Stdout. The caller closes them.
	StdinFile, StdoutFile *os.File
	Timeout, Grace        time.Duration
	// Dir and Witness are as in sandbox.Command.
	Dir     string
	Witness sandbox.Witness
}

// Outcome is how a run ended.
type Outcome struct {
	sandbox.Exit
	TimedOut bool
	Duration time.Duration
}

// ErrTimedOut is the cause to end a context with, for a run to count as timed out.
var ErrTimedOut = errors.New("timed out")

// Run returns when the process and all that it started are gone and their output is written.
// An error means that the program never ran.
func Run(ctx context.Context, confined *box.Box, job Job) (Outcome, error) {
	started := time.Now()
	if job.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, job.Timeout, ErrTimedOut)
		defer cancel()
	}
	var streams pipes
	defer streams.finish()
	command := sandbox.Command{
		Args: job.Args, Dir: job.Dir, Stdin: job.StdinFile, Stdout: job.StdoutFile, Witness: job.Witness,
	}
	if job.Stdin != nil {
		command.Stdin = streams.input(job.Stdin)
	}
	if command.Stdout == nil {
		command.Stdout = streams.output(job.Stdout)
	}
	command.Stderr = streams.output(job.Stderr)
	if err := errors.Join(streams.err, ctx.Err()); err != nil {
		return Outcome{}, err
	}
	process, err := confined.Start(command)
	if err != nil {
		return Outcome{}, err
	}
	streams.start()
	exit, err := process.Wait(ctx, job.Grace)
	timedOut := exit.Stopped && errors.Is(context.Cause(ctx), ErrTimedOut)
	return Outcome{Exit: exit, TimedOut: timedOut, Duration: time.Since(started)}, err
}

// pipes connects a child's streams to readers and writers.
type pipes struct {
	ours, theirs []*os.File
	copies       []func()
	draining     sync.WaitGroup
	err          error
}

func (p *pipes) open(weRead bool) (ours, theirs *os.File) {
	ours, theirs, err := newPipe(weRead)
	p.ours = append(p.ours, ours)
	p.theirs = append(p.theirs, theirs)
	p.err = errors.Join(p.err, err)
	return ours, theirs
}

func (p *pipes) output(to io.Writer) *os.File {
	r, w := p.open(true)
	p.copies = append(p.copies, func() { p.draining.Go(func() { drain(r, to) }) })
	return w
}

func (p *pipes) input(from io.Reader) *os.File {
	w, r := p.open(false)
	p.copies = append(p.copies, func() {
		go func() {
			_, _ = io.Copy(w, from) // a program need not read all its input
			w.Close()
		}()
	})
	return r
}

func (p *pipes) start() {
	closeAll(p.theirs)
	p.theirs = nil
	for _, begin := range p.copies {
		begin()
	}
}

func (p *pipes) finish() {
	closeAll(p.theirs)
	giveUp := time.AfterFunc(drainTime, func() { time.AfterFunc(drainTime, func() { closeAll(p.ours) }) })
	p.draining.Wait()
	giveUp.Stop()
	closeAll(p.ours)
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// flood is the amount of output after which a wider pipe pays.
const flood = 256 << 10

// drain reads to the end even if the writer fails, so that the program never blocks on its output.
func drain(from *os.File, to io.Writer) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for total := 0; ; {
		n, err := from.Read(buffer[:])
		total += n
		if total >= flood && total-n < flood {
			widen(from)
		}
		if n > 0 {
			_, _ = to.Write(buffer[:n])
		}
		if err != nil {
			return
		}
	}
}
