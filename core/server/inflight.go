package server

import (
	"context"
	"errors"
	"sync"
)

var (
	errCancelledByClient = errors.New("cancelled by the client")
	errIDInUse           = errors.New("a request with this id is still running")
	errTooManyRequests   = errors.New("too many requests are unanswered")
)

// inFlight knows the unanswered requests, so that a cancellation can find them.
type inFlight struct {
	mutex sync.Mutex
	count int
	// byUser counts those of each user who has any.
	byUser  map[string]int
	cancels map[requestKey]*context.CancelCauseFunc
}

type requestKey struct {
	user, session, id string
}

func (p *peer) key(id string) requestKey { return requestKey{p.caller.User, p.session, id} }

// begin returns the context of a request, and the function to call when it is answered.
func (f *inFlight) begin(from *peer, r *request) (ctx context.Context, end func(), err error) {
	key := from.key(string(r.id))
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if from.header == nil && f.cancels[key] != nil { // on stdio only the id tells two replies apart
		return nil, nil, errIDInUse
	}
	if f.count >= maxInFlight || key.user != "" && f.byUser[key.user] >= maxPerUser {
		return nil, nil, errTooManyRequests
	}
	if f.cancels == nil {
		f.cancels = map[requestKey]*context.CancelCauseFunc{}
		f.byUser = map[string]int{}
	}
	ctx, cancel := context.WithCancelCause(from.ctx)
	f.count++
	f.byUser[key.user]++
	if key.session != "" {
		f.cancels[key] = &cancel
	}
	end = func() {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.count--
		f.byUser[key.user]--
		if f.byUser[key.user] == 0 {
			delete(f.byUser, key.user)
		}
		if f.cancels[key] == &cancel {
			delete(f.cancels, key)
		}
		cancel(nil)
	}
	return ctx, end, nil
}

func (f *inFlight) cancel(key requestKey) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if cancel := f.cancels[key]; cancel != nil {
		(*cancel)(errCancelledByClient)
	}
}
