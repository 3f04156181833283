package queue

import (
	"context"
	"errors"
	"io"
	"math"
	"regexp"

	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/task"
)

// maxReads bounds the tasks that have been fetched for replies which are not sent yet.
const maxReads = 32

const (
	partsDropped = "The queue has dropped the rest of this task's result, to make room."
	noAnswer     = "The replica that runs this task does not answer. If that lasts, the task will end as an error."
)

// Read implements task.Store.
func (s *Store) Read(ctx context.Context, query task.Query) task.Reading {
	found, err := s.read(ctx, query)
	return func() (*task.Task, error) { return found, err }
}

func (s *Store) read(ctx context.Context, query task.Query) (*task.Task, error) {
	patience, cancel := context.WithTimeout(ctx, query.Patience)
	defer cancel()
	for {
		r, err := s.loadWhenDue(patience, query)
		if err == nil {
			err = s.reads.Acquire(ctx, 1)
		}
		if err != nil {
			return nil, err
		}
		found, isWhole, err := s.fetch(ctx, r, query)
		if isWhole || err != nil || patience.Err() != nil {
			context.AfterFunc(ctx, func() { s.reads.Release(1) })
			return found, err
		}
		s.reads.Release(1)
		pause, cancel := context.WithTimeout(patience, retryTime)
		s.index.await(pause, r, math.MaxInt64)
		cancel()
	}
}

func (s *Store) loadWhenDue(patience context.Context, query task.Query) (record, error) {
	from := max(query.From, 0)
	if query.Extra != task.WithEvents {
		from = math.MaxInt64
	}
	r, err := s.load(query.Key)
	for {
		_, events := s.index.get(query.ID)
		hasEvents := query.Extra == task.WithEvents && (events > from || r.Summary.Status.Ended())
		if err != nil || !r.isLive() || hasEvents || patience.Err() != nil {
			return r, err
		}
		s.index.await(patience, r, from)
		if latest, _ := s.index.get(query.ID); latest != nil && latest.isKnown() && patience.Err() == nil {
			r = *latest
		} else {
			r, err = s.load(query.Key)
		}
	}
}

// fetch reports whether it got more than the record has, or that is all there is.
func (s *Store) fetch(ctx context.Context, r record, query task.Query) (_ *task.Task, isWhole bool, err error) {
	if r.Replica == "" || r.Summary.Status == task.Queued {
		found, err := s.fetchStored(r, query.Extra)
		return found, true, err
	}
	asked := look{ID: r.id(), From: math.MaxInt64}
	if query.Extra == task.WithEvents {
		asked.From = max(query.From, 0)
	}
	parts, lookErr := s.partsAt(ctx, r.Replica, asked)
	if lookErr == nil && parts.Snapshot != nil {
		found, err := task.Restore(r.Summary, parts)
		return found, true, err
	}
	r, err = s.load(query.Key)
	if err != nil {
		return nil, false, err
	}
	if r.Replica == "" {
		found, err := s.fetchStored(r, query.Extra)
		return found, true, err
	}
	if lookErr != nil && !r.Summary.Status.Ended() {
		r.Summary.Hint = noAnswer
	}
	r.Summary.Counters.Events = min(r.Summary.Counters.Events, asked.From) // those after it are not missed yet
	found, err := task.Restore(r.Summary, task.Parts{})
	return found, r.Summary.Status.Ended(), err
}

func (s *Store) fetchStored(r record, extra task.Extra) (*task.Task, error) {
	parts, err := s.storedParts(r, extra)
	if errors.Is(err, errMissing) {
		r.Summary.Hint = partsDropped
		return task.Restore(r.Summary, task.Parts{})
	}
	if err != nil {
		return nil, err
	}
	return task.Restore(r.Summary, parts)
}

func (s *Store) storedParts(r record, extra task.Extra) (parts task.Parts, err error) {
	if r.Parts == nil && r.Lengths[0] > 0 {
		return parts, errMissing
	}
	if r.Parts == nil {
		return parts, nil
	}
	data := s.link.openBlob(results, r.id(), r.Parts)
	read := func(offset, length int64) ([]byte, error) {
		return io.ReadAll(io.NewSectionReader(data, offset, length))
	}
	parts.Snapshot, err = read(0, r.Lengths[0])
	switch {
	case err != nil:
	case extra == task.WithResult:
		parts.Result, err = read(r.Lengths[0], r.Lengths[1])
	case extra == task.WithEvents:
		parts.Events, err = read(r.Lengths[0]+r.Lengths[1], r.Lengths[2])
	}
	return parts, err
}

// List implements task.Store. A page holds what fits in a reply.
func (s *Store) List(scope task.Scope, cursor string) task.Listing {
	page, err := s.page(scope, cursor)
	return func() (task.Page, error) { return page, err }
}

func (s *Store) page(scope task.Scope, cursor string) (page task.Page, err error) {
	if cursor != "" && !regexp.MustCompile(`^\d{19}\.[0-9a-f-]{36}$`).MatchString(cursor) {
		return page, task.ErrCursor
	}
	if err := s.catchUp(); err != nil {
		return page, err
	}
	const most, indentation = 200, 120
	room := fit.Room
	found := s.index.after(cursor, scope, most+1)
	for i, r := range found {
		room -= fit.Size(task.Reply(r.Summary).Text) + indentation
		if i == most || room < 0 && i > 0 {
			page.Next = found[i-1].Place
			break
		}
		page.Tasks = append(page.Tasks, r.Summary)
	}
	return page, nil
}

// catchUp returns once the index has all that was written before.
func (s *Store) catchUp() error {
	state, err := s.link.state(records)
	if err != nil || state.Msgs == 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(s.link.session.Load().ctx, 3*answerTime)
	defer cancel()
	if s.index.reach(ctx, state.LastSeq) < state.LastSeq {
		return errDown
	}
	return nil
}
