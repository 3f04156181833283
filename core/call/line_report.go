package call

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/denial"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// maxStageHints bounds what a result says of single stages. Bare failures do not crowd out denials.
const maxStageHints = 8

// judge says what became of a line. Its status is sh's, and its hints tell of what sh would pass over in silence.
func (l *lineRun) judge(stopped error) verdict {
	whole := verdict{Report: &Report{ExitCode: l.status}}
	decisive := l.decide(whole.Report, stopped)
	var undoHints []string
	advised := 0
	for i, stage := range l.ended {
		said := stage.hints
		if stage.Failure != "" && i != decisive {
			said = slices.Concat([]string{stage.Failure + "."}, said)
		}
		advised += min(len(stage.hints), 1)
		hasRoom := len(whole.hints) < maxStageHints || len(stage.hints) > 0 && advised <= maxStageHints
		if len(said) > 0 && hasRoom {
			whole.hints = append(whole.hints, "In "+stage.name()+": "+strings.Join(said, " "))
		}
		whole.unwritten = append(whole.unwritten, stage.unwritten...)
		whole.findings = append(whole.findings, stage.findings...)
		if stage.UndoID != "" {
			whole.UndoID = stage.UndoID
			undoHints = append(undoHints, fmt.Sprintf("%s with id %q", stage.plan.Entry.UndoTool, stage.UndoID))
			whole.undoTool = stage.plan.Entry.UndoTool
		}
	}
	whole.findings = preferDenied(whole.findings)
	if len(undoHints) > 1 {
		slices.Reverse(undoHints)
		whole.hints = append(whole.hints, "To undo the line, call "+strings.Join(undoHints, ", then ")+".")
		whole.UndoID = ""
	}
	whole.Changed = maskChanges(l.plan.Entry.Mask, l.changes.List(l.joinedPolicy()))
	return whole
}

// preferDenied keeps an explanation from saying of one stage that nothing was lacking, beside what another lacked.
func preferDenied(all []denial.Findings) []denial.Findings {
	metNothing := func(findings denial.Findings) bool { return !findings.Denied() && len(findings.Denials) == 0 }
	if denied := slices.DeleteFunc(slices.Clone(all), metNothing); len(denied) > 0 {
		return denied
	}
	return all
}

// decide fills in how the line ended, and returns the index of the stage that says so, or -1.
func (l *lineRun) decide(report *Report, stopped error) int {
	decisive := slices.IndexFunc(l.ended, stageEnd.endsLine)
	switch {
	case decisive >= 0:
		report.ExitCode = l.ended[decisive].ExitCode
	case stopped != nil:
		report.ExitCode = cmp.Or(l.status, 1)
		report.TimedOut = errors.Is(stopped, proc.ErrTimedOut)
		report.Failure = "The line did not run to its end: " + l.describeStop(stopped)
		return -1
	case l.status != l.ended[len(l.ended)-1].ExitCode: // by !
		if l.status != 0 {
			report.Failure = "Command failed (exit 1)"
		}
		return len(l.ended) - 1
	default:
		decisive = len(l.ended) - 1
	}
	stage := l.ended[decisive]
	report.Signal = stage.Signal
	report.Limit = stage.Limit
	report.TimedOut = stage.TimedOut
	if stage.Failure != "" {
		report.Failure = stage.Failure + " in " + stage.name()
	}
	return decisive
}

func (l *lineRun) describeStop(cause error) string {
	switch {
	case errors.Is(cause, proc.ErrTimedOut):
		return "it timed out after " + l.limit.String()
	case errors.Is(cause, context.Canceled):
		return "it was cancelled"
	}
	return l.plan.Entry.Mask.String(cause.Error())
}

// joinedPolicy serves to word the changes of all stages, from the line's directory.
func (l *lineRun) joinedPolicy() sandbox.Policy {
	joined := sandbox.Policy{Dir: l.Dir()}
	for stage := range l.line.Stages() {
		joined.Rules = append(joined.Rules, stage.box.Policy.Rules...)
	}
	return joined
}
