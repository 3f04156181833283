package server

import (
	"container/list"
	"context"
	"fmt"
	"sync"
)

// queue admits its tickets in the order in which they were taken.
type queue struct {
	// slots is how many are admitted at once, and places how many more may wait.
	slots, places int

	mutex   sync.Mutex
	running int
	waiting list.List // of *ticket
}

// ticket is a place in a queue. Taking one never blocks, so the order does not depend on how
// goroutines are scheduled.
type ticket struct {
	queue    *queue
	refused  bool
	admitted chan struct{}
	place    *list.Element
	running  bool
}

func (q *queue) join() *ticket {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	t := &ticket{queue: q, admitted: make(chan struct{}), refused: q.waiting.Len() >= q.places}
	if !t.refused {
		t.place = q.waiting.PushBack(t)
		q.admit()
	}
	return t
}

func (q *queue) admit() {
	for q.running < q.slots && q.waiting.Len() > 0 {
		t := q.waiting.Front().Value.(*ticket)
		t.stopWaiting()
		t.running = true
		q.running++
		close(t.admitted)
	}
}

func (t *ticket) stopWaiting() {
	t.queue.waiting.Remove(t.place)
	t.place = nil
}

// wait returns once the ticket is admitted. It fails if the queue was full, or when ctx ends.
func (t *ticket) wait(ctx context.Context) error {
	if t.refused {
		return fmt.Errorf("the server is busy: %d calls are running and %d are waiting; try again when some have ended",
			t.queue.slots, t.queue.places)
	}
	select {
	case <-t.admitted:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// leave gives up the place or the slot. It may be called again.
func (t *ticket) leave() {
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
