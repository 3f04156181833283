package config

import (
	"cmp"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/binding"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// ToolName is the name of the program's own tool.
func (p *Program) ToolName() string { return binding.Name(cmp.Or(p.options.Name, p.Name())) }

// Tools returns the tools for a model of the program. The first is the program's own.
func (p *Program) Tools(model discover.Model) []tool.Tool {
	table := binding.New(&model.Command)
	root := p.runner.Tool(table)
	root.Name, root.InputSchema = p.ToolName(), table.Schema(binding.Detail{Sentence: 100})
	summary := cmp.Or(p.options.Description, binding.Shorten(model.Summary, 300), "Runs "+p.Name()+".")
	root.Description = strings.Join([]string{summary, p.runner.Sandbox.Policy.String()}, "\n")
	return []tool.Tool{root}
}
