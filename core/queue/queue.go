// Package queue keeps tasks, kept output and approvals in NATS JetStream, where replicas share them.
//
// A task has one small record, which every replica follows. A replica runs a command only after NATS has
// confirmed the write that names it in the record, and no other replica ever puts that task back in the queue.
// While a task runs, its events are in its replica's memory, and the others ask for them. At its end they are stored.
package queue

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
	"golang.org/x/sync/semaphore"

	"github.com/cli2mcp/cli2mcp/core/mask"
	"github.com/cli2mcp/cli2mcp/core/task"
)

// Config describes one replica.
type Config struct {
	Address *Address
	// Runner runs the tasks that this replica takes.
	Runner *task.Registry
	// Mask knows the values that must not be stored.
	Mask *mask.Set
	Log  hclog.Logger
}

// Store is a task.Store, a spool.Shared and an approval.Ledger.
type Store struct {
	config Config
	// replica names this process, and no later one.
	replica string
	link    link
	index   index
	reads   *semaphore.Weighted
	// mayTake is sent to when there may be a task to take.
	mayTake chan struct{}

	// open ends when the store starts to close.
	open       context.Context
	startClose context.CancelFunc
	background sync.WaitGroup

	mutex sync.Mutex
	held  map[string]*holding
}

// Open fails if NATS refuses. If it is only away, tasks are refused until it is back.
func Open(config Config) (*Store, error) {
	s := &Store{
		config:  config,
		replica: rand.Text(),
		link:    link{log: config.Log},
		index:   index{byID: map[string]*entry{}},
		reads:   semaphore.NewWeighted(maxReads),
		mayTake: make(chan struct{}, 1),
		held:    map[string]*holding{},
	}
	if err := s.link.connect(config.Address); err != nil {
		return nil, fmt.Errorf("--queue %s: %w", config.Address, err)
	}
	_, lookErr := s.link.conn.Subscribe(lookSubject+s.replica, func(request *nats.Msg) { go s.show(request) })
	_, newsErr := s.link.conn.Subscribe(newsSubject, s.hear)
	_, aliveErr := s.link.conn.Subscribe(aliveSubject+s.replica, func(request *nats.Msg) { _ = request.Respond(nil) })
	if err := errors.Join(lookErr, newsErr, aliveErr); err != nil {
		s.link.conn.Close()
		return nil, err
	}
	s.open, s.startClose = context.WithCancel(context.Background())
	s.background.Go(s.maintain)
	return s, nil
}

// learn takes in a record that NATS holds.
func (s *Store) learn(r record) {
	isNews := s.index.put(&r)
	if !isNews {
		return
	}
	if r.isWaiting() {
		s.nudge()
	}
	s.stopIfEnded(r.id())
}

// Cancel implements task.Store. The task's replica sees the record, and ends the process.
func (s *Store) Cancel(key task.Key) (bool, error) {
	r, err := s.load(key)
	if err != nil {
		return false, err
	}
	var unused *blob
	cancelled, err := s.change(r, func(r *record) bool {
		if r.Summary.Status.Ended() {
			return false
		}
		unused = nil
		r.end(task.Cancelled)
		if r.Replica == "" {
			unused = r.Arguments
			r.release()
		}
		return true
	})
	if cancelled {
		s.link.dropBlob(arguments, unused)
	}
	return cancelled, err
}

// Forget implements task.Store.
func (s *Store) Forget(key task.Key) (bool, error) {
	r, err := s.load(key)
	if err != nil {
		return false, err
	}
	var parts *blob
	forgotten, err := s.change(r, func(r *record) bool {
		if !r.Summary.Status.Ended() {
			return false
		}
		parts = r.Parts
		r.forget()
		return true
	})
	if forgotten {
		s.link.dropBlob(results, parts)
	}
	return forgotten, err
}

// Depth implements task.Store.
func (s *Store) Depth() (running, waiting int) {
	for _, r := range s.index.liveRecords() {
		if r.Summary.Status == task.Queued {
			waiting++
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, held := range s.held {
		if held.task != nil {
			running++
		}
	}
	return running, waiting
}

// Retention implements task.Store. An operator may have changed the stream's.
func (s *Store) Retention() time.Duration {
	stream := s.link.session.Load().streams[records]
	if stream == nil {
		return retention
	}
	return cmp.Or(stream.CachedInfo().Config.MaxAge, retention)
}

// startInBackground starts work that Close waits for. It reports false if the store is closing already.
func (s *Store) startInBackground(work func()) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.open.Err() != nil {
		return false
	}
	s.background.Go(work)
	return true
}

// Close ends this replica's tasks as errors. Those in the queue stay for the others.
func (s *Store) Close() {
	s.mutex.Lock()
	s.startClose()
	s.mutex.Unlock()
	s.background.Wait()
	s.link.conn.Close()
}
