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

// verdict is a Report that still lacks the output.
type verdict struct {
	*Report
	hints    []string
	findings []denial.Findings
	// unwritten holds what a read-only subcommand tried to write.
	unwritten []sandbox.Denial
	undoTool  string
}

// judge is the one place that says what became of a run, in its result and in its record.
func (c Checked) judge(ended finished, stdout, stderr string, record *record) verdict {
	outcome := ended.outcome
	seen := *c.box
	seen.Policy.Dir = c.Dir() // the program's words name paths from there
	findings := denial.Examine(denial.Run{
		Box:      &seen,
		Args:     slices.Concat(record.line.Argv[1:], c.plan.Stage.files()),
		Exit:     outcome.Exit,
		Failed:   ended.failed(),
		Stdout:   stdout,
		Stderr:   stderr,
		FromFile: c.plan.Entry.FromFile,
	})
	unwritten, readingHint := c.explainReading(&findings)
	v := verdict{hints: findings.Hints(), findings: []denial.Findings{findings}, undoTool: c.plan.Entry.UndoTool}
	if readingHint != "" {
		v.hints = append(v.hints, readingHint)
		v.unwritten = unwritten
	}
	v.Report = &Report{
		Failure:    c.failure(ended, findings.Limit),
		ExitCode:   outcome.Code,
		Signal:     outcome.Signal,
		Limit:      findings.Limit,
		DurationMs: outcome.Duration.Milliseconds(),
		TimedOut:   outcome.TimedOut,
		Effects:    Effects{Changed: ended.changed, UndoID: ended.kept.ID},
	}
	if findings.Denied() {
		record.Debug("call was denied something", c.plan.Tool, "lacked", strings.Join(v.hints, " "))
	}
	if ended.kept.Warning != "" {
		v.hints = append(v.hints, ended.kept.Warning)
	}
	record.line.Outcome = auditOutcome(outcome, v.Failure)
	record.line.Denied = findings.Denied() || readingHint != ""
	record.line.Reason = string(findings.Limit)
	record.line.ExitCode = outcome.Code
	record.line.Duration = outcome.Duration
	record.line.StdoutBytes = ended.output.stdout.Total()
	record.line.StderrBytes = ended.output.stderr.Total()
	record.line.Changed = ended.changed.Paths()
	record.line.UndoID = ended.kept.ID
	return v
}

// deliver adds the output to a verdict.
func (c Checked) deliver(v verdict, output keeper) Result {
	denials := slices.Clone(v.unwritten)
	for _, findings := range v.findings {
		denials = append(denials, findings.Denials...)
	}
	v.Denied = listDenials(denials)
	stdout, stderr := c.fitted(&v, output)
	attachment, outputHints := c.addOutput(v.Report, output, stdout, stderr)
	v.Hint = strings.Join(slices.Concat(v.hints, outputHints), " ")
	result := Result{
		Text:       v.text(),
		Structured: v.Report,
		TextOnly:   c.plan.Entry.TextOnly,
		Note:       v.note(v.undoTool),
		Attachment: attachment,
		IsError:    v.Failure != "",
		Denied:     len(v.unwritten) > 0,
	}
	var explanations []string
	for _, findings := range v.findings {
		result.Denied = result.Denied || findings.Denied()
		if findings.Watched() {
			explanations = append(explanations, findings.Explanation(result.Text, result.IsError))
		}
	}
	result.Explanation = strings.Join(slices.Compact(explanations), "\n")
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
		cause = "timed out after " + ended.timeout.String()
	case outcome.Stopped:
		cause = "was cancelled"
	case outcome.Signal != "" && ended.failed():
		cause = "was killed by " + outcome.Signal
	case ended.failed():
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

func auditOutcome(outcome proc.Outcome, failure string) audit.Outcome {
	switch {
	case outcome.TimedOut:
		return audit.TimedOut
	case outcome.Stopped:
		return audit.Cancelled
	case failure != "":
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
