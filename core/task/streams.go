package task

import (
	"context"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/proc"
)

// maxStderr is how much of a program's standard error a snapshot holds.
const maxStderr = 64 << 10

// Streams is the Follower of an ordinary program: each piece of its output is an event.
type Streams struct{}

type exited struct {
	Type     string `json:"type"`
	ExitCode int    `json:"exitCode"`
}

// Details returns none.
func (Streams) Details(call.Plan) Details { return nil }

// Follow runs the call, and puts its report in the snapshot.
func (Streams) Follow(ctx context.Context, t *Task, checked call.Checked, watch call.Watch) call.Result {
	stdout := &characters{emit: t.EmitText}
	stderr := &characters{emit: t.emitStderr}
	watch.Stdout = stdout
	watch.Stderr = stderr
	result := checked.Run(ctx, watch)
	stdout.flush()
	stderr.flush()
	report, hasReport := result.Structured.(*call.Report)
	if !hasReport || report.ExitCode < 0 { // nothing ran
		t.Update(func(s *Snapshot) { s.ExitError = result.Text })
		return result
	}
	t.Update(func(s *Snapshot) {
		s.ExitError = report.Failure
		s.ExitCode = &report.ExitCode
		s.Hint = report.Hint
		s.Effects = report.Effects
		s.OutputID = report.OutputID
		s.Stderr = text.Shorten(report.Stderr, maxStderr)
	})
	if !result.IsError {
		t.Emit(exited{"done", report.ExitCode}, 0, nil)
	}
	return result
}

// characters passes on a stream in pieces that end between characters.
type characters struct {
	emit    func([]byte)
	partial []byte
}

func (c *characters) Write(data []byte) (int, error) {
	size := len(data)
	if len(c.partial) > 0 {
		c.partial = append(c.partial, data...)
		data = c.partial
	}
	whole := proc.WholeCharacters(data)
	if len(whole) > 0 {
		c.emit(whole)
	}
	c.partial = append(c.partial[:0], data[len(whole):]...)
	return size, nil
}

func (c *characters) flush() {
	if len(c.partial) > 0 {
		c.emit(c.partial)
	}
}
