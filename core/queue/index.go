package queue

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/task"
)

// index is this replica's copy of the records. It may lag, so nothing is decided by it without a write.
type index struct {
	mutex sync.Mutex
	byID  map[string]*entry
	// all and live are in the order of their places.
	all, live []*entry
	// followed is how far the stream has been read, and advanced tells of more.
	followed uint64
	advanced signal
}

type entry struct {
	// record is replaced, never changed.
	record *record
	// events is the most that the task is known to have.
	events  int64
	changed signal
}

// signal wakes those who wait for a change. The index's mutex guards it.
type signal struct{ next chan struct{} }

func (s *signal) wake() {
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// sleep gives up the mutex until the signal wakes it, or ctx ends.
func (x *index) sleep(ctx context.Context, s *signal) {
	if s.next == nil {
		s.next = make(chan struct{})
	}
	next := s.next
	x.mutex.Unlock()
	defer x.mutex.Lock()
	select {
	case <-next:
	case <-ctx.Done():
	}
}

func search(entries []*entry, place string) (int, bool) {
	return slices.BinarySearchFunc(entries, place, func(e *entry, place string) int {
		return strings.Compare(e.record.Place, place)
	})
}

// setMember puts an entry in a list, or takes it out.
func setMember(entries []*entry, e *entry, belongs bool) []*entry {
	i, found := search(entries, e.record.Place)
	switch {
	case belongs && !found:
		return slices.Insert(entries, i, e)
	case !belongs && found:
		return slices.Delete(entries, i, i+1)
	}
	return entries
}

// put reports whether the record was news.
func (x *index) put(r *record) bool {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	e := x.byID[r.id()]
	switch {
	case e == nil:
		e = &entry{}
		x.byID[r.id()] = e
	case e.record.revision >= r.revision:
		return false
	default:
		r.Place = e.record.Place // the lists stay in order, whatever was written
	}
	e.record = r
	e.events = max(e.events, r.Summary.Counters.Events)
	x.all = setMember(x.all, e, r.isKnown())
	x.live = setMember(x.live, e, r.isLive())
	e.changed.wake()
	return true
}

// get returns nil for a task that is not in the index.
func (x *index) get(id string) (_ *record, events int64) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if e := x.byID[id]; e != nil {
		return e.record, e.events
	}
	return nil, 0
}

func (x *index) noteEvents(id string, events int64) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if e := x.byID[id]; e != nil && events > e.events {
		e.events = events
		e.changed.wake()
	}
}

// await returns once a task has another revision than r's, more than so many events, or has left the index.
func (x *index) await(ctx context.Context, r record, events int64) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	for ctx.Err() == nil {
		e := x.byID[r.id()]
		if e == nil || e.record.revision != r.revision || e.events > events {
			return
		}
		x.sleep(ctx, &e.changed)
	}
}

func (x *index) advance(seq uint64) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.followed = seq
	x.advanced.wake()
}

// reach waits until the stream has been read that far, or ctx ends. It returns how far it has been.
func (x *index) reach(ctx context.Context, seq uint64) uint64 {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	for x.followed < seq && ctx.Err() == nil {
		x.sleep(ctx, &x.advanced)
	}
	return x.followed
}

// dropBefore drops what the stream's limits have dropped.
func (x *index) dropBefore(first uint64) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	isOld := func(e *entry) bool { return e.record.revision < first }
	for id, e := range x.byID {
		if isOld(e) {
			e.changed.wake()
			delete(x.byID, id)
		}
	}
	x.all = slices.DeleteFunc(x.all, isOld)
	x.live = slices.DeleteFunc(x.live, isOld)
}

// liveRecords returns those that have not ended, or still have a process, oldest first.
func (x *index) liveRecords() []*record {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	live := make([]*record, len(x.live))
	for i, e := range x.live {
		live[i] = e.record
	}
	return live
}

// after returns up to count records of a scope that come after a place.
func (x *index) after(place string, scope task.Scope, count int) (found []*record) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	first, isThere := search(x.all, place)
	if isThere {
		first++
	}
	for _, e := range x.all[first:] {
		if len(found) == count {
			break
		}
		if scope.Covers(e.record.Owner) {
			found = append(found, e.record)
		}
	}
	return found
}
