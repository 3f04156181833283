package toolset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/paths"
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

// runTool takes command lines. Of entry it uses what shapes and keeps a result.
func runTool(name string, entry call.Entry, programs stagePrograms) tool.Tool {
	t := tool.Tool{
		Name:        name,
		Description: fmt.Sprintf(aboutRun, programs.names()),
		InputSchema: argv.Record[runRequest]{}.Schema(),
		ReadOnly:    true,
		Planner:     runPlanner{name: name, entry: &entry, programs: programs},
	}
	entry.Shape = textOnly
	for _, program := range programs {
		t.ReadOnly = t.ReadOnly && program.entry.Box.Policy.ReadOnly()
		t.OpenWorld = t.OpenWorld || program.entry.Box.Policy.OpenWorld()
	}
	return t
}

// textOnly spares a client that shows both forms the second copy.
func textOnly(result call.Result) call.Result {
	result.TextOnly = true
	return result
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
	plan.Line, err = r.programs.plan(r.name, request.Command)
	if err != nil {
		return plan, err
	}
	if request.Cwd != "" {
		plan.Dir, err = resolveCwd(request.Cwd, plan)
	}
	if request.Stdin != "" {
		plan.Stdin = &request.Stdin
	}
	if err == nil && request.StdinFrom != "" {
		err = r.takeInput(&plan, request.StdinFrom)
	}
	return plan, err
}

// resolveCwd takes a relative directory from that of the first stage which has one.
func resolveCwd(cwd string, plan call.Plan) (string, error) {
	base := ""
	for stage := range plan.Line.Stages() {
		policy := stage.Entry.Box.Policy
		if policy.Off {
			policy.Dir, _ = filepath.Abs(policy.Dir)
		}
		base = cmp.Or(base, policy.Dir)
	}
	if base == "" && !filepath.IsAbs(cwd) {
		return "", errors.New(`these programs have no directory of their own, so "cwd" must be an absolute path`)
	}
	return paths.Resolve(paths.From(base, cwd)), nil
}

func (r runPlanner) takeInput(plan *call.Plan, id string) error {
	if plan.Stdin != nil {
		return errors.New(`give "stdin" or "stdinFrom", not both`)
	}
	if r.entry.Spool == nil {
		return errors.New(`"stdinFrom" needs a server, which keeps output`)
	}
	output := r.entry.Spool.Find(id)
	if output == nil {
		return fmt.Errorf("no output has the id %.40q; the oldest are dropped, so run the call again", id)
	}
	plan.StdinFrom = output.Stdout.Reader()
	if kept := plan.StdinFrom.Size(); kept < output.Stdout.Total {
		return fmt.Errorf("only %d of that output's %d bytes were kept; pipe from the command that made it",
			kept, output.Stdout.Total)
	}
	return nil
}
