package toolset

import (
	"cmp"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// companions are the tools that go with any program: the reader of kept output, the task tools and undo.
type companions struct {
	output *tool.Tool
	// sharedOutput, if set, names the toolbox's reader, which is listed in place of output.
	sharedOutput string
	tasks        *task.Group
	undo         *tool.Tool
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
		c.output = new(tool.OutputTool(name("output", "kept"), p.host.Spool))
	}
	if p.entry.Undo != nil {
		entry := p.entry
		entry.CallPolicy = p.options.Calls.For(&spec.Command{})
		entry.UndoTool = name("undo", "call")
		c.undo = new(tool.UndoTool(&entry))
	}
	if p.options.Tasks && p.host.Tasks != nil {
		c.tasks = &task.Group{
			Registry:     p.host.Tasks,
			Names:        task.NamesFrom(func(verb string) string { return name(verb, "task") }),
			Follower:     task.Streams{},
			TextLimit:    p.entry.MaxStdout,
			Timeout:      p.options.TaskTimeout,
			PlainTimeout: p.options.Timeout,
			DetachAfter:  p.options.DetachAfter,
		}
	}
	return c
}

// entry returns the program's entry, for the tools that these go with.
func (c companions) entry(p *Program, checker *callpolicy.Checker) call.Entry {
	entry := p.entry
	entry.CallPolicy = checker
	if c.output != nil {
		entry.Spool = p.host.Spool
		entry.OutputTool = cmp.Or(c.sharedOutput, c.output.Name)
	}
	if c.undo != nil {
		entry.UndoTool = c.undo.Name
	}
	return entry
}

// command returns a tool whose calls can become these companions' tasks.
func (c companions) command(name string, entry *call.Entry, bind tool.Binder) tool.Tool {
	t := tool.Command(name, entry, bind)
	t.Tasks = c.tasks
	return t
}

// tools lists them. The one that starts a task takes the arguments of root.
func (c companions) tools(root tool.Tool) (tools []tool.Tool) {
	if c.tasks != nil {
		tools = append([]tool.Tool{tool.TaskStarter(root, c.tasks)}, tool.TaskTools(c.tasks)...)
	}
	if c.output != nil {
		output := *c.output
		output.Unlisted = c.sharedOutput != ""
		tools = append(tools, output)
	}
	if c.undo != nil {
		tools = append(tools, *c.undo)
	}
	return tools
}
