package task

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// maxDetached is how far plain calls that became tasks may take the running tasks past their slots.
const maxDetached = 64

// Commands runs one program's calls as tasks.
type Commands struct {
	Registry *Registry
	Names    Names
	Cwd      string
	// Timeout is for a task, and PlainTimeout for a plain call, which becomes one after DetachAfter.
	Timeout, PlainTimeout, DetachAfter time.Duration
	TextLimit                          int
}

type exited struct {
	Type     string `json:"type"`
	ExitCode int    `json:"exitCode"`
}

func (c Commands) spec(job tool.Job, size int, timeout, grace time.Duration) Spec {
	run := func(ctx context.Context, t *Task) tool.Result {
		stdout := &characters{emit: t.EmitText}
		stderr := &characters{emit: t.emitStderr}
		result := job(ctx, tool.Watch{Stdout: stdout, Stderr: stderr, Timeout: timeout, Grace: grace})
		stdout.flush()
		stderr.flush()
		report, ran := result.Structured.(*tool.Report)
		t.Update(func(s *Snapshot) {
			if s.ExitError = result.Text; ran && report.ExitCode >= 0 {
				s.ExitError, s.ExitCode, s.Hint, s.OutputID = report.Failure, &report.ExitCode, report.Hint, report.OutputID
				s.Stderr = text.Shorten(report.Stderr, 64<<10)
			}
		})
		if !result.IsError {
			t.Emit(exited{"done", report.ExitCode}, 0, nil)
		}
		return result
	}
	return Spec{Owner: c.Names.Run, Initial: Snapshot{Cwd: c.Cwd}, Size: size, TextLimit: min(c.TextLimit, MaxText), Run: run}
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

// Start queues a call of t. Without a task, the result says why.
func (c Commands) Start(t tool.Tool, arguments json.RawMessage) (*Task, tool.Result) {
	job, refusal := t.Prepare(arguments)
	if job == nil {
		return nil, refusal
	}
	started, err := c.Registry.Submit(c.spec(job, tool.Weight(arguments), c.Timeout, Grace))
	if err != nil {
		return nil, tool.Refusal(err)
	}
	return started, tool.Result{}
}

// Tools returns the six task tools, of which the first takes the arguments of t.
func (c Commands) Tools(t tool.Tool) []tool.Tool {
	run := tool.Tool{
		Name: c.Names.Run, InputSchema: t.InputSchema, ReadOnly: t.ReadOnly, OpenWorld: t.OpenWorld, Immediate: true, Argv: t.Argv,
		Description: fmt.Sprintf("Starts %s in the background, for up to %s, and returns a task_id at once. Follow it with %s.", t.Name, c.Timeout, c.Names.Wait),
		Call: func(_ context.Context, arguments json.RawMessage) tool.Result {
			started, refusal := c.Start(t, arguments)
			if started == nil {
				return refusal
			}
			return Reply(started.Snapshot())
		},
	}
	return append([]tool.Tool{run}, c.Registry.Tools(c.Names)...)
}

// Enable lets a tool be called as the protocol's own task, and has a slow plain call of it
// become a task before the client gives up.
func (c Commands) Enable(t tool.Tool) tool.Tool {
	t.StartTask = func(arguments json.RawMessage) (id string, refusal tool.Result) {
		started, refusal := c.Start(t, arguments)
		if started == nil {
			return "", refusal
		}
		return started.Snapshot().ID, refusal
	}
	t.Call = func(ctx context.Context, arguments json.RawMessage) tool.Result {
		job, refusal := t.Prepare(arguments)
		if job == nil {
			return refusal
		}
		timeout := cmp.Or(c.PlainTimeout, c.Timeout)
		return c.callOrDetach(ctx, c.spec(job, tool.Weight(arguments), timeout, proc.DefaultGrace))
	}
	return t
}

func (c Commands) callOrDetach(ctx context.Context, spec Spec) tool.Result {
	r := c.Registry
	t := r.newTask(context.WithoutCancel(ctx), spec)
	r.mutex.Lock()
	if r.closed {
		r.mutex.Unlock()
		return tool.Refusal(errClosed)
	}
	r.start(t)
	r.mutex.Unlock()
	// The client's clock started when it sent the call, which may since have waited for a slot.
	slow := time.NewTimer(c.DetachAfter - tool.Age(ctx))
	defer slow.Stop()
	for {
		select {
		case <-t.gone:
			return t.result
		case <-ctx.Done():
			t.cancel()
			<-t.gone
		case <-slow.C:
			if r.adopt(t) {
				snapshot := t.Snapshot()
				snapshot.Hint = fmt.Sprintf("The call is still running, as a task. Follow it with %s, or end it with %s.", c.Names.Wait, c.Names.Cancel)
				result := Reply(snapshot)
				result.Structured = snapshot
				return result
			}
		}
	}
}

func (r *Registry) adopt(t *Task) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if t.isGone() || r.closed || r.running >= r.Slots+maxDetached || r.heldBytes+t.spec.Size > maxHeldBytes {
		return false
	}
	t.holdsSlot = true
	r.running++
	r.register(t)
	return true
}
