package server

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// unsent counts the bytes of replies that clients have yet to take. A reply that may be large is made only
// in a turn, so the count passes its limit by one such reply at most, however many requests are due one.
type unsent struct {
	limit int64
	bytes atomic.Int64
	turn  *semaphore.Weighted
	// shrank wakes the holder of the turn.
	shrank chan struct{}
}

func newUnsent(limit int64) *unsent {
	return &unsent{limit: limit, turn: semaphore.NewWeighted(1), shrank: make(chan struct{}, 1)}
}

func (u *unsent) add(data []byte) { u.bytes.Add(int64(len(data))) }

func (u *unsent) remove(data []byte) {
	u.bytes.Add(-int64(len(data)))
	select {
	case u.shrank <- struct{}{}:
	default:
	}
}

func (u *unsent) isFull() bool { return u.bytes.Load() >= u.limit }

// takeTurn waits until a reply may be made. Unless it fails, endTurn must follow once the reply is counted.
func (u *unsent) takeTurn(ctx context.Context) error {
	if err := u.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	for u.isFull() {
		select {
		case <-u.shrank:
		case <-ctx.Done():
			u.endTurn()
			return ctx.Err()
		}
	}
	return nil
}

func (u *unsent) endTurn() { u.turn.Release(1) }
