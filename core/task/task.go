package task

import (
	"context"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/proc"
)

// minReplyBytes is the least room for events in one reply.
const minReplyBytes = 64 << 10

type failure struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

// Task is one piece of background work. Its registry's mutex guards it.
type Task struct {
	registry *Registry
	id       string
	spec     Spec
	ctx      context.Context
	cancel   context.CancelFunc

	snapshot Snapshot
	text     *proc.Capture
	stderr   *proc.Capture
	log      eventLog
	result   call.Result
	// slot is its place in the queue. A plain call has none until it becomes a task.
	slot *call.Ticket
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
		t.add(event, size)
		if update != nil {
			update(&t.snapshot)
		}
	}
}

// EmitText adds a text event, whose bytes also go to the snapshot's text.
func (t *Task) EmitText(data []byte) { t.emitOutput("text", data, t.text) }

func (t *Task) emitStderr(data []byte) { t.emitOutput("stderr", data, t.stderr) }

func (t *Task) emitOutput(kind piece, data []byte, kept *proc.Capture) {
	var event any = kind
	t.registry.mutex.Lock()
	defer t.registry.mutex.Unlock()
	if t.snapshot.Status.Ended() {
		return
	}
	_, _ = kept.Write(data)
	for t.isFitted() && len(data) > maxPiece {
		first := proc.WholeCharacters(data[:maxPiece])
		t.add(event, len(first))
		t.log.output.Write(first)
		data = data[len(first):]
	}
	t.add(event, len(data))
	t.log.output.Write(data)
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
	t.snapshot.Status = status
	t.snapshot.EndedAt = time.Now().UnixMilli()
	t.wake()
}

// size is about what an ended task holds in memory.
func (t *Task) size() int {
	size := t.log.size + t.text.Size() + t.stderr.Size() + 2*len(t.result.Text)
	size += len(t.snapshot.Stderr) + t.snapshot.EffectsSize()
	if t.snapshot.Details != nil {
		size += t.snapshot.Details.Size()
	}
	if t.result.Attachment != nil {
		size += len(t.result.Attachment.Data)
	}
	return size
}

// Snapshot returns the task's state now.
func (t *Task) Snapshot() Snapshot {
	return t.snapshotFor(func(snapshot Snapshot) call.Result { return Reply(snapshot.View()) })
}

// snapshotFor returns the state now, for the result that reply makes of it.
func (t *Task) snapshotFor(reply func(Snapshot) call.Result) Snapshot {
	mutex := &t.registry.mutex
	mutex.Lock()
	if !t.isFitted() {
		defer mutex.Unlock()
		return t.snapshotWithin(t.spec.TextLimit)
	}
	now := t.draft()
	mutex.Unlock()
	return now.fitted(reply)
}

// Summary is a Snapshot that is always small.
func (t *Task) Summary() Snapshot {
	t.registry.mutex.Lock()
	defer t.registry.mutex.Unlock()
	return t.summaryWithin(listedText)
}

func (t *Task) summaryWithin(textLimit int) Snapshot {
	snapshot := t.snapshotWithin(textLimit)
	snapshot.ExitError = text.Shorten(snapshot.ExitError, max(textLimit, listedText))
	snapshot.Hint = text.Shorten(snapshot.Hint, max(textLimit, listedText))
	snapshot.Stderr = ""
	snapshot.Effects = call.Effects{UndoID: snapshot.UndoID}
	if snapshot.Details != nil {
		snapshot.Details = snapshot.Details.Brief()
	}
	return snapshot
}

func (t *Task) snapshotWithin(textLimit int) Snapshot {
	kept := t.text.Within(textLimit)
	snapshot := t.snapshot
	snapshot.Text = kept.Text
	snapshot.TextCut = kept.Missing > 0
	return snapshot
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
	if t.isFitted() {
		kept := t.log.last(newer, fit.Room)
		now := t.draft()
		mutex.Unlock()
		progress := now.progress(kept.encode(), newer-int64(len(kept.entries)))
		progress.More = len(progress.Events) < len(kept.entries)
		return progress
	}
	// Clients choke on large results, so the room for events follows the room for text.
	kept := t.log.last(newer, max(3*t.spec.TextLimit, minReplyBytes))
	progress := Progress{Snapshot: t.snapshotWithin(t.spec.TextLimit), Missed: newer - int64(len(kept.entries))}
	mutex.Unlock()
	progress.Events = kept.encode()
	progress.More = len(progress.Events) < len(kept.entries)
	return progress
}

// Owner says whose task it is.
func (t *Task) Owner() Scope { return t.spec.Owner }

// Gone is closed once the task's process is gone.
func (t *Task) Gone() <-chan struct{} { return t.gone }

// Result is what a plain call would have returned. It is empty until the task is gone.
func (t *Task) Result() call.Result {
	t.registry.mutex.Lock()
	defer t.registry.mutex.Unlock()
	return t.result
}
