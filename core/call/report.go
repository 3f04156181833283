package call

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/denial"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Report is the structured result of a run.
type Report struct {
	Stdout          string `json:"stdout"`
	Stderr          string `json:"stderr"`
	ExitCode        int    `json:"exitCode"`
	DurationMs      int64  `json:"durationMs"`
	TimedOut        bool   `json:"timedOut"`
	TruncatedStdout bool   `json:"truncatedStdout"`
	TruncatedStderr bool   `json:"truncatedStderr"`
	EscapedStdout   bool   `json:"escapedStdout,omitempty"`
	EscapedStderr   bool   `json:"escapedStderr,omitempty"`
	// Failure is the first line of an error's text.
	Failure  string        `json:"-"`
	Signal   string        `json:"signal,omitempty"`
	Limit    sandbox.Limit `json:"limit,omitempty"`
	OutputID string        `json:"outputId,omitempty"`
	Hint     string        `json:"hint,omitempty"`
	Effects
}

// ReportSchema is open and names only what is always there: every tool in a list repeats it.
var ReportSchema = json.RawMessage(`{"type":"object","properties":{` +
	`"stdout":{"type":"string"},"stderr":{"type":"string"},` +
	`"exitCode":{"type":"integer"},"durationMs":{"type":"integer"},"timedOut":{"type":"boolean"},` +
	`"truncatedStdout":{"type":"boolean"},"truncatedStderr":{"type":"boolean"},"hint":{"type":"string"}}}`)

// report is the one place that says what became of a run, in its result and in its record.
func (c Checked) report(ended finished, record *record) Result {
	outcome := ended.outcome
	stdout, stderr := ended.output.shown()
	findings := denial.Examine(denial.Run{
		Box:      c.box,
		Args:     ended.job.Args,
		Exit:     outcome.Exit,
		Failed:   outcome.Code != 0 && !slices.Contains(c.plan.Entry.OKExit, outcome.Code),
		Stdout:   stdout.Text,
		Stderr:   stderr.Text,
		FromFile: c.plan.Entry.FromFile,
	})
	report := &Report{
		Failure:    c.failure(ended, findings.Limit),
		ExitCode:   outcome.Code,
		Signal:     outcome.Signal,
		Limit:      findings.Limit,
		DurationMs: outcome.Duration.Milliseconds(),
		TimedOut:   outcome.TimedOut,
		Effects:    Effects{Changed: ended.changed, Denied: listDenials(findings.Denials), UndoID: ended.kept.ID},
	}
	if c.plan.Entry.Stderr == DropStderr {
		stderr = proc.Output{}
	}
	attachment, outputHints := c.addOutput(report, ended.output, stdout, stderr)
	hints := append(findings.Hints(), outputHints...)
	if ended.kept.Warning != "" {
		hints = append(hints, ended.kept.Warning)
	}
	report.Hint = strings.Join(hints, " ")
	result := Result{
		Text:       report.text(),
		Structured: report,
		Note:       report.note(c.plan.Entry.UndoTool),
		Attachment: attachment,
		IsError:    report.Failure != "",
		Denied:     findings.Denied(),
	}
	if c.box.Explain {
		result.Explanation = findings.Explanation(result.Text, result.IsError)
	}
	if result.Denied {
		record.Debug("call was denied something", c.plan.Tool, "lacked", strings.Join(findings.Hints(), " "))
	}
	record.line.Outcome = auditOutcome(outcome, result)
	record.line.Reason = string(findings.Limit)
	record.line.ExitCode = outcome.Code
	record.line.Duration = outcome.Duration
	record.line.StdoutBytes = ended.output.stdout.Total()
	record.line.StderrBytes = ended.output.stderr.Total()
	record.line.Changed = ended.changed.Paths()
	record.line.UndoID = ended.kept.ID
	return result
}

// failure says why a run counts as failed, or returns "".
func (c Checked) failure(ended finished, limit sandbox.Limit) string {
	outcome := ended.outcome
	var cause string
	switch {
	case limit != "":
		cause = "hit the " + denial.DescribeLimit(c.box.Limits, limit)
	case outcome.TimedOut:
		cause = "timed out after " + ended.job.Timeout.String()
	case outcome.Stopped:
		cause = "was cancelled"
	case outcome.Signal != "":
		cause = "was killed by " + outcome.Signal
	case outcome.Code != 0 && !slices.Contains(c.plan.Entry.OKExit, outcome.Code):
		cause = "failed"
	case c.plan.Entry.Stderr == FailOnStderr && ended.output.stderr.Total() > 0:
		cause = "wrote to stderr"
	default:
		return ""
	}
	return fmt.Sprintf("Command %s (exit %d)", cause, outcome.Code)
}

// addOutput puts the two streams in a report, and keeps or attaches what that cannot show.
func (c Checked) addOutput(report *Report, kept keeper, stdout, stderr proc.Output) (*Attachment, []string) {
	var hints []string
	outputID, attachment, err := kept.finish(stdout, stderr)
	if err != nil {
		hints = append(hints, fmt.Sprintf("The whole output could not be kept, so it has no outputId: %v.", err))
	}
	if attachment != nil && attachment.URI == "" {
		stdout = proc.Output{Text: attachment.String()}
	} else if outputID != "" && stdout.Missing+stderr.Missing > 0 {
		hints = append(hints, kept.hint(c.plan.Entry.OutputTool, outputID))
	}
	if stdout.Escaped || stderr.Escaped {
		hints = append(hints, `The output is not UTF-8: its other bytes are shown as \xNN, and its backslashes as \\.`)
	}
	report.OutputID = outputID
	report.Stdout = stdout.Text
	report.Stderr = stderr.Text
	report.TruncatedStdout = stdout.Missing > 0
	report.TruncatedStderr = stderr.Missing > 0
	report.EscapedStdout = stdout.Escaped
	report.EscapedStderr = stderr.Escaped
	return attachment, hints
}

func auditOutcome(outcome proc.Outcome, result Result) audit.Outcome {
	switch {
	case outcome.TimedOut:
		return audit.TimedOut
	case outcome.Stopped:
		return audit.Cancelled
	case result.IsError:
		return audit.Failed
	}
	return audit.OK
}

// text is the plain output of a success, and leads with the cause of a failure.
func (r *Report) text() string {
	parts := []string{r.Stdout, r.Stderr}
	if failure := r.Failure; failure != "" {
		stdout := strings.TrimSpace(r.Stdout)
		stderr := strings.TrimSpace(r.Stderr)
		switch {
		case stderr != "" && stdout != "":
			parts = []string{failure + ": " + stderr, "stdout:", r.Stdout}
		case stderr != "" || stdout != "":
			parts = []string{failure + ": " + stderr + stdout}
		default:
			parts = []string{failure}
		}
	} else if r.ExitCode != 0 {
		parts = append(parts, fmt.Sprintf("(exit %d)", r.ExitCode))
	}
	if r.Hint != "" {
		parts = append(parts, "Hint: "+r.Hint)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
