package call

import (
	"cmp"
	"container/list"
	"context"
	"errors"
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
	// shares holds what each named user has of both.
	shares map[string]*userShare
}

// Ticket is a place in a Queue. Taking one never blocks, so the order does not depend on how
// goroutines are scheduled.
type Ticket struct {
	queue    *Queue
	user     string
	share    *userShare
	refused  bool
	admitted chan struct{}
	place    *list.Element
	running  bool
}

type userShare struct{ running, waiting int }

// Join takes the last place. If there is none, the ticket is Refused.
func (q *Queue) Join() *Ticket { return q.JoinAs("") }

// JoinAs is Join for a user. One with a name gets at most half the slots, and a quarter of the places.
func (q *Queue) JoinAs(user string) *Ticket {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	t := &Ticket{queue: q, user: user, share: cmp.Or(q.shares[user], &userShare{}), admitted: make(chan struct{})}
	t.refused = q.waiting.Len() >= q.Places || user != "" && t.share.waiting >= q.Places/4
	if t.refused {
		return t
	}
	if q.shares == nil {
		q.shares = map[string]*userShare{}
	}
	q.shares[user] = t.share
	t.share.waiting++
	t.place = q.waiting.PushBack(t)
	q.admit()
	return t
}

// Depth returns how many hold a slot, and how many wait.
func (q *Queue) Depth() (running, waiting int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.running, q.waiting.Len()
}

// JoinRunning takes a slot for work that has already started. The ticket is Refused if that would
// pass Slots by more than extra.
func (q *Queue) JoinRunning(extra int) *Ticket {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	t := &Ticket{queue: q, share: &userShare{}, admitted: make(chan struct{}), refused: q.running >= q.Slots+extra}
	if !t.refused {
		t.takeSlot()
	}
	return t
}

func (q *Queue) admit() {
	for place := q.waiting.Front(); place != nil && q.running < q.Slots; {
		t := place.Value.(*Ticket)
		place = place.Next()
		if t.user == "" || t.share.running < max(q.Slots/2, 1) {
			t.stopWaiting()
			t.takeSlot()
		}
	}
}

func (t *Ticket) takeSlot() {
	t.running = true
	t.queue.running++
	t.share.running++
	close(t.admitted)
}

func (t *Ticket) stopWaiting() {
	t.queue.waiting.Remove(t.place)
	t.place = nil
	t.share.waiting--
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
	if t.refused && t.user != "" {
		return errors.New("the server is busy, or too many of this user's calls are waiting; try again when some have ended")
	}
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
		t.share.running--
		t.queue.admit()
	}
	if t.queue.shares[t.user] == t.share && *t.share == (userShare{}) {
		delete(t.queue.shares, t.user)
	}
}
