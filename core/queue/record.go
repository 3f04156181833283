package queue

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/cli2mcp/cli2mcp/core/task"
)

// record is the small part of a task that every replica follows. It changes only by a write that names
// the revision which it replaces, so of two replicas that take a task, one fails.
type record struct {
	Version int        `json:"version"`
	Owner   task.Scope `json:"owner"`
	// Place orders the queue and the lists.
	Place   string        `json:"place"`
	Written time.Time     `json:"written"`
	Summary task.Snapshot `json:"summary"`
	// Replica is set while one answers for the task: until it is in the queue, and from when it is taken
	// until its process is gone.
	Replica string `json:"replica,omitempty"`

	// These are set in a task that went through the queue, until its end. Size is what its arguments weigh.
	Order     *task.Order `json:"order,omitempty"`
	Arguments *blob       `json:"arguments,omitempty"`
	Size      int         `json:"size,omitempty"`

	// Parts holds the snapshot, the result and the events of a task that ran, with those lengths.
	Parts     *blob    `json:"parts,omitempty"`
	Lengths   [3]int64 `json:"lengths,omitzero"`
	Forgotten bool     `json:"forgotten,omitempty"`

	revision uint64
}

const (
	placeFormat = "%019d.%s"
	// maxLength is more than the arguments or any one part of a task can have.
	maxLength = 256 << 20
)

func (s *Store) newRecord(owner task.Scope, summary task.Snapshot) record {
	place := fmt.Sprintf(placeFormat, time.Now().UnixNano(), summary.ID)
	return record{Version: version, Owner: owner, Place: place, Summary: summary, Replica: s.replica}
}

func (r *record) id() string { return r.Summary.ID }

func (r *record) isKnown() bool { return r.Version == version && !r.Forgotten }

func (r *record) isLive() bool { return r.isKnown() && (r.Replica != "" || !r.Summary.Status.Ended()) }

func (r *record) isWaiting() bool {
	return r.isLive() && r.Replica == "" && r.Order != nil && r.Arguments != nil
}

// release says that no replica answers for the task any more.
func (r *record) release() {
	r.Replica = ""
	if r.Summary.Status.Ended() {
		r.Order = nil
		r.Arguments = nil
	}
}

func (r *record) end(status task.Status) {
	r.Summary.Status = status
	r.Summary.EndedAt = time.Now().UnixMilli()
}

// fail ends a task with one more event than it had, which gives the reason.
func (r *record) fail(reason string, events int64) {
	r.end(task.Failed)
	r.Summary.ExitError = reason
	r.Summary.Counters.Events = events + 1
}

func (r *record) forget() {
	onlyID := task.Snapshot{ID: r.id()}
	*r = record{Version: version, Place: r.Place, Summary: onlyID, Forgotten: true, revision: r.revision}
}

// decodeRecord gives one that cannot be read no version.
func decodeRecord(id string, revision uint64, data []byte) record {
	var r record
	err := json.Unmarshal(data, &r)
	if r.Version == version && (err != nil || !r.isSound()) {
		r.Version = 0
	}
	r.Summary.ID = id
	r.revision = revision
	return r
}

// isSound reports whether a replica can act on the record's numbers. Every replica reads it, so one that
// made a replica crash would do so to all.
func (r *record) isSound() bool {
	isLength := func(length int64) bool { return length >= 0 && length <= maxLength }
	if r.Arguments != nil && !isLength(r.Arguments.Size) {
		return false
	}
	return r.Place != "" && isLength(r.Lengths[0]) && isLength(r.Lengths[1]) && isLength(r.Lengths[2])
}

// write replaces the revision that r was read at.
func (s *Store) write(r record) (record, error) {
	r.Written = time.Now()
	data, err := json.Marshal(r)
	if err != nil {
		return r, err
	}
	r.revision, err = s.link.replace(records, r.id(), r.revision, data)
	if err == nil {
		s.learn(r)
	}
	return r, err
}

// load asks NATS, since another replica's last write may not be in the index yet.
func (s *Store) load(key task.Key) (record, error) {
	if parsed, err := uuid.Parse(key.ID); err != nil || parsed.String() != key.ID {
		return record{}, task.ErrUnknown
	}
	message, err := s.link.last(records, key.ID)
	if errors.Is(err, errMissing) {
		return record{}, task.ErrUnknown
	}
	if err != nil {
		return record{}, err
	}
	r := decodeRecord(key.ID, message.Sequence, message.Data)
	s.learn(r)
	switch {
	case r.Forgotten || !key.Covers(r.Owner):
		return record{}, task.ErrUnknown
	case r.Version != version:
		return record{}, otherVersion(r.Version)
	}
	return r, nil
}

func (r *record) key() task.Key { return task.Key{Scope: r.Owner, ID: r.id()} }

// change writes what edit makes of a record, and starts again if another replica wrote first.
// It reports false if edit did.
func (s *Store) change(r record, edit func(*record) bool) (bool, error) {
	for {
		key := r.key()
		if !edit(&r) {
			return false, nil
		}
		_, err := s.write(r)
		if !errors.Is(err, errConflict) {
			return err == nil, err
		}
		r, err = s.load(key)
		if err != nil {
			return false, err
		}
	}
}
