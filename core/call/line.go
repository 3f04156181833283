package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/core/cmdline"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// lineRun is one run of a Line. Each stage is recorded and confined as a call of its own; the
// output, the time limit and the list of changes are the whole line's.
type lineRun struct {
	Checked
	id    string
	watch Watch
	limit time.Duration

	output         keeper
	stdout, stderr io.Writer
	// stdin is shared by the first stage of each pipeline, as in a shell. It is nil for the null device.
	stdin *os.File

	// mutex guards changes and the writers, since the stages of a pipeline run at once.
	mutex   sync.Mutex
	changes changes.Tracker

	// ended holds the stages that have run, and status is the last pipeline's.
	ended  []stageEnd
	status int
}

func (c Checked) runLine(ctx context.Context, watch Watch) Result {
	started := time.Now()
	l := &lineRun{Checked: c, id: uuid.NewString(), watch: watch, limit: cmp.Or(watch.Timeout, c.longestTimeout())}
	l.output = newKeeper(c.plan)
	l.stdout = inTurn{&l.mutex, toAll(l.output.stdout, watch.Stdout, watch.Progress)}
	l.stderr = inTurn{&l.mutex, toAll(l.output.stderr, watch.Stderr, watch.Progress)}
	ctx, cancel := context.WithTimeoutCause(ctx, l.limit, proc.ErrTimedOut)
	defer cancel()
	err := l.runAll(ctx)
	if refused, isRefusal := errors.AsType[refusedStage](err); isRefusal && len(l.ended) == 0 {
		return Refuse(c.plan, refused)
	} else if isRefusal {
		recordRefusal(c.plan, refused)
	}
	verdict := l.judge(err)
	verdict.DurationMs = time.Since(started).Milliseconds()
	return c.plan.Entry.shaped(c.deliver(verdict, l.output))
}

func (c Checked) longestTimeout() (longest time.Duration) {
	for stage := range c.line.Stages() {
		longest = max(longest, stage.plan.Entry.Timeout)
	}
	return longest
}

// runAll returns what kept the line from its end, unless that is in a stage's own report.
func (l *lineRun) runAll(ctx context.Context) (err error) {
	if err := l.checkMatches(ctx); err != nil {
		return err
	}
	stopFeeding, err := l.feed()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, stopFeeding()) }()
	for _, pipeline := range l.line {
		if !pipeline.When.Holds(l.status) {
			continue
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := l.runPipeline(ctx, pipeline); err != nil {
			return err
		}
		if slices.ContainsFunc(l.ended, stageEnd.endsLine) {
			break
		}
	}
	return nil
}

// feed starts to send the line's input. stop fails if that could not be read, so that a stage got only a part.
func (l *lineRun) feed() (stop func() error, err error) {
	input := l.plan.input()
	if input == nil {
		return func() error { return nil }, nil
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	l.stdin = reader
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(unreadIsFine{writer}, input)
		writer.Close()
		copied <- err
	}()
	return func() error {
		reader.Close()
		writer.Close()
		if err := <-copied; err != nil && !errors.Is(err, errUnread) {
			return errors.New("the kept output was dropped while it was being read; make it again")
		}
		return nil
	}, nil
}

var errUnread = errors.New("the program did not read all its input")

// unreadIsFine tells a failure to write from a failure to read.
type unreadIsFine struct{ to io.Writer }

func (u unreadIsFine) Write(data []byte) (int, error) {
	written, err := u.to.Write(data)
	if err != nil {
		return written, errUnread
	}
	return written, nil
}

func (l *lineRun) runPipeline(ctx context.Context, pipeline cmdline.Pipeline[Checked]) error {
	stages := make([]stageRun, len(pipeline.Stages))
	for i, stage := range pipeline.Stages {
		expanded, err := stage.expand(ctx)
		if err != nil {
			return err
		}
		stages[i] = stageRun{Checked: expanded, watch: l.watchOf(stage)}
	}
	if err := connect(stages); err != nil {
		return err
	}
	stages[0].watch.input = l.stdin
	var running sync.WaitGroup
	for i := range stages {
		running.Go(func() { stages[i].start(ctx, l.id) })
	}
	running.Wait()
	var firstFailure error
	for i := range stages {
		end, err := stages[i].end(&stages[len(stages)-1])
		if err != nil {
			firstFailure = cmp.Or(firstFailure, err)
			continue
		}
		l.ended = append(l.ended, end)
		l.status = end.ExitCode
	}
	if pipeline.Negated {
		l.status = 1 - min(l.status, 1)
	}
	return firstFailure
}

// watchOf keeps each stage within its own entry's time, whatever the line may take.
func (l *lineRun) watchOf(stage Checked) Watch {
	watch := Watch{Stdout: l.stdout, Stderr: l.stderr, Grace: l.watch.Grace, witness: l}
	if l.watch.Timeout > 0 {
		watch.Timeout = stage.plan.Entry.TaskTimeout
	}
	return watch
}

// Observe adds a stage's change to the line's.
func (l *lineRun) Observe(change sandbox.Change, act func() error) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.changes.Observe(change, act)
}

// connect joins stages by pipes, so that what they pass on never enters the server.
func connect(stages []stageRun) error {
	for i := 1; i < len(stages); i++ {
		reader, writer, err := proc.Link()
		if err != nil {
			for _, made := range stages {
				made.closePipes()
			}
			return fmt.Errorf("cannot make a pipe: %w", err)
		}
		stages[i-1].watch.output = writer
		stages[i-1].pipes = append(stages[i-1].pipes, writer)
		stages[i].watch.input = reader
		stages[i].pipes = append(stages[i].pipes, reader)
	}
	return nil
}

// inTurn lets several stages write to one place.
type inTurn struct {
	mutex *sync.Mutex
	to    io.Writer
}

func (t inTurn) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.to.Write(data)
}
