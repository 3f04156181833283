package call

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/undo"
)

const undoQuestion = "Allow %s to put back the files that a call changed? This shows them:\n\n" +
	"    cli2mcp undo --diff %s\n"

// Undo answers the entry's undo tool.
func Undo(entry *Entry, id string, caller Caller, asking Asking) Result {
	line := caller.line(entry.UndoTool)
	if entry.CallPolicy != nil && entry.CallPolicy.AskWrites {
		question := Question{Text: fmt.Sprintf(undoQuestion, entry.UndoTool, undisguised(fmt.Sprintf("%.40s", id)))}
		question.Digest = sha256.Sum256([]byte(question.Text + caller.User))
		verdict := asking.settle(question)
		if verdict == "" {
			return Result{Question: &question}
		}
		line.Approval = string(verdict)
		if verdict != Accepted {
			refusal := unapproved{verdict}
			line.Reason = refusal.Error()
			entry.refused(line)
			return Refusal(refusal)
		}
	}
	outcome, err := entry.RecordUndo(line, id, func() (undo.Outcome, error) { return entry.Undo.Undo(id) })
	effects := Effects{Changed: outcome.Changed, Denied: listDenials(maskDenials(entry.Mask, outcome.Denials))}
	result := Result{IsError: err != nil, Denied: len(effects.Denied) > 0}
	if err != nil {
		result.Text = "The call was not undone: " + err.Error()
	} else {
		result.Text = strings.TrimSpace(fmt.Sprintf("Undid %s. %s\n%s", id, effects.note(""), outcome.Warning))
	}
	result.Text = entry.Mask.String(result.Text)
	// Some clients show only this.
	result.Structured = struct {
		Text string `json:"text"`
		Effects
	}{result.Text, effects}
	return result
}

// RecordUndo has act undo a call, between two lines of the audit log.
func (r Recorder) RecordUndo(line audit.Entry, id string, act func() (undo.Outcome, error)) (undo.Outcome, error) {
	line.Argv = []string{"cli2mcp", "undo", fmt.Sprintf("%.40s", id)}
	line.Outcome = audit.OK
	started, err := r.Audit.Begin(line)
	if err != nil {
		return undo.Outcome{}, err
	}
	began := time.Now()
	outcome, err := act()
	line.Duration = time.Since(began)
	line.Changed = outcome.Changed.Paths()
	if err != nil {
		line.Outcome = audit.Failed
		line.ExitCode = 1
		line.Reason = r.Mask.String(err.Error())
	}
	started.End(line)
	r.count(line)
	return outcome, err
}
