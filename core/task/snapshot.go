package task

import (
	"encoding/json"
	"fmt"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/plainjson"
)

// MaxText is the most of a task's text that a snapshot holds.
const MaxText = 512 << 10

// Status is where a task stands.
type Status string

// The statuses.
const (
	Queued    Status = "queued"
	Running   Status = "running"
	Done      Status = "done"
	Failed    Status = "error"
	Cancelled Status = "cancelled"
)

// Ended reports whether a status is final.
func (s Status) Ended() bool { return s != Queued && s != Running }

// Snapshot is a task at one moment. Times are milliseconds since the epoch. Clients are sent its View.
type Snapshot struct {
	ID        string   `json:"task_id"`
	Status    Status   `json:"status"`
	Cwd       string   `json:"cwd,omitempty"`
	StartedAt int64    `json:"started_at"`
	EndedAt   int64    `json:"ended_at,omitempty"`
	ExitError string   `json:"exit_error,omitempty"`
	ExitCode  *int     `json:"exit_code,omitempty"`
	Text      string   `json:"text"`
	TextCut   bool     `json:"text_truncated,omitempty"`
	Counters  Counters `json:"counters"`
	Stderr    string   `json:"stderr,omitempty"`
	OutputID  string   `json:"outputId,omitempty"`
	Hint      string   `json:"hint,omitempty"`
	call.Effects
	Details Details `json:"-"`
}

// Details is what a Follower adds to its tasks' snapshots. It is replaced, never changed in place.
type Details interface {
	// View returns a snapshot with these details, as clients see it.
	View(Snapshot) any
	// Brief returns them without their large parts, and Size says about how much those hold.
	Brief() Details
	Size() int
}

// View returns the value whose JSON clients see.
func (s Snapshot) View() any {
	if s.Details == nil {
		return s
	}
	return s.Details.View(s)
}

// Counters are a task's totals.
type Counters struct {
	Events int64
}

// MarshalJSON adds, as zeros, the counters that clients may read from any task.
func (c Counters) MarshalJSON() ([]byte, error) {
	const zeros = `"toolUses":0,"toolResults":0,"inputTokens":0,"outputTokens":0,"costUsd":0`
	return fmt.Appendf(nil, `{"events":%d,%s}`, c.Events, zeros), nil
}

// Progress is what a wait returns. Clients are sent its View.
type Progress struct {
	Snapshot Snapshot          `json:"-"`
	Events   []json.RawMessage `json:"events"`
	// Missed counts the events after the cursor that are no longer kept.
	Missed int64 `json:"missed,omitempty"`
	// More is set where the rest of the events did not fit in the reply.
	More bool `json:"more,omitempty"`
}

// View returns the value whose JSON clients see.
func (p Progress) View() any {
	return struct {
		Shown any `json:"snapshot"`
		Progress
	}{p.Snapshot.View(), p}
}

// Reply is a value as the indented JSON text that task tools answer with.
func Reply(value any) call.Result {
	text, err := plainjson.Text(value, "  ")
	if err != nil {
		return call.Result{Text: err.Error(), IsError: true}
	}
	return call.Result{Text: text}
}
