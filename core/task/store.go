package task

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
)

// Store keeps tasks. A Registry is the store of one process, and package queue has the one that replicas share.
type Store interface {
	// Start queues a task. After an error nothing runs. The Task is only for its first snapshot.
	Start(Spec, Order) (*Task, error)
	// Adopt makes a task of a plain call that is still running, and reports whether it could.
	Adopt(*Task) bool
	// Read waits as the query says. What it fetches is held until ctx ends.
	Read(context.Context, Query) Reading
	// List returns one page, oldest first. The first has no cursor.
	List(scope Scope, cursor string) Listing
	// Cancel changes the status at once, and then stops the work. It reports false if the task had ended.
	Cancel(Key) (bool, error)
	// Forget drops a task that has ended, and reports whether it had.
	Forget(Key) (bool, error)
	// Depth returns how many tasks run in this process, and how many wait in the store.
	Depth() (running, waiting int)
	// Retention is how long a task is kept after its end, or 0 if that is until the room is needed.
	Retention() time.Duration
	// Close ends the tasks that this process runs, and waits for their processes.
	Close()
}

// The errors of a request that is wrong in itself.
var (
	ErrUnknown = errors.New("no such task")
	ErrCursor  = errors.New("the cursor is not one that this list gave")
)

// Scope is the tasks of one user in one group of tools. A request without a Group means all the user's.
type Scope struct {
	User  string `json:"user,omitempty"`
	Group string `json:"group"`
}

// Covers reports whether a request in this scope may see the tasks of an owner.
func (s Scope) Covers(owner Scope) bool {
	return s.User == owner.User && (s.Group == "" || s.Group == owner.Group)
}

// Key names a task. Outside its scope, a task is unknown.
type Key struct {
	Scope
	ID string
}

// Extra is what a Query wants besides the snapshot.
type Extra int

// Events are due once there is one after the query's From, or the task has ended. The result is due once
// the task's process is gone.
const (
	WithEvents Extra = iota + 1
	WithResult
)

// Query asks for a task.
type Query struct {
	Key
	Extra Extra
	From  int64
	// Patience is how long to wait for the Extra to be due.
	Patience time.Duration
}

// Reading returns a task that has at least what was asked for. It does not block.
type Reading func() (*Task, error)

// Listing returns a page. It does not block.
type Listing func() (Page, error)

// Page holds snapshots with their texts cut short, and the cursor of the next page if there is one.
type Page struct {
	Tasks []Snapshot
	Next  string
}

// Order is a call as its client made it, from which any replica can plan it anew.
type Order struct {
	Tool   string      `json:"tool"`
	Caller call.Caller `json:"caller"`
	// Approved is the digest of the Plan that a person approved.
	Approved  *[sha256.Size]byte `json:"approved,omitempty"`
	Arguments json.RawMessage    `json:"-"`
}

// Taker returns nil if this replica does not serve an order's tool to its caller in that group. Otherwise it
// returns what plans and checks the order, once that has its Arguments.
type Taker func(group string, order Order) func(Order) Spec

// Refused is the Spec of a task that may not run.
func Refused(refusal call.Result) Spec {
	return Spec{Run: func(_ context.Context, t *Task) call.Result {
		t.Update(func(s *Snapshot) { s.ExitError = refusal.Text })
		return refusal
	}}
}
