package task

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/cli2mcp/cli2mcp/core/proc"
)

// Limits on the events that one task keeps.
const (
	maxEvents     = 5000
	maxEventBytes = 1 << 20
	eventOverhead = 96
)

// Entry is an event with its number, which starts at 1.
type Entry struct {
	Seq   int64 `json:"seq"`
	Time  int64 `json:"ts"`
	Event any   `json:"event"`

	size int
}

// Delta is the event for more text, thinking or standard error.
type Delta struct {
	Type  string `json:"type"`
	Delta string `json:"delta"`
}

// piece stands for a Delta of this type, whose bytes are in the log's buffer.
type piece string

// eventLog keeps a task's latest events. Output lies in one buffer that is used again and again:
// on a busy machine, a flood would make garbage faster than it is collected.
type eventLog struct {
	entries []Entry
	output  bytes.Buffer
	size    int
}

func (l *eventLog) add(seq int64, event any, size int) {
	l.entries = append(l.entries, Entry{seq, time.Now().UnixMilli(), event, size})
	l.size += size + eventOverhead
	for len(l.entries) > maxEvents || l.size > maxEventBytes && len(l.entries) > 1 {
		l.output.Next(l.entries[0].outputSize())
		l.size -= l.entries[0].size + eventOverhead
		l.entries[0] = Entry{}
		l.entries = l.entries[1:]
	}
	if l.output.Cap() > 8*max(l.output.Len(), maxEventBytes) { // one huge event has gone
		l.shrink()
	}
}

func (l *eventLog) shrink() { l.output = *bytes.NewBuffer(bytes.Clone(l.output.Bytes())) }

func (e Entry) outputSize() int {
	if _, ok := e.Event.(piece); ok {
		return e.size
	}
	return 0
}

// excerpt is a copy of a log's last entries, with as much of their output as a reply has room for.
type excerpt struct {
	entries []Entry
	output  []byte
	room    int
}

func (l *eventLog) last(count int64, room int) excerpt {
	entries := l.entries[max(int64(len(l.entries))-count, 0):]
	start := l.output.Len()
	for _, entry := range entries {
		start -= entry.outputSize()
	}
	output := l.output.Bytes()[start:]
	if len(entries) > 0 {
		output = output[:min(len(output), max(room, entries[0].outputSize()))]
	}
	return excerpt{slices.Clone(entries), bytes.Clone(output), room}
}

// encode returns the entries that fit, and always the first.
func (e excerpt) encode() []json.RawMessage {
	events := []json.RawMessage{}
	size := 0
	for _, entry := range e.entries {
		if entry.outputSize() > len(e.output) {
			break
		}
		if kind, ok := entry.Event.(piece); ok {
			entry.Event = Delta{string(kind), proc.Escape(e.output[:entry.size])}
			e.output = e.output[entry.size:]
		}
		encoded, _ := json.Marshal(entry) // events hold only what was decoded from JSON, or text
		size += len(encoded)
		if size > e.room && len(events) > 0 {
			break
		}
		events = append(events, encoded)
	}
	return events
}
