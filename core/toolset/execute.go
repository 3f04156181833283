package toolset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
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
	o.Tasks = o.Wants(config.TaskTools)
	if o.Shell == "" {
		return nil
	}
	if !o.Calls.IsZero() || len(o.Calls.Reads) > 0 {
		return errors.New("a call policy cannot hold where a shell reads the arguments: " +
			"leave out the shell, or the policy")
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
		o.Command = o.Shell
		o.FixedArgs = append(shellArgs(o.Shell), o.Script+` "$@"`, o.Shell)
	}
	o.HelpCommands = slices.Clone(o.HelpCommands)
	for i, line := range o.HelpCommands {
		if _, err := text.SplitWords(line); err != nil || missing != nil {
			words := slices.Concat([]string{"env", o.Shell}, shellArgs(o.Shell), []string{line})
			o.HelpCommands[i] = text.JoinWords(words)
		}
	}
	return nil
}

type executeRequest struct {
	Args string `json:"args" about:"The arguments, written as on a command line."`
}

// executeTool takes its arguments as one line, and answers as agent-benchmark expects.
func (p *Program) executeTool(name string, with companions, checker *callpolicy.Checker) tool.Tool {
	entry := with.entry(p, checker)
	entry.Shape = forAgentBenchmark
	reading := "Quotes, globs and redirections work as in a shell; variables and other programs do not."
	if p.shell != nil {
		entry.Box = p.shell
		entry.FixedArgs = shellArgs(p.options.Shell)
		reading = "They are read by " + p.options.Shell + "."
	}
	command := cmp.Or(p.options.Script, text.JoinWords(slices.Concat([]string{p.Name()}, p.FixedArgs)))
	command = p.Mask.String(command)
	summary := cmp.Or(p.options.Description, "Runs `"+text.Shorten(command, 200)+"` with the given arguments.")
	t := with.command(name, &entry, p.bindScript)
	if p.shell == nil {
		t.Planner = executePlanner{name: name, entry: &entry, program: p.asStage(entry)}
	}
	t.InputSchema = argv.Record[executeRequest]{}.Schema()
	t.Description = strings.TrimSpace(summary + " " + reading + "\n" + p.describePolicy())
	return t
}

func (p *Program) bindScript(arguments json.RawMessage) (argv.Invocation, error) {
	request, err := argv.Record[executeRequest]{}.Bind(arguments)
	return argv.Invocation{Args: []string{strings.TrimSpace(p.options.Script + " " + request.Args)}}, err
}

// executePlanner takes a line that starts with its program. It can name no other, since a client
// approves the tool by that program's name and hints.
type executePlanner struct {
	name    string
	entry   *call.Entry
	program stageProgram
}

func (e executePlanner) Plan(arguments json.RawMessage) (plan call.Plan, err error) {
	plan = call.Plan{Tool: e.name, Entry: e.entry}
	request, err := argv.Record[executeRequest]{}.Bind(arguments)
	if err != nil {
		return plan, call.InvalidArguments(err)
	}
	program := e.program
	program.spellings = nil // the arguments always follow the fixed ones
	source := "'" + program.name + "' " + strings.TrimSpace(request.Args)
	plan.Line, _, err = stagePrograms{program}.plan(e.name, source, "")
	if err != nil {
		return plan, err
	}
	if stages := slices.Collect(plan.Line.Stages()); len(stages) == 1 && stages[0].Stage.IsPlain() {
		return call.Plan{Tool: e.name, Entry: e.entry, Args: stages[0].Args, Stdin: stages[0].Stdin}, nil
	}
	return plan, nil
}

// forAgentBenchmark gives every result and refusal, as its text, the JSON that agent-benchmark's assertions read.
func forAgentBenchmark(result call.Result) call.Result {
	result = call.AlwaysReported(result)
	report := result.Structured.(*call.Report)
	answer := struct {
		ExitCode int    `json:"exit_code"`
		Stdout   string `json:"stdout"`
		Stderr   string `json:"stderr"`
		Error    string `json:"error,omitempty"`
		Hint     string `json:"hint,omitempty"`
	}{ExitCode: report.ExitCode, Stdout: report.Stdout, Stderr: report.Stderr, Hint: report.Hint}
	if report.Signal != "" || report.TimedOut || report.Limit != "" {
		answer.ExitCode = -1
		answer.Error = report.Failure
	}
	result.Text, _ = plainjson.Text(answer, "") // it holds only text and a number
	return result
}
