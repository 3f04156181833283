package queue

import (
	"github.com/cli2mcp/cli2mcp/core/task"
)

// holding is a task that this replica answers for. It begins before the write that names the replica in the
// record, and if a command starts, lasts until its end is stored. The store's mutex guards it.
type holding struct {
	id, user string
	kind     slotKind
	// task is nil until it runs.
	task *task.Task
	// over is closed when the holding ends.
	over chan struct{}
}

// slotKind is what a holding needs of the replica's slots.
type slotKind int

const (
	noSlot slotKind = iota
	freeSlot
	// extraSlot is for a plain call, which is already running.
	extraSlot
	// usersSlot is the same for a named user, and leaves the free slots to the others.
	usersSlot
)

// hold returns nil if there is no such slot, the task is held already, or the store is closing.
// A named user gets at most half of the free slots.
func (s *Store) hold(r *record, kind slotKind) *holding {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	slots := s.config.Runner.Slots
	user := r.Owner.User
	if kind == extraSlot && user != "" {
		kind = usersSlot
	}
	all, own := s.slotsTaken(user, kind == usersSlot)
	switch {
	case s.open.Err() != nil || s.held[r.id()] != nil:
		return nil
	case kind == freeSlot && (all >= slots || user != "" && own >= max(slots/2, 1)):
		return nil
	case kind == extraSlot && all >= slots+task.MaxDetached:
		return nil
	case kind == usersSlot && (all >= task.MaxDetached || own >= task.MaxDetached/2):
		return nil
	}
	held := &holding{id: r.id(), user: user, kind: kind, over: make(chan struct{})}
	s.held[held.id] = held
	s.background.Add(1)
	return held
}

func (s *Store) slotsTaken(user string, ofUsers bool) (all, own int) {
	for _, held := range s.held {
		if held.kind == noSlot || ofUsers != (held.kind == usersSlot) {
			continue
		}
		all++
		if held.user == user {
			own++
		}
	}
	return all, own
}

func (s *Store) hasFreeSlot() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	all, _ := s.slotsTaken("", false)
	return all < s.config.Runner.Slots
}

func (s *Store) letGo(held *holding) {
	s.drop(held)
	s.nudge()
}

// drop is letGo where the slot's return is no news.
func (s *Store) drop(held *holding) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.held, held.id)
	close(held.over)
	s.background.Done()
}

// holdingOf returns a copy, or nil.
func (s *Store) holdingOf(id string) *holding {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if held := s.held[id]; held != nil {
		return new(*held)
	}
	return nil
}

// stopIfEnded ends the process of a task that was cancelled, or given up for lost.
func (s *Store) stopIfEnded(id string) {
	held := s.holdingOf(id)
	if held == nil || held.task == nil {
		return
	}
	if r, _ := s.index.get(id); r != nil && (r.Forgotten || r.Summary.Status.Ended()) {
		held.task.Cancel()
	}
}
