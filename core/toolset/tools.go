package toolset

import (
	"cmp"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// ToolName is the name of the program's first tool.
func (p *Program) ToolName() string {
	if p.options.Wants(config.ExecuteTools) && !p.options.Wants(config.TypedTools) {
		return p.executeName()
	}
	return p.baseName()
}

func (p *Program) baseName() string { return argv.Name(cmp.Or(p.options.Name, p.Name())) }

func (p *Program) executeName() string {
	return argv.NameWithSuffix(cmp.Or(p.options.ToolPrefix, p.baseName()), "_execute")
}

// HasTasks reports whether the program's calls may run as tasks.
func (p *Program) HasTasks() bool { return p.options.Tasks }

// served is one program's part of a list.
type served struct {
	program *Program
	model   discover.Model
	// entry has the call policy, and names the output tool.
	entry *call.Entry
	// candidates are the typed tools, the program's own first.
	candidates []*candidate
	// extras are the other tools: execute, help and the companions.
	extras []tool.Tool
	// execute, if set, points into extras.
	execute *tool.Tool
}

// serve makes the tools for a model of the program, under names that it adds to names. A name is
// final, since hints and descriptions quote it. The budget then fills in what is listed.
func (p *Program) serve(model discover.Model, names ToolNames, shared sharedNames) *served {
	root := p.withAllowed(&model.Command)
	checker := p.callPolicy(root).For(root)
	checker.Learn = func(args []string) *spec.Command { return p.withAllowed(model.For(args)) }
	s := &served{program: p, model: model}
	isTyped := p.options.Wants(config.TypedTools) || !p.options.Wants(config.ExecuteTools)
	base := p.baseName()
	var executeName, helpName string
	if p.options.Wants(config.ExecuteTools) {
		executeName = names.claim(p.executeName())
	}
	if !isTyped {
		base = strings.TrimSuffix(executeName, "_execute")
	}
	if p.hasHelp() && (isTyped || shared.run != "") {
		helpName = names.claim(p.helpName())
	}
	if isTyped {
		s.candidates = p.candidates(root, names)
	}
	companions := p.companions(base, names)
	companions.sharedOutput = shared.output
	s.entry = new(companions.entry(p, checker))
	s.bindCandidates(companions)
	if executeName != "" {
		s.extras = append(s.extras, p.executeTool(executeName, companions, checker))
	}
	if helpName != "" {
		help := s.helpTool(helpName)
		help.Unlisted = shared.help != "" || model.Confidence == 0 && !model.Provisional
		s.extras = append(s.extras, help)
	}
	own := len(s.extras)
	s.extras = append(s.extras, companions.tools(*s.first())...)
	s.first().Provisional = model.Provisional
	if executeName != "" {
		s.execute = &s.extras[0]
	}
	if isTyped && companions.tasks != nil {
		s.candidates[0].starter = &s.extras[own]
	}
	return s
}

// first is the tool that stands for the program as a whole.
func (s *served) first() *tool.Tool {
	if len(s.candidates) > 0 {
		return &s.candidates[0].Tool
	}
	return &s.extras[0]
}

func (s *served) bindCandidates(with companions) {
	p := s.program
	fixed := p.fixed(s.model)
	for _, e := range s.candidates {
		e.fixed = fixed
		e.Tool = s.subcommand(e.Name, e.path(), fixed, with)
		e.Unlisted = true
	}
	if len(s.candidates) == 0 {
		return
	}
	s.candidates[0].Below = func(name string) *tool.Tool {
		path := p.pathOf(s.model, name)
		if path == nil {
			return nil
		}
		return new(s.subcommand(name, path, fixed, with))
	}
}

// subcommand returns the tool for a path, which may be empty.
func (s *served) subcommand(name string, path []string, fixed argv.Fixed, with companions) tool.Tool {
	bind := s.program.binder(s.model, path, fixed)
	if !s.entry.CallPolicy.IsRead(path) {
		return with.command(name, s.entry, bind)
	}
	t := tool.ReadingCommand(name, s.entry, bind)
	t.Tasks = with.tasks
	return t
}

// tools returns all that answer, listed or not.
func (s *served) tools() (tools []tool.Tool) {
	if s.program.options.Wants(config.TypedTools) {
		for _, e := range s.candidates {
			tools = append(tools, e.Tool)
		}
	}
	return append(tools, s.extras...)
}

// withAllowed adds the subcommands that only the call policy names.
func (p *Program) withAllowed(root *spec.Command) *spec.Command {
	return new(p.options.Calls.For(root).WithAllowed())
}

// ToolNames holds the names that are in use.
type ToolNames map[string]bool

func (n ToolNames) claim(wanted string) string {
	name := argv.Unique(argv.Name(wanted), func(name string) bool { return n[name] })
	n[name] = true
	return name
}

func (p *Program) describePolicy() string {
	if calls := p.options.Calls; !calls.IsZero() {
		return p.Sandbox().Policy.String() + "\nCall policy: " + text.Shorten(calls.String(), 400)
	}
	return p.Sandbox().Policy.String()
}
