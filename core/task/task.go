package task

import (
	"context"
	"encoding/json"
	"time"

	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// minReplyBytes is the least room for events in one reply.
const minReplyBytes = 64 << 10

// Status is where a task stands.
type Status string

// The statuses.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Done      Status = "done"
	Failed    Status = "error"
	Cancelled Status = "cancelled"
)

// Ended reports whether a status is final.
func (s Status) Ended() bool { return s != Queued && s != Running }

// Snapshot is a task at one moment. Times are milliseconds since the epoch.
type Snapshot struct {
	ID          string   `json:"task_id"`
	Status      Status   `json:"status"`
	Cwd         string   `json:"cwd,omitempty"`
	SessionID   string   `json:"session_id,omitempty"`
	Model       string   `json:"model,omitempty"`
	StartedAt   int64    `json:"started_at"`
	EndedAt     int64    `json:"ended_at,omitempty"`
	ExitError   string   `json:"exit_error,omitempty"`
	ExitCode    *int     `json:"exit_code,omitempty"`
	Text        string   `json:"text"`
	TextCut     bool     `json:"text_truncated,omitempty"`
	CurrentTool string   `json:"current_tool,omitempty"`
	Counters    Counters `json:"counters"`
	Stderr      string   `json:"stderr,omitempty"`
	OutputID    string   `json:"outputId,omitempty"`
	Hint        string   `json:"hint,omitempty"`

	PermissionDenials []json.RawMessage `json:"permission_denials,omitempty"`
	// ChangedSettings names the files, new or changed, that git or an MCP client would later run.
	ChangedSettings []string `json:"changed_settings,omitempty"`
}

// Counters are a task's totals.
type Counters struct {
	Events       int64   `json:"events"`
	ToolUses     int     `json:"toolUses"`
	ToolResults  int     `json:"toolResults"`
	InputTokens  int64   `json:"inputTokens"`
	OutputTokens int64   `json:"outputTokens"`
	CostUSD      float64 `json:"costUsd"`
}

type failure struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// Task is one piece of background work. Its registry's mutex guards it.
type Task struct {
	registry *Registry
	spec     Spec
	ctx      context.Context
	cancel   context.CancelFunc

	snapshot  Snapshot
	text      *proc.Capture
	log       eventLog
	result    tool.Result
	holdsSlot bool
	// heldBytes is its part of the registry's. A plain call has none until it becomes a task.
	heldBytes int
	// changed is closed at the next event, and is nil while nobody waits.
	changed chan struct{}
	// gone is closed when its process is, which after a cancel is later than its status says.
	gone chan struct{}
}

// Emit adds an event that holds about size bytes, and lets update change the snapshot in the same
// step. After the task has ended it does nothing.
func (t *Task) Emit(event any, size int, update func(*Snapshot)) {
	t.registry.mutex.Lock()
	defer t.registry.mutex.Unlock()
	if !t.snapshot.Status.Ended() {
		if t.add(event, size); update != nil {
			update(&t.snapshot)
		}
	}
}

// EmitText adds a text event, whose bytes also go to the snapshot's text.
func (t *Task) EmitText(data []byte) {
	t.Emit(piece("text"), len(data), func(*Snapshot) {
		t.log.output.Write(data)
		_, _ = t.text.Write(data)
	})
}

func (t *Task) emitStderr(data []byte) {
	t.Emit(piece("stderr"), len(data), func(*Snapshot) { t.log.output.Write(data) })
}

// Update changes the snapshot.
func (t *Task) Update(update func(*Snapshot)) {
	t.registry.mutex.Lock()
	defer t.registry.mutex.Unlock()
	update(&t.snapshot)
}

func (t *Task) add(event any, size int) {
	t.snapshot.Counters.Events++
	t.log.add(t.snapshot.Counters.Events, event, size)
	t.wake()
}

func (t *Task) wake() {
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

func (t *Task) end(status Status) {
	t.snapshot.Status, t.snapshot.EndedAt, t.snapshot.CurrentTool = status, time.Now().UnixMilli(), ""
	t.wake()
}

// size is about what an ended task holds in memory.
func (t *Task) size() int {
	size := t.log.size + t.text.Size() + 2*len(t.result.Text) + len(t.snapshot.Stderr)
	for _, denial := range t.snapshot.PermissionDenials {
		size += len(denial)
	}
	if t.result.Attachment != nil {
		size += len(t.result.Attachment.Data)
	}
	return size
}

// Snapshot returns the task's state now.
func (t *Task) Snapshot() Snapshot {
	t.registry.mutex.Lock()
	defer t.registry.mutex.Unlock()
	return t.snapshotWithin(t.spec.TextLimit)
}

// Summary is a Snapshot that is always small.
func (t *Task) Summary() Snapshot {
	t.registry.mutex.Lock()
	defer t.registry.mutex.Unlock()
	return t.summaryWithin(listedText)
}

func (t *Task) summaryWithin(textLimit int) Snapshot {
	snapshot := t.snapshotWithin(textLimit)
	snapshot.ExitError = text.Shorten(snapshot.ExitError, textLimit)
	snapshot.Stderr = ""
	snapshot.PermissionDenials = nil
	return snapshot
}

func (t *Task) snapshotWithin(textLimit int) Snapshot {
	snapshot, text := t.snapshot, t.text.Within(textLimit)
	snapshot.Text, snapshot.TextCut = text.Text, text.Missing > 0
	return snapshot
}

// Progress is what a wait returns.
type Progress struct {
	Snapshot Snapshot          `json:"snapshot"`
	Events   []json.RawMessage `json:"events"`
	// Missed counts the events after the cursor that are no longer kept.
	Missed int64 `json:"missed,omitempty"`
	// More is set where the rest of the events did not fit in the reply.
	More bool `json:"more,omitempty"`
}

// Wait returns once there is an event after from, the task has ended, or ctx has.
func (t *Task) Wait(ctx context.Context, from int64) {
	mutex := &t.registry.mutex
	mutex.Lock()
	defer mutex.Unlock()
	for t.snapshot.Counters.Events <= max(from, 0) && !t.snapshot.Status.Ended() && ctx.Err() == nil {
		if t.changed == nil {
			t.changed = make(chan struct{})
		}
		changed := t.changed
		mutex.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		mutex.Lock()
	}
}

// Progress returns the snapshot, and the events after from.
func (t *Task) Progress(from int64) Progress {
	mutex := &t.registry.mutex
	mutex.Lock()
	newer := max(t.snapshot.Counters.Events-max(from, 0), 0)
	// Clients choke on large results, so the room for events follows the room for text.
	kept := t.log.last(newer, max(3*t.spec.TextLimit, minReplyBytes))
	progress := Progress{Snapshot: t.snapshotWithin(t.spec.TextLimit), Missed: newer - int64(len(kept.entries))}
	mutex.Unlock()
	progress.Events = kept.encode()
	progress.More = len(progress.Events) < len(kept.entries)
	return progress
}

// Gone is closed once the task's process is gone.
func (t *Task) Gone() <-chan struct{} { return t.gone }

// Result is what a plain call would have returned. It is empty until the task is gone.
func (t *Task) Result() tool.Result {
	t.registry.mutex.Lock()
	defer t.registry.mutex.Unlock()
	return t.result
}
