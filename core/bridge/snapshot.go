package bridge

import (
	"encoding/json"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/task"
)

// Snapshot is one of Claude's tasks, as clients see it.
type Snapshot struct {
	ID          string      `json:"task_id"`
	Status      task.Status `json:"status"`
	Cwd         string      `json:"cwd,omitempty"`
	SessionID   string      `json:"session_id,omitempty"`
	Model       string      `json:"model,omitempty"`
	StartedAt   int64       `json:"started_at"`
	EndedAt     int64       `json:"ended_at,omitempty"`
	ExitError   string      `json:"exit_error,omitempty"`
	ExitCode    *int        `json:"exit_code,omitempty"`
	Text        string      `json:"text"`
	TextCut     bool        `json:"text_truncated,omitempty"`
	CurrentTool string      `json:"current_tool,omitempty"`
	Counters    Counters    `json:"counters"`
	Hint        string      `json:"hint,omitempty"`
	call.Effects

	PermissionDenials []json.RawMessage `json:"permission_denials,omitempty"`
}

// Counters are a task's totals.
type Counters struct {
	Events       int64   `json:"events"`
	ToolUses     int     `json:"toolUses"`
	ToolResults  int     `json:"toolResults"`
	InputTokens  int64   `json:"inputTokens"`
	OutputTokens int64   `json:"outputTokens"`
	CostUSD      float64 `json:"costUsd"`
}

// details holds the fields of a Snapshot that only Claude's tasks have.
type details Snapshot

// withDetails returns an update of a task's snapshot that changes its details.
func withDetails(change func(*details)) func(*task.Snapshot) {
	return func(s *task.Snapshot) {
		changed, _ := s.Details.(details)
		change(&changed)
		s.Details = changed
	}
}

func (d details) View(s task.Snapshot) any {
	view := Snapshot(d)
	view.ID = s.ID
	view.Status = s.Status
	view.Cwd = s.Cwd
	view.StartedAt = s.StartedAt
	view.EndedAt = s.EndedAt
	view.ExitError = s.ExitError
	view.ExitCode = s.ExitCode
	view.Text = s.Text
	view.TextCut = s.TextCut
	view.Counters.Events = s.Counters.Events
	view.Hint = s.Hint
	view.Effects = s.Effects
	if s.Status.Ended() {
		view.CurrentTool = ""
	}
	return view
}

func (d details) Brief() task.Details {
	d.PermissionDenials = nil
	return d
}

func (d details) Size() (size int) {
	for _, denial := range d.PermissionDenials {
		size += len(denial)
	}
	return size
}
