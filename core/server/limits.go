package server

import "golang.org/x/sync/semaphore"

// Limits on what clients can make the server hold.
const (
	// MaxRequest is the longest message that is read.
	MaxRequest = 16 << 20
	// maxEnvelope bounds a message without a call's arguments, and maxID its id and progress token.
	maxEnvelope = 1 << 20
	maxID       = 1 << 10

	// maxRequestBytes bounds all unanswered requests, by tool.Weight. The first freeBytes of each are
	// not counted, so that a cancellation always gets in.
	maxRequestBytes = 96 << 20
	freeBytes       = 4 << 10

	// maxInFlight bounds the unanswered requests. It is above the sum of the calls that wait for a slot and
	// the requests that wait for anything else, again so that a cancellation gets in.
	maxInFlight = 4096
	maxQueued   = 1024
	maxWaits    = 2048
	// maxPerUser is one named user's part of maxInFlight.
	maxPerUser = 512

	maxBatch = 1024
	// maxBatchReply leaves room under the 10 MiB at which clients drop the connection.
	maxBatchReply = 9 << 20
	// maxBatchBytes bounds the replies of all unfinished batches.
	maxBatchBytes = 32 << 20
)

// share is what one holder has of a budget. It is not safe for concurrent use.
type share struct {
	budget *semaphore.Weighted
	size   int
}

// growTo reports whether the budget had room for the share to be at least that large.
func (s *share) growTo(size int) bool {
	if size <= s.size {
		return true
	}
	if !s.budget.TryAcquire(int64(size - s.size)) {
		return false
	}
	s.size = size
	return true
}

// release gives it all back. It may be called again.
func (s *share) release() {
	s.budget.Release(int64(s.size))
	s.size = 0
}
