package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/task"
)

// lingerTime is how long Claude may stay after a result that leaves no subagent at work.
const lingerTime = 2 * time.Second

var errLingered = errors.New("it stayed after its result")

// follower turns Claude's stream into a task's events.
type follower struct{ hasLogin bool }

func (follower) Details(plan call.Plan) task.Details {
	return details{SessionID: valueOf(resumeFlag, plan.Args), Model: valueOf(modelFlag, plan.Args)}
}

func valueOf(flag string, args []string) string {
	i := slices.Index(args, flag)
	if i < 0 || i+1 == len(args) {
		return ""
	}
	return args[i+1]
}

func (f follower) Follow(ctx context.Context, t *task.Task, checked call.Checked, watch call.Watch) call.Result {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	linger := time.AfterFunc(time.Hour, func() { stop(errLingered) })
	linger.Stop()
	defer linger.Stop()
	stream := &decoder{sink: t, settled: func(settled bool) {
		linger.Stop()
		if settled {
			linger.Reset(lingerTime)
		}
	}}
	watch.Stdout = stream
	result := checked.Run(ctx, watch)
	stream.flush()

	lingered := errors.Is(context.Cause(ctx), errLingered)
	failure := result.Text
	report, ran := result.Structured.(*call.Report)
	if ran {
		failure = describeEnd(report, stream.failure, lingered)
	}
	t.Update(func(s *task.Snapshot) {
		s.ExitError = failure
		if failure != "" && !f.hasLogin {
			s.ExitError += ". " + loginAdvice
		}
		if ran {
			s.Effects = report.Effects
		}
		if ran && !lingered {
			s.ExitCode = &report.ExitCode
			s.Hint = report.Hint
		}
	})
	return call.Result{Text: failure, IsError: failure != ""}
}

// describeEnd says why a run failed, or returns "".
func describeEnd(report *call.Report, said string, lingered bool) string {
	switch {
	case (lingered || report.ExitCode == 0 && !report.TimedOut) && said == "":
		return ""
	case report.TimedOut || report.Limit != "":
		return strings.Replace(report.Failure, "Command", "claude", 1)
	case lingered || report.ExitCode == 0:
		return "claude reported an error: " + said
	}
	detail := text.Shorten(cmp.Or(strings.TrimSpace(report.Stderr), said), 500)
	return strings.TrimSuffix(fmt.Sprintf("claude exited with code %d: %s", report.ExitCode, detail), ": ")
}
