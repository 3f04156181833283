package task

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/proc"
)

// Parts is a task as it travels between replicas. A reader fetches only the parts that it needs.
// Details do not travel.
type Parts struct {
	Snapshot json.RawMessage `json:"snapshot,omitempty"`
	Events   json.RawMessage `json:"events,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
}

type snapshotPart struct {
	Snapshot  Snapshot      `json:"snapshot"`
	TextLimit int           `json:"textLimit"`
	Text      *proc.Capture `json:"text"`
	Stderr    *proc.Capture `json:"stderr"`
}

// storedEvent is a Piece of Output, or any other Event.
type storedEvent struct {
	Seq    int64           `json:"seq"`
	Time   int64           `json:"ts"`
	Piece  piece           `json:"piece,omitempty"`
	Output []byte          `json:"output,omitempty"`
	Event  json.RawMessage `json:"event,omitempty"`
}

type resultPart struct {
	Text       string           `json:"text"`
	Structured json.RawMessage  `json:"structured,omitempty"`
	Note       string           `json:"note,omitempty"`
	Attachment *call.Attachment `json:"attachment,omitempty"`
	IsError    bool             `json:"isError,omitempty"`
}

// Parts returns the task as it is now, with the events after from.
func (t *Task) Parts(from int64) Parts {
	t.registry.mutex.Lock()
	now := t.draft()
	newer := t.log.last(max(t.snapshot.Counters.Events-max(from, 0), 0), t.log.size)
	result := t.result
	textLimit := t.spec.TextLimit
	t.registry.mutex.Unlock()

	stored := resultPart{Text: result.Text, Note: result.Note, Attachment: result.Attachment, IsError: result.IsError}
	if result.Structured != nil && !result.TextOnly {
		stored.Structured = toJSON(result.Structured)
	}
	return Parts{
		Snapshot: toJSON(snapshotPart{now.snapshot, textLimit, now.text, now.stderr}),
		Events:   toJSON(newer.stored()),
		Result:   toJSON(stored),
	}
}

func toJSON(value any) json.RawMessage {
	encoded, _ := json.Marshal(value) // a task holds only what clients are sent as JSON
	return encoded
}

func (e excerpt) stored() (events []storedEvent) {
	output := e.output
	for _, entry := range e.entries {
		event := storedEvent{Seq: entry.Seq, Time: entry.Time}
		if kind, ok := entry.Event.(piece); ok {
			event.Piece = kind
			event.Output = output[:entry.size]
			output = output[entry.size:]
		} else {
			event.Event = toJSON(entry.Event)
		}
		events = append(events, event)
	}
	return events
}

// Restore returns a copy of a task, for reading. The summary says how it ended, whatever its parts say.
// Without parts, the copy has only what the summary has.
func Restore(summary Snapshot, parts Parts) (*Task, error) {
	head := snapshotPart{Snapshot: summary, Text: proc.NewCapture(fit.Room), Stderr: proc.NewCapture(fit.Room)}
	_, _ = head.Text.Write([]byte(summary.Text))
	result := resultPart{Text: cmp.Or(summary.ExitError, summary.Hint, "The task is "+string(summary.Status)+".")}
	result.IsError = true
	var events []storedEvent
	if parts.Snapshot != nil {
		head = snapshotPart{Text: head.Text, Stderr: head.Stderr}
	}
	if parts.Result != nil {
		result = resultPart{}
	}
	err := errors.Join(fromJSON(parts.Snapshot, &head), fromJSON(parts.Events, &events), fromJSON(parts.Result, &result))
	if err != nil {
		return nil, err
	}
	t := &Task{
		registry: &Registry{}, id: summary.ID, spec: Spec{TextLimit: head.TextLimit},
		snapshot: head.Snapshot, text: head.Text, stderr: head.Stderr,
		result: call.Result{Text: result.Text, Note: result.Note, Attachment: result.Attachment, IsError: result.IsError},
	}
	if result.Structured != nil {
		t.result.Structured = result.Structured
	}
	for _, event := range events {
		t.log.restore(event)
	}
	t.endAs(summary, parts.Snapshot != nil)
	return t, nil
}

// endAs gives a copy the end that its store gave it, where that is not what became of its process.
func (t *Task) endAs(summary Snapshot, hasParts bool) {
	if !summary.Status.Ended() || hasParts && t.snapshot.Status == summary.Status {
		return
	}
	t.snapshot.Status = summary.Status
	t.snapshot.EndedAt = summary.EndedAt
	t.snapshot.ExitError = summary.ExitError
	if summary.Status != Failed {
		return
	}
	t.snapshot.Counters = summary.Counters
	t.result = call.Result{Text: summary.ExitError, IsError: true}
	last := toJSON(failure{"error", summary.ExitError})
	t.log.restore(storedEvent{Seq: summary.Counters.Events, Time: summary.EndedAt, Event: last})
}

func fromJSON(part json.RawMessage, into any) error {
	if part == nil {
		return nil
	}
	return json.Unmarshal(part, into)
}

func (l *eventLog) restore(event storedEvent) {
	entry := Entry{Seq: event.Seq, Time: event.Time, Event: event.Event}
	if event.Piece != "" {
		entry.Event = event.Piece
		entry.size = len(event.Output)
		l.output.Write(event.Output)
	}
	l.entries = append(l.entries, entry)
}
