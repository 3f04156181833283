// Package task changes who waits for a call: it runs one in the background, and keeps a numbered log of
// its events. What it holds is bounded.
package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/proc"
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

// MaxDetached is how far plain calls that became tasks may take the running tasks past their slots.
const MaxDetached = 64

// maxHeldBytes bounds the arguments of the tasks that have not ended, whether they wait or run. A named user
// has half of it.
const maxHeldBytes = 64 << 20

// Spec describes a task to start.
type Spec struct {
	Owner Scope
	// Initial gives the snapshot's directory and details, and the id and start of a task that was queued elsewhere.
	Initial Snapshot
	// Size is what Run holds until it ends, and TextLimit how much of the text is kept: if 0, what fits in a reply.
	Size, TextLimit int
	// Run does the work. If it returns an error, it has set the snapshot's ExitError.
	Run func(ctx context.Context, t *Task) call.Result
}

// Registry runs one server's tasks. Unless they are Shared, it is also their Store, in memory.
type Registry struct {
	// Slots is how many run at once. It must be set before the first starts.
	Slots int
	// Shared, if set, keeps and queues the tasks. It must be set before the tools are made.
	Shared Store

	mutex     sync.Mutex
	tasks     []*Task // oldest first
	byID      map[string]*Task
	queue     *call.Queue
	detached  *call.Queue
	ended     []*Task // in the order that they ended
	heldBytes int
	closed    bool
	alive     sync.WaitGroup
}

func (r *Registry) newTask(spec Spec) *Task {
	t := &Task{
		registry: r,
		id:       cmp.Or(spec.Initial.ID, uuid.NewString()),
		spec:     spec,
		snapshot: spec.Initial,
		text:     proc.NewCapture(cmp.Or(spec.TextLimit, fit.Room)),
		stderr:   proc.NewCapture(fit.Room),
		gone:     make(chan struct{}),
	}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	t.snapshot.ID = t.id
	t.snapshot.Status = Queued
	t.snapshot.StartedAt = cmp.Or(spec.Initial.StartedAt, time.Now().UnixMilli())
	return t
}

func (r *Registry) slots() *call.Queue {
	if r.queue == nil {
		r.queue = &call.Queue{Slots: r.Slots, Places: maxQueued}
	}
	return r.queue
}

func (r *Registry) register(t *Task) {
	if r.byID == nil {
		r.byID = map[string]*Task{}
	}
	r.tasks = append(r.tasks, t)
	r.byID[t.id] = t
	t.heldBytes = t.spec.Size
	r.heldBytes += t.heldBytes
}

// ErrClosed refuses a task of a store that is closing.
var ErrClosed = errors.New("the server is shutting down")

// FullErrors returns a store's refusals for want of room: of the whole, and of a named user's share.
func FullErrors(tasks, bytes int) (whole, share error) {
	whole = fmt.Errorf("the task queue (%d tasks or %d MiB) is full; wait for some to end, or cancel them",
		tasks, bytes>>20)
	return whole, fmt.Errorf("%w. One user may have %d tasks or %d MiB in it", whole, tasks/4, bytes>>21)
}

var errFull, errShare = FullErrors(maxQueued, maxHeldBytes)

func (r *Registry) hasRoomFor(spec Spec) bool {
	own := spec.Size
	if spec.Owner.User != "" {
		for _, t := range r.tasks {
			if t.spec.Owner.User == spec.Owner.User && !t.isGone() {
				own += t.heldBytes
			}
		}
	}
	return r.heldBytes+spec.Size <= maxHeldBytes && (spec.Owner.User == "" || own <= maxHeldBytes/2)
}

// Start implements Store.
func (r *Registry) Start(spec Spec, _ Order) (*Task, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		return nil, ErrClosed
	}
	full := errFull
	if spec.Owner.User != "" {
		full = errShare
	}
	if !r.hasRoomFor(spec) {
		return nil, full
	}
	slot := r.slots().JoinAs(spec.Owner.User)
	if slot.Refused() {
		return nil, full
	}
	t := r.newTask(spec)
	t.slot = slot
	r.register(t)
	r.startIfAdmitted(t)
	return t, nil
}

