package call

import (
	"encoding/base64"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/internal/fit"
	"github.com/cli2mcp/cli2mcp/core/proc"
)

// outputHintRoom is for the duration, and for what addOutput says in both forms.
const outputHintRoom = 600

// fitted returns what a result holds of each stream. By default that is as much as leaves the whole
// result within fit.Room, for which it also shortens the verdict.
func (c Checked) fitted(v *verdict, output keeper) (stdout, stderr proc.Output) {
	entry := c.plan.Entry
	within := func(limit int) (stdout, stderr proc.Output) {
		if entry.Stderr != DropStderr {
			stderr = output.stderr.Within(limit)
		}
		return output.stdout.Within(limit), stderr
	}
	if entry.MaxStdout != fit.Shared || entry.Spool == nil {
		return within(proc.MaxEncoded)
	}
	v.Effects = v.Brief()
	draft := *v.Report
	draft.DurationMs = 0 // so that the same output is always cut in the same place
	if len(v.hints) > 0 {
		draft.Hint = BriefHint(strings.Join(v.hints, " "))
		v.hints = []string{draft.Hint}
	}
	return within(fit.Nearly(fit.Room, fit.Room-outputHintRoom, func(limit int) int {
		stdout, stderr := within(limit)
		draft.Stdout = stdout.Text
		draft.Stderr = stderr.Text
		result := Result{Text: draft.text(), Structured: &draft, TextOnly: entry.TextOnly, Note: v.note(v.undoTool)}
		size := entry.shaped(result).size()
		if stdout.Escaped && stdout.Missing == 0 { // then it is attached as well
			size += base64.StdEncoding.EncodedLen(int(output.stdout.Total()))
		}
		return size
	}))
}

func (r Result) size() int {
	if r.TextOnly {
		return fit.Size(r.Text, r.Note)
	}
	return fit.Size(r.Text, r.Note, r.Structured)
}
