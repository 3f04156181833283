package queue

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// These bound the tasks of all replicas that have not ended. A named user has a quarter of the
// tasks, and half of the bytes.
const (
	maxLive      = 4096
	maxLiveBytes = 64 << 20
)

var (
	errFull, errShare = task.FullErrors(maxLive, maxLiveBytes)

	errSecret = errors.New("a task's arguments are stored, and these hold the value of one of the server's secrets; " +
		"name its variable instead")
)

// Start runs the task here if there is room and none is waiting, and otherwise queues it.
//
// A write that NATS does not confirm may still have happened. So the first one names this replica, and no other
// takes the task until a second one, which is made only once the task has been accepted.
func (s *Store) Start(spec task.Spec, order task.Order) (*task.Task, error) {
	live := s.index.liveRecords()
	if err := checkRoom(live, spec); err != nil {
		return nil, err
	}
	if s.holdsSecret(string(order.Arguments)) {
		return nil, errSecret
	}
	spec.Initial.ID = uuid.NewString()
	spec.Initial.StartedAt = time.Now().UnixMilli()
	r := s.newRecord(spec.Owner, spec.Initial)
	r.Size = spec.Size
	if !slices.ContainsFunc(live, (*record).isWaiting) {
		if held := s.hold(&r, freeSlot); held != nil {
			return s.startHere(held, r, spec)
		}
	}
	held := s.hold(&r, noSlot)
	if held == nil {
		return nil, task.ErrClosed
	}
	return s.enqueue(held, r, order)
}

// holdsSecret knows the values that calls get masked, and those that the server withholds from them.
func (s *Store) holdsSecret(text string) bool {
	return s.config.Mask.String(text) != text || box.Conceal([]string{text})[0] != text
}

func checkRoom(live []*record, spec task.Spec) error {
	var size, ownSize, ownCount int
	for _, r := range live {
		size += r.Size
		if r.Owner.User == spec.Owner.User {
			ownSize += r.Size
			ownCount++
		}
	}
	switch {
	case len(live) >= maxLive || size+spec.Size > maxLiveBytes:
		return errFull
	case spec.Owner.User != "" && (ownCount >= maxLive/4 || ownSize+spec.Size > maxLiveBytes/2):
		return errShare
	}
	return nil
}

func (s *Store) startHere(held *holding, r record, spec task.Spec) (*task.Task, error) {
	r.Summary.Status = task.Running
	r, err := s.write(r)
	if err != nil {
		s.letGo(held)
		return nil, err
	}
	return s.launch(held, r, spec)
}

func (s *Store) enqueue(held *holding, r record, order task.Order) (_ *task.Task, err error) {
	r.Summary.Status = task.Queued
	r.Arguments, err = s.link.putBlob(arguments, r.id(), bytes.NewReader(order.Arguments), int64(len(order.Arguments)))
	order.Arguments = nil
	r.Order = &order
	if err == nil {
		r, err = s.write(r)
	}
	if err != nil {
		s.letGo(held)
		return nil, err
	}
	offer := func() error {
		_, err := s.change(r, func(r *record) bool {
			isOurs := r.Replica == s.replica
			r.release()
			return isOurs
		})
		return err
	}
	if err := offer(); err == nil {
		s.letGo(held)
	} else {
		go func() {
			defer s.letGo(held)
			s.insist(offer)
		}()
	}
	return task.Restore(r.Summary, task.Parts{})
}

// insist repeats a write until it is done, its task is unknown, or the store closes.
func (s *Store) insist(write func() error) {
	for {
		err := write()
		if err == nil || errors.Is(err, task.ErrUnknown) || s.open.Err() != nil {
			return
		}
		time.Sleep(retryTime)
	}
}

// Adopt implements task.Store.
func (s *Store) Adopt(t *task.Task) bool {
	r := s.newRecord(t.Owner(), t.Summary())
	if r.Summary.Status.Ended() {
		return false
	}
	r.Summary.Status = task.Running
	held := s.hold(&r, extraSlot)
	if held == nil {
		return false
	}
	adopted := make(chan bool)
	go s.adopt(held, r, t, adopted)
	select {
	case isAdopted := <-adopted:
		return isAdopted
	case <-t.Gone(): // its result need not wait for NATS
		return false
	}
}

// adopt takes the record back if the call ends first, since its client then gets the result and never the id.
func (s *Store) adopt(held *holding, r record, t *task.Task, adopted chan<- bool) {
	r, err := s.write(r)
	if err != nil {
		s.letGo(held)
		close(adopted)
		return
	}
	select {
	case adopted <- true:
		s.supervise(held, r, t)
	case <-t.Gone():
		takeBack(&r)
		_, _ = s.write(r) // or else tidy does
		s.letGo(held)
	}
}