// Launch starts a plain call, or a task of the shared store. It has no slot here, and cannot be found, unless
// it is adopted.
func (r *Registry) Launch(spec Spec) (*Task, error) {
	t := r.newTask(spec)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		return nil, ErrClosed
	}
	r.start(t)
	return t, nil
}

// Adopt implements Store.
func (r *Registry) Adopt(t *Task) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if t.isGone() || r.closed || !r.hasRoomFor(t.spec) {
		return false
	}
	slot := r.joinRunning(t.spec.Owner.User)
	if !slot.Admitted() {
		slot.Leave()
		return false
	}
	t.slot = slot
	r.register(t)
	return true
}

// joinRunning keeps a named user's plain calls out of the slots, which they would take from all the others.
func (r *Registry) joinRunning(user string) *call.Ticket {
	if user == "" {
		return r.slots().JoinRunning(MaxDetached)
	}
	if r.detached == nil {
		r.detached = &call.Queue{Slots: MaxDetached, Places: MaxDetached}
	}
	return r.detached.JoinAs(user)
}

func (r *Registry) startIfAdmitted(t *Task) {
	if t.snapshot.Status == Queued && t.slot.Admitted() && !r.closed {
		r.start(t)
	}
}

func (r *Registry) start(t *Task) {
	t.snapshot.Status = Running
	run := t.spec.Run
	r.alive.Go(func() {
		result := run(t.ctx, t)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		switch {
		case t.snapshot.Status.Ended(): // it was cancelled, which is no error
			t.snapshot.ExitError = ""
		case result.IsError:
			t.add(failure{"error", t.snapshot.ExitError}, len(t.snapshot.ExitError))
			t.end(Failed)
		default:
			t.end(Done)
		}
		r.retire(t, result)
	})
}

// retire frees what a task held once its process is gone, and starts the task that gets its slot.
func (r *Registry) retire(t *Task, result call.Result) {
	t.result = result
	t.spec.Run = nil
	t.log.shrink()
	t.cancel()
	close(t.gone)
	if t.slot == nil {
		return
	}
	t.slot.Leave()
	r.heldBytes -= t.heldBytes
	if r.byID[t.id] != nil {
		r.ended = append(r.ended, t)
		r.trim()
	}
	for _, other := range r.tasks {
		r.startIfAdmitted(other)
	}
}

func (t *Task) isGone() bool { return t.spec.Run == nil }

// trim goes from the task that ended last back, until the room is used up. A named user has half of it.
func (r *Registry) trim() {
	var all usage
	users := map[string]*usage{}
	for _, t := range slices.Backward(slices.Clone(r.ended)) {
		if user := t.spec.Owner.User; user != "" {
			users[user] = cmp.Or(users[user], &usage{})
			isKept := r.keep(t, users[user], maxEnded/2, maxEndedBytes/2)
			if !isKept {
				continue
			}
		}
		r.keep(t, &all, maxEnded, maxEndedBytes)
	}
}

// usage is what some ended tasks hold.
type usage struct{ count, events, rest int }

// keep counts a task. Past the limits it drops the task's events, or drops the task and reports false.
func (r *Registry) keep(t *Task, used *usage, tasks, bytes int) bool {
	used.count++
	used.events += t.log.size
	used.rest += t.size() - t.log.size
	if used.count > tasks || used.rest > bytes/2 && used.count > 1 {
		r.remove(t)
		return false
	}
	if used.events > bytes/2 {
		t.log = eventLog{}
	}
	return true
}

func (r *Registry) remove(t *Task) {
	delete(r.byID, t.id)
	same := func(other *Task) bool { return other == t }
	r.tasks = slices.DeleteFunc(r.tasks, same)
	r.ended = slices.DeleteFunc(r.ended, same)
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
	t.cancel()
	if status == Queued {
		t.registry.retire(t, call.Refusal(errors.New("the task was cancelled")))
	}
	return true
}

// Close ends every task, and waits for their processes.
func (r *Registry) Close() {
	if r.Shared != nil {
		r.Shared.Close()
	}
	r.mutex.Lock()
	r.closed = true
	for _, t := range slices.Clone(r.tasks) {
		t.cancelLocked()
	}
	r.mutex.Unlock()
	r.alive.Wait()
}
