// Package task runs work in the background, and keeps a numbered log of its events.
package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// Grace is how long KILL waits after TERM for a task.
const Grace = 5 * time.Second

// Limits on the tasks that wait, and on those that have ended. The first to have ended lose
// their events, and then are forgotten.
const (
	maxQueued     = 1024
	maxEnded      = 2048
	maxEndedBytes = 32 << 20
	listedText    = 200
)

// maxHeldBytes bounds the arguments of the tasks that have not ended, whether they wait or run.
const maxHeldBytes = 64 << 20

// Spec describes a task to start.
type Spec struct {
	// Owner names the group of tools that can see the task.
	Owner string
	// Initial gives the snapshot's directory, session and model.
	Initial Snapshot
	// Size is what Run holds until it ends, and TextLimit how much of the text is kept.
	Size, TextLimit int
	// Run does the work. If it returns an error, it has set the snapshot's ExitError.
	Run func(ctx context.Context, t *Task) tool.Result
}

// Registry holds one server's tasks, in memory.
type Registry struct {
	// Slots is how many run at once. It must be set before the first starts.
	Slots int

	mutex              sync.Mutex
	tasks              []*Task // oldest first
	byID               map[string]*Task
	queue              []*Task
	ended              []*Task // in the order that they ended
	running, heldBytes int
	closed             bool
	alive              sync.WaitGroup
}

func (r *Registry) newTask(ctx context.Context, spec Spec) *Task {
	t := &Task{registry: r, spec: spec, snapshot: spec.Initial, text: proc.NewCapture(spec.TextLimit), gone: make(chan struct{})}
	t.ctx, t.cancel = context.WithCancel(ctx)
	t.snapshot.ID, t.snapshot.Status, t.snapshot.StartedAt = uuid.NewString(), Queued, time.Now().UnixMilli()
	return t
}

func (r *Registry) register(t *Task) {
	if r.byID == nil {
		r.byID = map[string]*Task{}
	}
	r.tasks = append(r.tasks, t)
	r.byID[t.snapshot.ID] = t
	t.heldBytes = t.spec.Size
	r.heldBytes += t.heldBytes
}

var errClosed = errors.New("the server is shutting down")

// Submit queues a task.
func (r *Registry) Submit(spec Spec) (*Task, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		return nil, errClosed
	}
	if len(r.queue) >= maxQueued || r.heldBytes+spec.Size > maxHeldBytes {
		return nil, fmt.Errorf("the task queue (%d tasks or %d MiB) is full; wait for some to end, or cancel them",
			maxQueued, maxHeldBytes>>20)
	}
	t := r.newTask(context.Background(), spec)
	r.register(t)
	r.queue = append(r.queue, t)
	r.admit()
	return t, nil
}

func (r *Registry) admit() {
	for r.running < r.Slots && len(r.queue) > 0 {
		t := r.queue[0]
		r.dequeue(t)
		t.holdsSlot = true
		r.running++
		r.start(t)
	}
}

func (r *Registry) dequeue(t *Task) {
	r.queue = slices.DeleteFunc(r.queue, func(queued *Task) bool { return queued == t })
}

func (r *Registry) start(t *Task) {
	t.snapshot.Status = Running
	run := t.spec.Run
	r.alive.Go(func() {
		result := run(t.ctx, t)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if ended := t.snapshot.Status.Ended(); !ended && result.IsError {
			t.add(failure{"error", t.snapshot.ExitError}, len(t.snapshot.ExitError))
			t.end(Failed)
		} else if !ended {
			t.end(Done)
		} else {
			t.snapshot.ExitError = ""
		}
		r.retire(t, result)
	})
}

func (r *Registry) retire(t *Task, result tool.Result) {
	t.result, t.spec.Run = result, nil
	t.log.shrink()
	t.cancel()
	close(t.gone)
	r.heldBytes -= t.heldBytes
	if t.holdsSlot {
		r.running--
	}
	if r.byID[t.snapshot.ID] != nil {
		r.ended = append(r.ended, t)
		r.trim()
	}
	r.admit()
}

func (t *Task) isGone() bool { return t.spec.Run == nil }

// trim goes from the task that ended last back, until the room is used up.
func (r *Registry) trim() {
	count, events, rest := 0, 0, 0
	for _, t := range slices.Backward(slices.Clone(r.ended)) {
		count, events, rest = count+1, events+t.log.size, rest+t.size()-t.log.size
		if count > maxEnded || rest > maxEndedBytes/2 && count > 1 {
			r.remove(t)
		} else if events > maxEndedBytes/2 {
			t.log = eventLog{}
		}
	}
}

func (r *Registry) remove(t *Task) {
	delete(r.byID, t.snapshot.ID)
	same := func(other *Task) bool { return other == t }
	r.tasks, r.ended = slices.DeleteFunc(r.tasks, same), slices.DeleteFunc(r.ended, same)
}

// Find returns a task, or nil. An empty owner finds anyone's.
func (r *Registry) Find(owner, id string) *Task {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if t := r.byID[id]; t != nil && (owner == "" || t.spec.Owner == owner) {
		return t
	}
	return nil
}

// List returns snapshots, oldest first, with their texts cut short.
func (r *Registry) List(owner string) []Snapshot {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	snapshots := []Snapshot{}
	for _, t := range r.tasks {
		if owner == "" || t.spec.Owner == owner {
			snapshots = append(snapshots, t.summaryWithin(max(listedText, (200<<10)/len(r.tasks))))
		}
	}
	return snapshots
}

// Cancel changes the status at once, and then stops the work. It reports false if the task had ended.
func (t *Task) Cancel() bool {
	t.registry.mutex.Lock()
	defer t.registry.mutex.Unlock()
	return t.cancelLocked()
}

func (t *Task) cancelLocked() bool {
	status := t.snapshot.Status
	if status.Ended() {
		return false
	}
	t.end(Cancelled)
	if t.cancel(); status == Queued {
		t.registry.dequeue(t)
		t.registry.retire(t, tool.Refusal(errors.New("the task was cancelled")))
	}
	return true
}

// Forget drops a task that has ended, and reports whether it had.
func (t *Task) Forget() bool {
	t.registry.mutex.Lock()
	defer t.registry.mutex.Unlock()
	if t.snapshot.Status.Ended() {
		t.registry.remove(t)
	}
	return t.snapshot.Status.Ended()
}

// Close ends every task, and waits for their processes.
func (r *Registry) Close() {
	r.mutex.Lock()
	r.closed, r.Slots = true, 0
	for _, t := range slices.Clone(r.tasks) {
		t.cancelLocked()
	}
	r.mutex.Unlock()
	r.alive.Wait()
}
