package queue

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/cli2mcp/cli2mcp/core/task"
)

const (
	tidyInterval = time.Second
	// maxSilence is how many times in a row a replica may fail to answer. The count starts again with each session,
	// so that time without NATS counts against none.
	maxSilence = 10
)

const (
	replicaLost = "The replica that ran this task has died, or lost touch with the queue. " +
		"The command may have done part or all of its work, and is not run again."
	neverQueued = "Nothing was run: the replica that accepted this task died before it was in the queue."
	neverTaken  = "Nothing was run: for too long, no replica that serves this tool to this user had room."
)

// maintain follows the records in one session after another, until the store closes.
func (s *Store) maintain() {
	var complaint string
	for s.open.Err() == nil {
		if current := s.link.session.Load(); current.ctx.Err() == nil {
			s.follow(current)
			complaint = ""
			continue
		}
		time.Sleep(retryTime)
		err := s.link.resume()
		if err == nil {
			s.config.Log.Info("NATS can be reached")
		} else if !errors.Is(err, errDown) && err.Error() != complaint {
			complaint = err.Error()
			s.config.Log.Warn("NATS cannot be used", "cause", err)
		}
	}
}

// follow reads the records from the start, since NATS may have come back with others than it had.
func (s *Store) follow(current *session) {
	s.index.dropBefore(math.MaxUint64)
	s.index.advance(0)
	stop, err := s.consume(current)
	if err != nil {
		current.end(err)
	} else {
		defer stop()
	}
	ticker := time.NewTicker(tidyInterval)
	defer ticker.Stop()
	upkeep := upkeep{Store: s, session: current}
	for {
		select {
		case <-s.open.Done():
			return
		case <-current.ctx.Done():
			s.config.Log.Warn(awayWarning, "cause", context.Cause(current.ctx))
			return
		case <-ticker.C:
			upkeep.tidy()
		}
	}
}

func (s *Store) consume(current *session) (stop func(), err error) {
	ctx, cancel := context.WithTimeout(current.ctx, answerTime)
	defer cancel()
	consumer, err := current.streams[records].CreateConsumer(ctx, jetstream.ConsumerConfig{
		AckPolicy: jetstream.AckNonePolicy, InactiveThreshold: 30 * time.Second, MemoryStorage: true, Replicas: 1,
	})
	if err != nil {
		return nil, err
	}
	var count uint64
	consuming, err := consumer.Consume(func(message jetstream.Msg) {
		count++
		about, err := message.Metadata()
		if err != nil || about.Sequence.Consumer != count {
			current.end(errors.New("a record was lost on the way"))
		}
		if current.ctx.Err() != nil {
			return
		}
		id := strings.TrimPrefix(message.Subject(), records.subject(""))
		s.learn(decodeRecord(id, about.Sequence.Stream, message.Data()))
		s.index.advance(about.Sequence.Stream)
	}, jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) { current.end(err) }))
	if err != nil {
		return nil, err
	}
	return consuming.Stop, nil
}

// upkeep is what every replica does for all tasks. A write that fails is left to the next round.
type upkeep struct {
	*Store
	session *session
	// silence counts the rounds in which each replica has not answered.
	silence map[string]int
	// followed is how far the index was in the last round, and stalls for how many it has been behind there.
	followed uint64
	stalls   int
}

func (u *upkeep) tidy() {
	state, err := u.link.state(records)
	if err != nil {
		return
	}
	u.checkProgress(state)
	u.index.dropBefore(state.FirstSeq)
	live := u.index.liveRecords()
	u.callTheRoll(live)
	for _, latest := range live {
		r := *latest
		if u.open.Err() == nil && u.revise(&r, state) {
			_, _ = u.write(r)
		}
	}
	u.nudge() // the tools may have changed
}

func (u *upkeep) checkProgress(state jetstream.StreamState) {
	followed := u.index.reach(u.open, 0)
	u.stalls++
	if followed != u.followed || followed >= state.LastSeq || state.Msgs == 0 {
		u.stalls = 0
	}
	u.followed = followed
	if u.stalls > int(answerTime/tidyInterval) {
		u.session.end(errors.New("the records have stopped coming"))
	}
}

func (u *upkeep) callTheRoll(live []*record) {
	answered := map[string]*bool{}
	var calls sync.WaitGroup
	for _, r := range live {
		if r.Replica != "" && r.Replica != u.replica && answered[r.Replica] == nil {
			answer := new(false)
			answered[r.Replica] = answer
			calls.Go(func() { *answer = u.isAlive(r.Replica) })
		}
	}
	calls.Wait()
	before := u.silence
	u.silence = map[string]int{}
	for replica, answer := range answered {
		if !*answer {
			u.silence[replica] = before[replica] + 1
		}
	}
}

// revise reports whether a record should be written, as it leaves it.
func (u *upkeep) revise(r *record, state jetstream.StreamState) bool {
	_, events := u.index.get(r.id())
	held := u.holdingOf(r.id())
	switch {
	case r.Replica == u.replica && held == nil:
		takeBack(r)
		return true
	case u.silence[r.Replica] > maxSilence:
		u.config.Log.Warn("a task's replica is lost", "task", r.id())
		giveUp(r, events)
		return true
	case r.isWaiting() && time.Since(time.UnixMilli(r.Summary.StartedAt)) > u.Retention()/2:
		r.fail(neverTaken, events)
		r.release()
		return true
	case held != nil && held.task != nil && r.Summary.Status == task.Running:
		now := held.task.Summary()
		if now.Status == task.Running && now.Counters != r.Summary.Counters {
			r.Summary = now
			return true
		}
	}
	// The stream drops what was written longest ago, which must not be a task that has yet to end.
	return time.Since(r.Written) > u.Retention()/4 || r.revision+maxRecords/2 < state.LastSeq
}

// takeBack undoes a write of this replica's that NATS made and did not confirm, so that nothing was started for it.
func takeBack(r *record) {
	switch {
	case r.Summary.Status.Ended():
		r.release()
	case r.Summary.Status == task.Running && r.Order != nil:
		r.Summary.Status = task.Queued
		r.release()
	default: // its client was refused, and never had its id
		r.forget()
	}
}

func giveUp(r *record, events int64) {
	switch r.Summary.Status {
	case task.Running:
		r.fail(replicaLost, events)
	case task.Queued:
		r.fail(neverQueued, events)
	}
	r.release()
}
