package tool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/proc"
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
	Signal          string `json:"signal,omitempty"`
	Hint            string `json:"hint,omitempty"`
}

// reportSchema is open and names only what is always there: every tool in a list repeats it.
var reportSchema = json.RawMessage(`{"type":"object","properties":{"stdout":{"type":"string"},"stderr":{"type":"string"},` +
	`"exitCode":{"type":"integer"},"durationMs":{"type":"integer"},"timedOut":{"type":"boolean"},` +
	`"truncatedStdout":{"type":"boolean"},"truncatedStderr":{"type":"boolean"},"hint":{"type":"string"}}}`)

func (r *Runner) report(args []string, outcome proc.Outcome, stdout, stderr proc.Output) Result {
	var failure string
	switch {
	case outcome.TimedOut:
		failure = fmt.Sprintf("Command timed out after %s (exit %d)", r.Timeout, outcome.Code)
	case outcome.Stopped:
		failure = fmt.Sprintf("Command was cancelled (exit %d)", outcome.Code)
	case outcome.Signal != "":
		failure = fmt.Sprintf("Command was killed by %s (exit %d)", outcome.Signal, outcome.Code)
	case outcome.Code != 0 && !slices.Contains(r.OKExit, outcome.Code):
		failure = fmt.Sprintf("Command failed (exit %d)", outcome.Code)
	case r.Stderr == FailOnStderr && stderr.Text != "":
		failure = fmt.Sprintf("Command wrote to stderr (exit %d)", outcome.Code)
	}
	var hints []string
	if outcome.Code != 0 {
		if hint := denialHint(r.Sandbox, args, cmp.Or(stderr.Text, stdout.Text)); hint != "" {
			hints = append(hints, hint)
		}
	}
	if r.Stderr == DropStderr {
		stderr = proc.Output{}
	}
	if stdout.Escaped || stderr.Escaped {
		hints = append(hints, `The output is not UTF-8: its other bytes are shown as \xNN, and its backslashes as \\.`)
	}
	report := &Report{
		Stdout: stdout.Text, Stderr: stderr.Text, ExitCode: outcome.Code, Signal: outcome.Signal,
		DurationMs: outcome.Duration.Milliseconds(), TimedOut: outcome.TimedOut,
		TruncatedStdout: stdout.Missing > 0, TruncatedStderr: stderr.Missing > 0,
		EscapedStdout: stdout.Escaped, EscapedStderr: stderr.Escaped, Hint: strings.Join(hints, " "),
	}
	return Result{Text: report.text(failure), Structured: report, IsError: failure != ""}
}

// text is the plain output of a success, and leads with the cause of a failure.
func (r *Report) text(failure string) string {
	parts := []string{r.Stdout, r.Stderr}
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
