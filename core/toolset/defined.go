package toolset

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// Definition is a tool that a file spells out, as against one that is learned from help.
type Definition struct {
	Name, Title, Description string
	InputSchema              json.RawMessage
	Table                    *argv.Table
	// Shape is as in call.Entry.
	Shape func(call.Result) call.Result
	// These apply where the user's options do not say.
	Timeout              time.Duration
	MaxStdout, MaxStderr uint64
}

// DefinedTools returns a tool for each definition, in order, and then the output and task tools,
// whose names start with base. The call policy goes by model.
func (p *Program) DefinedTools(base string, model *spec.Command, definitions []Definition) []tool.Tool {
	p.ReportUnmatched(model)
	checker := p.options.Calls.For(model)
	names := ToolNames{}
	for i := range definitions {
		definitions[i].Name = names.claim(definitions[i].Name)
	}
	companions := p.companions(base, names)
	var tools []tool.Tool
	for _, d := range definitions {
		entry := companions.entry(p, checker)
		entry.Shape = d.Shape
		entry.Timeout = cmp.Or(p.options.Timeout, d.Timeout)
		entry.MaxStdout = keptBytes(cmp.Or(p.options.MaxOutput, d.MaxStdout))
		entry.MaxStderr = keptBytes(cmp.Or(p.options.MaxOutput, d.MaxStderr))
		t := companions.command(d.Name, &entry, d.Table.Bind)
		t.Title = d.Title
		t.InputSchema = d.InputSchema
		t.Description = d.Description + "\n" + p.Sandbox().Policy.String()
		tools = append(tools, t)
	}
	return append(tools, companions.tools(tools[0])...)
}
