package queue

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/task"
)

const shutDown = "The replica that ran this task was shut down, and ended it. " +
	"The command may have done part of its work, and is not run again."

func (s *Store) nudge() {
	select {
	case s.mayTake <- struct{}{}:
	default:
	}
}

// Work takes the queued tasks that this replica serves, oldest first, until ctx ends.
func (s *Store) Work(ctx context.Context, taker task.Taker) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.mayTake:
			s.takeWhatFits(ctx, taker)
		}
	}
}

func (s *Store) takeWhatFits(ctx context.Context, taker task.Taker) {
	type request struct{ user, tool string }
	passed := map[request]bool{}
	for _, r := range s.index.liveRecords() {
		if !r.isWaiting() || passed[request{r.Owner.User, r.Order.Tool}] {
			continue
		}
		if ctx.Err() != nil || !s.link.isUp() || !s.hasFreeSlot() {
			return
		}
		if latest, _ := s.index.get(r.id()); latest != r {
			continue
		}
		var held *holding
		prepare := taker(r.Owner.Group, *r.Order)
		if prepare != nil {
			held = s.hold(r, freeSlot)
		}
		if held == nil {
			passed[request{r.Owner.User, r.Order.Tool}] = true
			continue
		}
		s.take(held, *r, prepare)
	}
}

// take starts nothing unless NATS confirms that the task is this replica's. If it is so unconfirmed, tidy puts it back.
func (s *Store) take(held *holding, r record, prepare func(task.Order) task.Spec) {
	r.Replica = s.replica
	r.Summary.Status = task.Running
	r, err := s.write(r)
	if err != nil {
		s.drop(held)
		return
	}
	go s.resume(held, r, prepare)
}

func (s *Store) resume(held *holding, r record, prepare func(task.Order) task.Spec) {
	order := *r.Order
	order.Arguments = make([]byte, r.Arguments.Size)
	_, err := io.ReadFull(s.link.openBlob(arguments, r.id(), r.Arguments), order.Arguments)
	if errors.Is(err, errDown) || s.open.Err() != nil {
		takeBack(&r)
		_, _ = s.write(r) // or else tidy does
		s.drop(held)
		return
	}
	spec := task.Refused(call.Refusal(errors.New("the task's arguments are no longer in the queue")))
	if err == nil {
		spec = prepare(order)
	}
	spec.Initial.ID = r.id()
	spec.Initial.StartedAt = r.Summary.StartedAt
	s.link.dropBlob(arguments, r.Arguments)
	_, _ = s.launch(held, r, spec) // the runner refuses only once the store has closed
}

func (s *Store) launch(held *holding, r record, spec task.Spec) (*task.Task, error) {
	t, err := s.config.Runner.Launch(spec)
	if err != nil {
		s.letGo(held)
		return nil, err
	}
	s.supervise(held, r, t)
	return t, nil
}

// supervise tells the other replicas of a running task's events, and stores its end.
func (s *Store) supervise(held *holding, r record, t *task.Task) {
	s.mutex.Lock()
	held.task = t
	s.mutex.Unlock()
	s.stopIfEnded(r.id())
	go func() {
		defer s.letGo(held)
		s.announce(t)
		wasShutDown := t.Cancel()
		<-t.Gone()
		s.storeEnd(r, t, wasShutDown)
	}()
}

func (s *Store) storeEnd(r record, t *task.Task, wasShutDown bool) {
	parts := t.Parts(0)
	whole := slices.Concat(parts.Snapshot, parts.Result, parts.Events)
	var stored *blob
	s.insist(func() (err error) {
		stored, err = s.link.putBlob(results, r.id(), bytes.NewReader(whole), int64(len(whole)))
		if errors.Is(err, errDown) {
			return err
		}
		return nil // if there is no room for the parts, the record still says how it ended
	})
	edit := func(r *record) bool {
		if r.Replica != s.replica {
			return false
		}
		before := r.Summary
		r.Summary = t.Summary()
		switch {
		case before.Status == task.Cancelled:
			r.Summary.Status = before.Status
			r.Summary.EndedAt = before.EndedAt
			r.Summary.ExitError = ""
		case wasShutDown:
			r.fail(shutDown, r.Summary.Counters.Events)
		}
		r.Parts = stored
		r.Lengths = [3]int64{int64(len(parts.Snapshot)), int64(len(parts.Result)), int64(len(parts.Events))}
		r.release()
		return true
	}
	s.insist(func() error {
		_, err := s.change(r, edit)
		if errors.Is(err, task.ErrUnknown) { // it was forgotten
			s.link.dropBlob(results, stored)
		}
		return err
	})
}
