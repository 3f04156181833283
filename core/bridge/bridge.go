// Package bridge runs Claude Code as background tasks, each confined to its own directory.
// All that is particular to Claude is here: its arguments, its stream and its fields of a snapshot.
package bridge

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/tool"
	"github.com/cli2mcp/cli2mcp/core/toolset"
)

// maxPrompt is what Claude reads from stdin.
const maxPrompt = 10 << 20

const (
	resumeFlag = "--resume"
	modelFlag  = "--model"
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
	group := &task.Group{
		Registry:  b.Host.Tasks,
		Names:     names,
		Follower:  follower{hasLogin: b.hasLogin()},
		Timeout:   b.Options.TaskTimeout,
		TextLimit: task.MaxText,
	}
	run := tool.Tool{
		Name: names.Run,
		Description: "Starts Claude Code on a prompt in the background, and returns a task_id at once. " +
			"Follow it with claude_wait. It can work under: " + strings.Join(b.Roots, ", "),
		InputSchema: argv.Record[request]{}.Schema(),
		OpenWorld:   true,
		Immediate:   true,
		Planner:     b,
		Tasks:       group,
	}
	return append([]tool.Tool{run}, tool.TaskTools(group)...), nil
}

// Plan makes the call of claude_run. Each has an entry of its own, for its directory.
func (b *Bridge) Plan(arguments json.RawMessage) (call.Plan, error) {
	refused := call.Plan{Tool: names.Run, Entry: &call.Entry{Recorder: b.Host.Recorder()}}
	r, err := argv.Record[request]{}.Bind(arguments)
	if err != nil {
		return refused, call.InvalidArguments(err)
	}
	args, err := b.args(r)
	if err != nil {
		return refused, err
	}
	prompt := strings.TrimSpace(r.Prompt)
	if len(prompt) > maxPrompt {
		return refused, fmt.Errorf("the prompt is longer than the limit of %d MiB", maxPrompt>>20)
	}
	entry, err := b.confine(r.Cwd)
	if err != nil {
		return refused, err
	}
	return call.Plan{Tool: names.Run, Entry: entry, Args: args, Stdin: &prompt}, nil
}

func (b *Bridge) args(r request) ([]string, error) {
	args := []string{"-p", "--output-format", "stream-json", "--verbose", "--permission-mode", b.PermissionMode}
	if len(b.AllowedTools) > 0 {
		args = append(args, "--allowedTools", strings.Join(b.AllowedTools, ","))
	}
	for _, value := range []struct{ key, flag, text, pattern string }{
		{"session_id", resumeFlag, r.SessionID, `^[A-Za-z0-9][\w-]{0,127}$`},
		{"model", modelFlag, r.Model, `^[A-Za-z0-9][\w.:/@\[\]-]{0,255}$`},
	} {
		if value.text == "" {
			continue
		}
		if !regexp.MustCompile(value.pattern).MatchString(value.text) {
			return nil, fmt.Errorf("%.80q is not a valid %s", value.text, value.key)
		}
		args = append(args, value.flag, value.text)
	}
	return args, nil
}
