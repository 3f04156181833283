package task

import (
	"encoding/json"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/proc"
)

const (
	// maxPiece is the most output in one event, so that any event fits in a reply with all its escapes.
	maxPiece = 2 << 10
	// textBesideEvents is how much of each stream a snapshot keeps where events want the room.
	textBesideEvents = 1 << 10
)

// isFitted reports whether the task's replies are sized for clients, for want of a limit from the user.
func (t *Task) isFitted() bool { return t.spec.TextLimit == 0 }

// draft is a copy of a task's state, which can be cut to size without holding up the task.
type draft struct {
	snapshot     Snapshot
	text, stderr *proc.Capture
}

func (t *Task) draft() draft { return draft{t.snapshot, t.text.Clone(), t.stderr.Clone()} }

// within keeps up to limit bytes of each stream.
func (d draft) within(limit int) Snapshot {
	snapshot := d.snapshot
	kept := d.text.Within(limit)
	snapshot.Text = kept.Text
	snapshot.TextCut = kept.Missing > 0
	if snapshot.Stderr != "" {
		snapshot.Stderr = d.stderr.Within(limit).Text
	}
	snapshot.ExitError = text.Shorten(snapshot.ExitError, max(limit, listedText))
	snapshot.Hint = call.BriefHint(snapshot.Hint)
	snapshot.Effects = snapshot.Brief()
	return snapshot
}

// fitted returns the fullest snapshot of which reply makes a result that fits.
func (d draft) fitted(reply func(Snapshot) call.Result) Snapshot {
	return d.within(fit.Largest(fit.Room, func(limit int) bool { return fits(reply(d.within(limit))) }))
}

// progress gives the room to the events first, and always takes one.
func (d draft) progress(events []json.RawMessage, missed int64) Progress {
	progress := Progress{Snapshot: d.within(textBesideEvents), Missed: missed, More: true}
	count := fit.Largest(len(events), func(count int) bool {
		progress.Events = events[:count]
		return fits(Reply(progress.View()))
	})
	progress.Events = events[:max(count, min(len(events), 1))]
	progress.Snapshot = d.fitted(func(snapshot Snapshot) call.Result {
		progress.Snapshot = snapshot
		return Reply(progress.View())
	})
	return progress
}

// fittedList cuts the tasks' texts until their list fits, or until nothing is left of them.
func fittedList(tasks []*Task) []Snapshot {
	const leastSize = 400 // of one snapshot in a reply
	most := max(fit.Room/max(len(tasks), 1)-leastSize, 0)
	if most == 0 {
		return summaries(tasks, 0)
	}
	return summaries(tasks, fit.Largest(most, func(limit int) bool {
		return fits(Reply(map[string][]Snapshot{"tasks": summaries(tasks, limit)}))
	}))
}

func fits(result call.Result) bool { return fit.Size(result.Text, result.Structured) <= fit.Room }
