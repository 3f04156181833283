package server

import (
	"container/list"
	"context"
	"fmt"
	"sync"
)

// Limits on the calls that wait for a slot.
const (
	maxWaiting      = 1024
	maxWaitingBytes = 128 << 20
)

// queue admits calls in the order in which they arrived.
type queue struct {
	mutex        sync.Mutex
	slots        int
	running      int
	waiting      list.List // of *ticket
	waitingBytes int
}

// ticket is a place in the queue. It is taken when a request is read, so that the order does
// not depend on how goroutines are scheduled.
type ticket struct {
	queue    *queue
	size     int
	refused  bool
	admitted chan struct{}
	place    *list.Element
	running  bool
}

type ticketKey struct{}

func (q *queue) join(size int) *ticket {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	t := &ticket{queue: q, size: size, admitted: make(chan struct{})}
	if t.refused = q.waiting.Len() >= maxWaiting || q.waitingBytes+size > maxWaitingBytes; !t.refused {
		t.place = q.waiting.PushBack(t)
		q.waitingBytes += size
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
	t.queue.waitingBytes -= t.size
	t.place = nil
}

func (t *ticket) wait(ctx context.Context) error {
	if t.refused {
		return fmt.Errorf("the server is busy: %d calls are running and the queue (%d calls or %d MiB) is full; try again when some have ended",
			t.queue.slots, maxWaiting, maxWaitingBytes>>20)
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
