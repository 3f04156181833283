package server

import (
	"sync"

	"golang.org/x/sync/semaphore"
)

// maxUserBytes is one named user's part of maxRequestBytes. The heaviest request fits in it.
const maxUserBytes = 64 << 20

// portions holds a budget of bytes for each user who has a request in hand. The zero value is ready.
type portions struct {
	mutex  sync.Mutex
	byUser map[string]*portion
}

type portion struct {
	budget   *semaphore.Weighted
	requests int
}

// open returns one request's share of its user's budget, and the function that gives it back. A caller
// with no name has no budget, and gets nil.
func (p *portions) open(user string) (held *share, done func()) {
	if user == "" {
		return nil, func() {}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.byUser == nil {
		p.byUser = map[string]*portion{}
	}
	own := p.byUser[user]
	if own == nil {
		own = &portion{budget: semaphore.NewWeighted(maxUserBytes)}
		p.byUser[user] = own
	}
	own.requests++
	held = &share{budget: own.budget}
	return held, func() {
		held.release()
		p.mutex.Lock()
		defer p.mutex.Unlock()
		own.requests--
		if own.requests == 0 {
			delete(p.byUser, user)
		}
	}
}
