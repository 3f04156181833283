package toolset

import (
	"cmp"
	"time"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// defaultDetachAfter is a little under the minute at which many clients give up.
const defaultDetachAfter = 50 * time.Second

// companions are the tools that go with any program: the reader of kept output, and the task tools.
type companions struct {
	output tool.Tool
	tasks  *task.Commands
}

// companions must be named after the program's own tools, which keep their names: with --tasks,
// git_status is still git's, and the task tool is git_task_status.
func (p *Program) companions(base string, names ToolNames) (c companions) {
	name := func(verb, kind string) string {
		if plain := argv.NameWithSuffix(base, "_"+verb); !names[plain] {
			return names.claim(plain)
		}
		return names.claim(argv.NameWithSuffix(base, "_"+kind+"_"+verb))
	}
	if p.host.Spool != nil {
		c.output = tool.OutputTool(name("output", "kept"), p.host.Spool)
	}
	if p.options.Tasks && p.host.Tasks != nil {
		c.tasks = &task.Commands{
			Registry: p.host.Tasks, Names: task.NamesFrom(func(verb string) string { return name(verb, "task") }),
			Cwd: p.Sandbox().Policy.Dir, TextLimit: p.runner.MaxStdout,
			Timeout: p.options.TaskLimit(), PlainTimeout: p.options.Timeout, DetachAfter: cmp.Or(p.options.DetachAfter, defaultDetachAfter),
		}
	}
	return c
}

// runner returns a runner for the tools that these go with.
func (c companions) runner(p *Program) *tool.Runner {
	runner := *p.runner
	runner.Spool, runner.OutputTool = p.host.Spool, c.output.Name
	return &runner
}

func (c companions) enable(t tool.Tool) tool.Tool {
	if c.tasks == nil {
		return t
	}
	return c.tasks.Enable(t)
}

// tools lists them. The one that starts a task takes the arguments of root.
func (c companions) tools(root tool.Tool) (tools []tool.Tool) {
	if c.tasks != nil {
		tools = c.tasks.Tools(root)
	}
	if c.output.Call != nil {
		tools = append(tools, c.output)
	}
	return tools
}
