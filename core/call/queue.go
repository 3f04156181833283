package call

import (
	"container/list"
	"context"
	"fmt"
	"sync"
)

// Queue gives out slots in the order in which they were asked for. Plain calls and tasks both wait
// in one, each under their own limit.
type Queue struct {
	// Slots is how many are admitted at once, and Places how many more may wait.
	Slots, Places int

	mutex   sync.Mutex
	running int
	waiting list.List // of *Ticket
}

// Ticket is a place in a Queue. Taking one never blocks, so the order does not depend on how
// goroutines are scheduled.
type Ticket struct {
	queue    *Queue
	refused  bool
	admitted chan struct{}
	place    *list.Element
	running  bool
}

// Join takes the last place. If there is none, the ticket is Refused.
func (q *Queue) Join() *Ticket {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	t := &Ticket{queue: q, admitted: make(chan struct{}), refused: q.waiting.Len() >= q.Places}
	if !t.refused {
		t.place = q.waiting.PushBack(t)
		q.admit()
	}
	return t
}

// JoinRunning takes a slot for work that has already started. The ticket is Refused if that would
// pass Slots by more than extra.
func (q *Queue) JoinRunning(extra int) *Ticket {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	t := &Ticket{queue: q, admitted: make(chan struct{}), refused: q.running >= q.Slots+extra}
	if !t.refused {
		t.takeSlot()
	}
	return t
}

func (q *Queue) admit() {
	for q.running < q.Slots && q.waiting.Len() > 0 {
		t := q.waiting.Front().Value.(*Ticket)
		t.stopWaiting()
		t.takeSlot()
	}
}

func (t *Ticket) takeSlot() {
	t.running = true
	t.queue.running++
	close(t.admitted)
}

func (t *Ticket) stopWaiting() {
	t.queue.waiting.Remove(t.place)
	t.place = nil
}

// Refused reports whether the queue was full.
func (t *Ticket) Refused() bool { return t.refused }

// Admitted reports whether the ticket's turn has come.
func (t *Ticket) Admitted() bool {
	select {
	case <-t.admitted:
		return true
	default:
		return false
	}
}

// Wait returns once the ticket is admitted. It fails if the queue was full, or when ctx ends.
func (t *Ticket) Wait(ctx context.Context) error {
	if t.refused {
		const busy = "the server is busy: %d calls are running and %d are waiting; try again when some have ended"
		return fmt.Errorf(busy, t.queue.Slots, t.queue.Places)
	}
	select {
	case <-t.admitted:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Leave gives up the place or the slot. It may be called again.
func (t *Ticket) Leave() {
	t.queue.mutex.Lock()
	defer t.queue.mutex.Unlock()
	if t.place != nil {
		t.stopWaiting()
	}
	if t.running {
		t.running = false
		t.queue.running--
		t.queue.admit()
	}
}
