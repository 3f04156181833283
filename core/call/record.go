package call

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/mask"
	"github.com/cli2mcp/cli2mcp/core/metrics"
)

// Recorder writes the audit log, and tells the story of each call at debug level. Neither ever holds
// stdin, output or a variable's value. The zero Recorder does nothing.
type Recorder struct {
	Audit *audit.Log
	Log   hclog.Logger
	// Counts counts calls under the name Program.
	Counts  *metrics.Counts
	Program string
	// Mask applies to all that a call shows or leaves on record.
	Mask *mask.Set
}

// Debug adds a line to the story of a call.
func (r Recorder) Debug(message, tool string, fields ...any) {
	if r.isDebug() {
		r.Log.Debug(message, append([]any{"tool", tool}, fields...)...)
	}
}

func (r Recorder) isDebug() bool { return r.Log != nil && r.Log.IsDebug() }

// TurnAway records a call that got no Plan: its tool is unknown, or the server has no room for it.
func (r Recorder) TurnAway(caller Caller, tool, reason string) {
	line := caller.line(fmt.Sprintf("%.200s", tool))
	line.Reason = reason
	r.refused(line)
}

func (r Recorder) count(line audit.Entry) {
	r.Counts.Add(metrics.Call{
		Program: r.Program, Outcome: string(line.Outcome), Approval: line.Approval,
		Denied: line.Denied, Ran: line.Outcome != audit.Refused, Duration: line.Duration,
	})
}

func (r Recorder) refused(line audit.Entry) {
	line = r.masked(line)
	line.Outcome = audit.Refused
	r.Debug("call refused", line.Tool, "reason", line.Reason)
	r.Audit.Record(line)
	r.count(line)
}

type invalidArguments struct{ error }

// InvalidArguments marks an error whose text is for the caller only, since it may quote stdin.
func InvalidArguments(cause error) error { return invalidArguments{cause} }

// Refuse records and answers a Plan that will not run. The Plan needs only its Tool and its Entry.
func Refuse(plan Plan, cause error) Result {
	recordRefusal(plan, cause)
	result := plan.Entry.refusal(cause)
	result.Denied = errors.Is(cause, callpolicy.ErrRefused)
	return plan.Entry.shaped(result)
}

func recordRefusal(plan Plan, cause error) {
	line := plan.Caller.line(plan.Tool)
	line.Reason = cause.Error()
	line.Denied = errors.Is(cause, callpolicy.ErrRefused)
	if stage, isStage := errors.AsType[refusedStage](cause); isStage {
		plan = stage.plan
	}
	if plan.Entry.Box != nil {
		line.Policy = describePolicy(plan, plan.Entry.Box.Policy.Flags())
	}
	if refusal, wasAsked := errors.AsType[unapproved](cause); wasAsked {
		line.Approval = string(refusal.verdict)
	}
	if line.Denied && plan.Entry.Box != nil {
		line.Argv = plan.Argv()
	}
	if errors.As(cause, new(invalidArguments)) {
		line.Reason = "invalid arguments"
	}
	plan.Entry.refused(line)
}

func describePolicy(plan Plan, sandboxFlags string) string {
	switch {
	case plan.Probe != nil:
		return "help probe"
	case plan.Entry.CallPolicy == nil:
		return sandboxFlags
	}
	return strings.TrimSpace(sandboxFlags + " " + plan.Entry.CallPolicy.String())
}

// record is a call whose start is in the log. The stages that follow fill in its line.
type record struct {
	Recorder
	line    audit.Entry
	started *audit.Call
}

// begin records that a call is about to start. After an error it must not, and that is recorded too.
func (c Checked) begin(lineID string) (*record, error) {
	r := &record{Recorder: c.plan.Entry.Recorder}
	r.line = c.plan.Caller.line(c.plan.Tool)
	r.line.Argv = c.plan.Argv()
	r.line.Dir = c.plan.Dir
	r.line.Line = lineID
	r.line.Stage = c.plan.Stage.Number
	if c.approved {
		r.line.Approval = string(Accepted)
	}
	for _, redirection := range c.plan.Stage.Redirections {
		r.line.Redirections = append(r.line.Redirections, redirection.String())
	}
	if r.Audit != nil || r.isDebug() {
		r.line.Policy = describePolicy(c.plan, c.box.Policy.Flags())
	}
	if c.plan.Stdin != nil {
		r.line.StdinBytes = int64(len(*c.plan.Stdin))
	}
	r.line = r.masked(r.line)
	var err error
	r.started, err = r.Audit.Begin(r.line)
	if err != nil {
		r.Debug("call refused", r.line.Tool, "reason", err)
		return nil, err
	}
	if r.isDebug() {
		r.Debug("call starts", r.line.Tool, "argv", fmt.Sprintf("%.200q", r.line.Argv[:min(len(r.line.Argv), 100)]),
			"dir", c.Dir(), "policy", r.line.Policy, "stdinBytes", r.line.StdinBytes)
	}
	return r, nil
}

func (r *record) neverRan(cause error) {
	r.line.Outcome = audit.Refused
	r.line.Reason = r.Mask.String(cause.Error())
}

func (r *record) end() {
	r.started.End(r.line)
	r.count(r.line)
	r.Debug("call ended", r.line.Tool, "outcome", r.line.Outcome, "reason", r.line.Reason, "exitCode", r.line.ExitCode,
		"duration", r.line.Duration, "stdoutBytes", r.line.StdoutBytes, "stderrBytes", r.line.StderrBytes)
}
