package toolset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/plainjson"
	"github.com/cli2mcp/cli2mcp/core/tool"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// shellArgs are the arguments that make a shell run the next one.
func shellArgs(shell string) []string {
	switch discover.NameOf(shell) {
	case "powershell", "pwsh":
		return []string{"-NoProfile", "-NonInteractive", "-Command"}
	case "cmd":
		return []string{"/C"}
	}
	return []string{"-c"}
}

// settleTools checks the choice of tools. A command that only the shell can run makes the shell the program.
func settleTools(o *config.Options) error {
	for _, kind := range o.Tools {
		if kind != config.TypedTools && kind != config.ExecuteTools && kind != config.TaskTools {
			return fmt.Errorf("tools: %q is not typed, execute or tasks", kind)
		}
	}
	if o.Tasks = o.Wants(config.TaskTools); o.Shell == "" {
		return nil
	}
	if !o.Calls.IsZero() {
		return errors.New("a call policy cannot hold where a shell reads the arguments: leave out the shell, or the policy")
	}
	if _, err := box.Find(o.Shell, o.Env); err != nil {
		return fmt.Errorf("the shell %s is not installed: %w", o.Shell, err)
	}
	o.Name = cmp.Or(o.Name, discover.NameOf(cmp.Or(o.Command, o.Shell)))
	_, missing := box.Find(o.Command, o.Env)
	if o.Script == "" {
		o.Script = text.JoinWords(slices.Concat([]string{o.Command}, o.FixedArgs))
	}
	if missing != nil {
		o.Command, o.FixedArgs = o.Shell, append(shellArgs(o.Shell), o.Script+` "$@"`, o.Shell)
	}
	o.HelpCommands = slices.Clone(o.HelpCommands)
	for i, line := range o.HelpCommands {
		if _, err := text.SplitWords(line); err != nil || missing != nil {
			o.HelpCommands[i] = text.JoinWords(slices.Concat([]string{"env", o.Shell}, shellArgs(o.Shell), []string{line}))
		}
	}
	return nil
}

type executeRequest struct {
	Args string `json:"args" about:"The arguments, written as on a command line."`
}

// executeTool takes its arguments as one line, and answers in the JSON that agent-benchmark's assertions read.
func (p *Program) executeTool(name string, runner *tool.Runner, model discover.Model, checker *callpolicy.Checker) tool.Tool {
	var record argv.Record[executeRequest]
	own := *runner
	own.ReportsRefusals, own.Present = true, asExecuteText
	reading := "There is no shell: quotes work, but pipes, redirections, variables and patterns do not."
	if p.shell != nil {
		own.Sandbox, own.FixedArgs, reading = p.shell, shellArgs(p.options.Shell), "They are read by "+p.options.Shell+"."
	}
	t := own.Tool(name, checked(func(arguments json.RawMessage) (call argv.Invocation, err error) {
		request, err := record.Bind(arguments)
		if p.shell != nil {
			call.Args = []string{strings.TrimSpace(p.options.Script + " " + request.Args)}
		} else if err == nil {
			call.Args, err = text.SplitWords(request.Args)
		}
		return call, err
	}, checker))
	command := cmp.Or(p.options.Script, text.JoinWords(slices.Concat([]string{p.Name()}, p.FixedArgs)))
	lines := []string{cmp.Or(p.options.Description, "Runs `"+text.Shorten(command, 200)+"` with the given arguments.") + " " + reading, p.describePolicy()}
	t.InputSchema, t.Description = record.Schema(), strings.TrimSpace(strings.Join(append(lines, "", model.Help), "\n"))
	return t
}

func asExecuteText(report *tool.Report) string {
	answer := struct {
		ExitCode int    `json:"exit_code"`
		Stdout   string `json:"stdout"`
		Stderr   string `json:"stderr"`
		Error    string `json:"error,omitempty"`
		Hint     string `json:"hint,omitempty"`
	}{ExitCode: report.ExitCode, Stdout: report.Stdout, Stderr: report.Stderr, Hint: report.Hint}
	if report.Signal != "" || report.TimedOut || report.Limit != "" {
		answer.ExitCode, answer.Error = -1, report.Failure
	}
	text, _ := plainjson.Text(answer, "") // it holds only text and a number
	return text
}
