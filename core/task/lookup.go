package task

import (
	"context"
	"slices"
	"time"
)

// Store returns where the registry's tasks are kept.
func (r *Registry) Store() Store {
	if r.Shared != nil {
		return r.Shared
	}
	return r
}

func (r *Registry) find(key Key) (*Task, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if t := r.byID[key.ID]; t != nil && key.Covers(t.spec.Owner) {
		return t, nil
	}
	return nil, ErrUnknown
}

// Read finds the task anew for its Reading, so that a reply that waits keeps no forgotten task alive.
func (r *Registry) Read(ctx context.Context, query Query) Reading {
	reading := func() (*Task, error) { return r.find(query.Key) }
	if query.Patience == 0 {
		return reading
	}
	t, err := reading()
	if err != nil {
		return reading
	}
	ctx, cancel := context.WithTimeout(ctx, query.Patience)
	defer cancel()
	if query.Extra == WithEvents {
		t.Wait(ctx, query.From)
		return reading
	}
	select {
	case <-t.gone:
	case <-ctx.Done():
	}
	return reading
}

// List has only one page.
func (r *Registry) List(scope Scope, cursor string) Listing {
	return func() (Page, error) {
		if cursor != "" {
			return Page{}, ErrCursor
		}
		r.mutex.Lock()
		defer r.mutex.Unlock()
		owned := slices.DeleteFunc(slices.Clone(r.tasks), func(t *Task) bool { return !scope.Covers(t.spec.Owner) })
		if len(owned) == 0 || scope.Group != "" && owned[0].isFitted() {
			return Page{Tasks: fittedList(owned)}, nil
		}
		return Page{Tasks: summaries(owned, max(listedText, (200<<10)/len(owned)))}, nil
	}
}

func summaries(tasks []*Task, textLimit int) []Snapshot {
	snapshots := []Snapshot{}
	for _, t := range tasks {
		snapshots = append(snapshots, t.summaryWithin(textLimit))
	}
	return snapshots
}

// Cancel implements Store.
func (r *Registry) Cancel(key Key) (bool, error) {
	t, err := r.find(key)
	return err == nil && t.Cancel(), err
}

// Forget implements Store.
func (r *Registry) Forget(key Key) (bool, error) {
	t, err := r.find(key)
	if err != nil {
		return false, err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if t.snapshot.Status.Ended() {
		r.remove(t)
	}
	return t.snapshot.Status.Ended(), nil
}

// Depth implements Store.
func (r *Registry) Depth() (running, waiting int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	running, waiting = r.slots().Depth()
	if r.detached != nil {
		more, _ := r.detached.Depth()
		running += more
	}
	return running, waiting
}

// Retention implements Store.
func (r *Registry) Retention() time.Duration { return 0 }
