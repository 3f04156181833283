package toolset

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// Definition is a tool that a file spells out, as against one that is learned from help.
type Definition struct {
	Name, Alias, Title, Description string
	InputSchema                     json.RawMessage
	Table                           *argv.Table
	// These apply where the user's options do not say.
	Timeout              time.Duration
	MaxStdout, MaxStderr uint64
}

// DefinedTools returns the tools for some definitions. The call policy goes by model.
func (p *Program) DefinedTools(model *spec.Command, definitions []Definition) []tool.Tool {
	p.ReportUnmatched(model)
	checker := p.options.Calls.For(model)
	names := ToolNames{}
	for i := range definitions {
		definitions[i].Name = names.claim(definitions[i].Name)
	}
	companions := p.companions(strings.TrimSuffix(definitions[0].Name, "_run_raw"), names)
	var tools []tool.Tool
	for _, d := range definitions {
		runner := companions.runner(p)
		runner.Timeout, runner.ReportsRefusals = cmp.Or(p.options.Timeout, d.Timeout), true
		runner.MaxStdout, runner.MaxStderr = keptBytes(cmp.Or(p.options.MaxOutput, d.MaxStdout)), keptBytes(cmp.Or(p.options.MaxOutput, d.MaxStderr))
		t := companions.enable(runner.Tool(d.Name, checked(d.Table.Bind, checker)))
		t.Alias, t.Title, t.InputSchema = d.Alias, d.Title, d.InputSchema
		t.Description = d.Description + "\n" + p.Sandbox().Policy.String()
		tools = append(tools, t)
	}
	return append(tools, companions.tools(tools[0])...)
}
