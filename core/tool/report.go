package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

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
}

// reportSchema is open and names only what is always there: every tool in a list repeats it.
var reportSchema = json.RawMessage(`{"type":"object","properties":{"stdout":{"type":"string"},"stderr":{"type":"string"},` +
	`"exitCode":{"type":"integer"},"durationMs":{"type":"integer"},"timedOut":{"type":"boolean"},` +
	`"truncatedStdout":{"type":"boolean"},"truncatedStderr":{"type":"boolean"},"hint":{"type":"string"}}}`)

func (r *Runner) failure(job proc.Job, outcome proc.Outcome, stderr string) (cause string) {
	switch {
	case outcome.Limit != "":
		cause = "hit the " + denial.DescribeLimit(r.Sandbox.Limits, outcome.Limit)
	case outcome.TimedOut:
		cause = "timed out after " + job.Timeout.String()
	case outcome.Stopped:
		cause = "was cancelled"
	case outcome.Signal != "":
		cause = "was killed by " + outcome.Signal
	case outcome.Code != 0 && !slices.Contains(r.OKExit, outcome.Code):
		cause = "failed"
	case r.Stderr == FailOnStderr && stderr != "":
		cause = "wrote to stderr"
	default:
		return ""
	}
	return fmt.Sprintf("Command %s (exit %d)", cause, outcome.Code)
}

func (r *Runner) report(job proc.Job, outcome *proc.Outcome, kept keeper) Result {
	stdout, stderr := kept.stdout.Output(), kept.stderr.Output()
	complaints := cmp.Or(stderr.Text, stdout.Text)
	findings := denial.Examine(denial.Run{Box: r.Sandbox, Args: job.Args, Exit: outcome.Exit, Complaints: complaints})
	outcome.Limit = findings.Limit
	failure := r.failure(job, *outcome, stderr.Text)
	hints := findings.Hints()
	if r.Stderr == DropStderr {
		stderr = proc.Output{}
	}
	outputID, attachment, err := kept.finish(stdout, stderr)
	if err != nil {
		hints = append(hints, fmt.Sprintf("The whole output could not be kept, so it has no outputId: %v.", err))
	}
	if attachment != nil && attachment.URI == "" {
		stdout = proc.Output{Text: attachment.String()}
	} else if outputID != "" && stdout.Missing+stderr.Missing > 0 {
		hints = append(hints, kept.hint(r.OutputTool, outputID))
	}
	if stdout.Escaped || stderr.Escaped {
		hints = append(hints, `The output is not UTF-8: its other bytes are shown as \xNN, and its backslashes as \\.`)
	}
	report := &Report{
		Failure: failure, Stdout: stdout.Text, Stderr: stderr.Text, ExitCode: outcome.Code, Signal: outcome.Signal, Limit: outcome.Limit, OutputID: outputID,
		DurationMs: outcome.Duration.Milliseconds(), TimedOut: outcome.TimedOut,
		TruncatedStdout: stdout.Missing > 0, TruncatedStderr: stderr.Missing > 0,
		EscapedStdout: stdout.Escaped, EscapedStderr: stderr.Escaped, Hint: strings.Join(hints, " "),
	}
	result := Result{Text: report.text(), Structured: report, Attachment: attachment, IsError: failure != ""}
	if r.Present != nil {
		result.Text = r.Present(report)
	}
	result.Denied = findings.Denied()
	if r.Sandbox.Explain {
		result.Explanation = findings.Explanation(result.Text, result.IsError)
	}
	return result
}

// text is the plain output of a success, and leads with the cause of a failure.
func (r *Report) text() string {
	parts, failure := []string{r.Stdout, r.Stderr}, r.Failure
	if stdout, stderr := strings.TrimSpace(r.Stdout), strings.TrimSpace(r.Stderr); failure != "" {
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
