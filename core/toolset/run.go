package toolset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

type runRequest struct {
	Command   string `json:"command" required:"yes"`
	Cwd       string `json:"cwd" about:"Where to run it."`
	Stdin     string `json:"stdin"`
	StdinFrom string `json:"stdinFrom" about:"An outputId, whose whole stdout becomes stdin."`
}

const aboutRun = "Runs a command line of these programs, each in its own sandbox: %s. " +
	"It takes |, &&, ||, ;, quotes, globs, <, >, >>, 2>&1 and <<EOF, but no variables, $() or cd."

// runTools returns the tool that takes command lines and, if any program has tasks, those that follow its own.
func (t Toolbox) runTools(served []*served, names ToolNames, shared sharedNames) []tool.Tool {
	entry := &call.Entry{Recorder: t.host().Recorder(), Spool: t.host().Spool, OutputTool: shared.output, TextOnly: true}
	run := tool.Tool{Name: shared.run, InputSchema: argv.Record[runRequest]{}.Schema(), ReadOnly: true}
	var programs stagePrograms
	for _, s := range served {
		programs = append(programs, s.program.asStage(*s.entry))
		entry.MaxStdout = max(entry.MaxStdout, s.entry.MaxStdout)
		entry.MaxStderr = max(entry.MaxStderr, s.entry.MaxStderr)
		entry.OutputTool = cmp.Or(entry.OutputTool, s.entry.OutputTool)
		run.ReadOnly = run.ReadOnly && s.entry.Box.Policy.ReadOnly()
		run.OpenWorld = run.OpenWorld || s.entry.Box.Policy.OpenWorld()
	}
	run.Description = fmt.Sprintf(aboutRun, programs.names())
	run.Planner = runPlanner{name: run.Name, entry: entry, programs: programs}
	if !t.HasTasks() || t.host().Tasks == nil {
		return []tool.Tool{run}
	}
	run.Tasks = t.runGroup(task.NamesFrom(func(verb string) string { return names.claim(run.Name + "_" + verb) }))
	run.Tasks.TextLimit = entry.MaxStdout
	return slices.Concat([]tool.Tool{run, tool.TaskStarter(run, run.Tasks)}, tool.TaskTools(run.Tasks))
}

// runGroup gives a line the most time that any program has. Each stage is still held to its own.
func (t Toolbox) runGroup(names task.Names) *task.Group {
	group := &task.Group{Registry: t.host().Tasks, Names: names, Follower: task.Streams{}, DetachAfter: math.MaxInt64}
	for _, p := range t {
		asTask := p.entry.Timeout
		if p.HasTasks() {
			asTask = p.options.TaskTimeout
			group.DetachAfter = min(group.DetachAfter, p.options.DetachAfter)
		}
		group.Timeout = max(group.Timeout, asTask)
		group.PlainTimeout = max(group.PlainTimeout, cmp.Or(p.options.Timeout, asTask))
	}
	return group
}

type runPlanner struct {
	name     string
	entry    *call.Entry
	programs stagePrograms
}

func (r runPlanner) Plan(arguments json.RawMessage) (plan call.Plan, err error) {
	plan = call.Plan{Tool: r.name, Entry: r.entry}
	request, err := argv.Record[runRequest]{}.Bind(arguments)
	if err != nil {
		return plan, call.InvalidArguments(err)
	}
	plan.Line, plan.Dir, err = r.programs.plan(r.name, request.Command, request.Cwd)
	if err != nil {
		return plan, err
	}
	if request.Stdin != "" {
		plan.Stdin = &request.Stdin
	}
	if request.StdinFrom != "" {
		err = r.takeInput(&plan, request.StdinFrom)
	}
	return plan, err
}

func (r runPlanner) takeInput(plan *call.Plan, id string) error {
	if plan.Stdin != nil {
		return errors.New(`give "stdin" or "stdinFrom", not both`)
	}
	if r.entry.Spool == nil {
		return errors.New(`"stdinFrom" needs a server, which keeps output`)
	}
	plan.StdinFrom = id
	return nil
}
