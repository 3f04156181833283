// Package bridge runs Claude Code as background tasks, each confined to its own directory.
package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/tool"
	"github.com/cli2mcp/cli2mcp/core/toolset"
)

const (
	// lingerTime is how long Claude may stay after a result that leaves no subagent at work.
	lingerTime = 2 * time.Second
	// maxPrompt is what Claude reads from stdin.
	maxPrompt = 10 << 20
)

// Bridge describes how tasks are run.
type Bridge struct {
	// Options holds the program, the default directory, and what the user adds to each task's sandbox.
	Options        config.Options
	Host           toolset.Host
	Roots          []string
	PermissionMode string
	AllowedTools   []string
}

type request struct {
	Prompt    string `json:"prompt" required:"yes"`
	Cwd       string `json:"cwd" about:"The directory to work in, and the only one that the task can change."`
	SessionID string `json:"session_id" about:"Resumes an earlier task's session. Give the same cwd."`
	Model     string `json:"model"`
}

var names = task.NamesFrom(func(verb string) string { return "claude_" + verb })

// Tools checks that tasks can be confined here, and returns the six tools.
func (b *Bridge) Tools() ([]tool.Tool, error) {
	if err := b.prepare(); err != nil {
		return nil, err
	}
	description := "Starts Claude Code on a prompt in the background, and returns a task_id at once. Follow it with claude_wait. " +
		"It can work under: " + strings.Join(b.Roots, ", ")
	run := tool.Typed(names.Run, description, func(_ context.Context, r request) tool.Result {
		started, err := b.start(r)
		if err != nil {
			b.Host.Audit.Record(audit.Entry{Tool: names.Run, Outcome: audit.Refused, Reason: err.Error()})
			return tool.Refusal(err)
		}
		return task.Reply(started.Snapshot())
	})
	run.Immediate, run.OpenWorld = true, true
	return append([]tool.Tool{run}, b.Host.Tasks.Tools(names)...), nil
}

func (b *Bridge) start(r request) (*task.Task, error) {
	args := []string{"-p", "--output-format", "stream-json", "--verbose", "--permission-mode", b.PermissionMode}
	if len(b.AllowedTools) > 0 {
		args = append(args, "--allowedTools", strings.Join(b.AllowedTools, ","))
	}
	for _, value := range []struct{ key, flag, text, pattern string }{
		{"session_id", "--resume", r.SessionID, `^[A-Za-z0-9][\w-]{0,127}$`},
		{"model", "--model", r.Model, `^[A-Za-z0-9][\w.:/@\[\]-]{0,255}$`},
	} {
		if value.text == "" {
			continue
		}
		if !regexp.MustCompile(value.pattern).MatchString(value.text) {
			return nil, fmt.Errorf("%.80q is not a valid %s", value.text, value.key)
		}
		args = append(args, value.flag, value.text)
	}
	prompt := strings.TrimSpace(r.Prompt)
	if len(prompt) > maxPrompt {
		return nil, fmt.Errorf("the prompt is longer than the limit of %d MiB", maxPrompt>>20)
	}
	dir, runner, err := b.confine(r.Cwd)
	if err != nil {
		return nil, err
	}
	return b.Host.Tasks.Submit(task.Spec{
		Owner: names.Run, Size: len(prompt), TextLimit: task.MaxText,
		Initial: task.Snapshot{Cwd: dir, SessionID: r.SessionID, Model: r.Model},
		Run: func(ctx context.Context, t *task.Task) tool.Result {
			return b.run(ctx, t, runner, argv.Invocation{Args: args, Stdin: &prompt})
		},
	})
}

var errLingered = errors.New("it stayed after its result")

func (b *Bridge) run(ctx context.Context, t *task.Task, runner *tool.Runner, call argv.Invocation) tool.Result {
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
	before := settingsIn(runner.Sandbox.Policy.Dir)
	result := runner.Run(ctx, names.Run, call, tool.Watch{Stdout: stream, Timeout: b.Options.TaskLimit(), Grace: task.Grace})
	stream.flush()
	changed := settingsIn(runner.Sandbox.Policy.Dir).changedSince(before)

	report, ran := result.Structured.(*tool.Report)
	failure, lingered := result.Text, errors.Is(context.Cause(ctx), errLingered)
	if ran {
		failure = describeEnd(report, stream.failure, lingered)
	}
	t.Update(func(s *task.Snapshot) {
		if s.ExitError, s.ChangedSettings = failure, changed; ran && !lingered {
			s.ExitCode, s.Hint = &report.ExitCode, report.Hint
		}
		if failure != "" && !b.hasLogin() {
			s.ExitError += ". " + loginAdvice
		}
	})
	return tool.Result{Text: failure, IsError: failure != ""}
}

// describeEnd says why a run failed, or returns "".
func describeEnd(report *tool.Report, said string, lingered bool) string {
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
