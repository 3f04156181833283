package toolset

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// entry is a command on its way to being a tool.
type entry struct {
	tool.Tool
	chain   []*spec.Command
	table   func() *argv.Table
	checker *callpolicy.Checker
	// rank orders the subcommands that compete for a place in the list; lower is better.
	rank [3]int
	// detail indexes sentenceLimits.
	detail int
	// twin is another tool that has the same schema.
	twin *tool.Tool
}

func (e *entry) command() *spec.Command { return e.chain[len(e.chain)-1] }

func (e *entry) path() []string {
	var words []string
	for _, command := range e.chain[1:] {
		words = append(words, command.Name)
	}
	return words
}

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

// Tools returns the tools for a model of the program, under names that it adds to names. A name is
// final, since hints and descriptions quote it.
func (p *Program) Tools(model discover.Model, names ToolNames) []tool.Tool {
	model.Command = p.options.Calls.For(&model.Command).WithAllowed()
	checker := p.options.Calls.For(&model.Command)
	if !p.options.Wants(config.ExecuteTools) || p.options.Wants(config.TypedTools) {
		return p.typedTools(model, checker, names)
	}
	name := names.claim(p.executeName())
	companions := p.companions(strings.TrimSuffix(name, "_execute"), names)
	execute := companions.enable(p.executeTool(name, companions.runner(p), model, checker))
	return append([]tool.Tool{execute}, companions.tools(execute)...)
}

// ReportUnmatched warns of each entry of the call policy that matches nothing in a model.
func (p *Program) ReportUnmatched(model *spec.Command) {
	for _, entry := range p.options.Calls.For(model).Unmatched() {
		p.Log.Warn(entry+" matches nothing that help lists; check its spelling", "program", p.Name())
	}
}

func (p *Program) typedTools(model discover.Model, checker *callpolicy.Checker, names ToolNames) []tool.Tool {
	claim := func(words ...string) string {
		return names.claim(strings.Join(slices.Concat([]string{p.baseName()}, words), "_"))
	}
	var extras []tool.Tool
	var executeName string
	if p.options.Wants(config.ExecuteTools) {
		executeName = names.claim(p.executeName())
	}
	if model.Confidence > 0 {
		extras = append(extras, p.helpTool(claim("help"), &model.Command, checker))
	}
	entries := listEntries([]*spec.Command{&model.Command}, 0, checker)
	fixed := p.fixed(&model.Command)
	for _, e := range entries {
		e.Name = claim(e.path()...)
		e.table = sync.OnceValue(func() *argv.Table { return argv.New(e.chain...).After(fixed) })
	}
	companions := p.companions(p.baseName(), names)
	runner := companions.runner(p)
	for i, e := range entries {
		e.Tool = companions.enable(runner.Tool(e.Name, checked(e.bind, checker)))
		e.Unlisted = i > 0 && (!checker.Permits(e.path()) || !p.options.Wants(config.TypedTools))
	}
	if executeName != "" {
		extras = slices.Insert(extras, 0, companions.enable(p.executeTool(executeName, runner, model, checker)))
	}
	first := len(extras)
	if extras = append(extras, companions.tools(entries[0].Tool)...); companions.tasks != nil {
		entries[0].twin = &extras[first]
	}
	fitList(entries, extras, p.options.MaxTools, p.describe)
	var tools []tool.Tool
	for i := 0; i < len(entries) && p.options.Wants(config.TypedTools); i++ {
		tools = append(tools, entries[i].Tool)
	}
	return append(tools, extras...)
}

func (e *entry) bind(arguments json.RawMessage) (argv.Invocation, error) {
	return e.table().Bind(arguments)
}

func checked(bind tool.Binder, checker *callpolicy.Checker) tool.Binder {
	return func(arguments json.RawMessage) (argv.Invocation, error) {
		call, err := bind(arguments)
		if err == nil {
			err = checker.Check(call.Args)
		}
		return call, err
	}
}

// ToolNames holds the names that are in use.
type ToolNames map[string]bool

func (n ToolNames) claim(wanted string) string {
	name := argv.Unique(argv.Name(wanted), func(name string) bool { return n[name] })
	n[name] = true
	return name
}

// listEntries lists a command and all below it, in the order of the help.
func listEntries(chain []*spec.Command, position int, checker *callpolicy.Checker) []*entry {
	e := &entry{chain: chain, checker: checker}
	// Shallow commands come first, and each group gets its first member in before any gets a second.
	e.rank = [3]int{0, len(chain), position}
	if isScaffolding(e.command()) || slices.ContainsFunc(chain[1:], func(c *spec.Command) bool { return c.Name == "completion" }) {
		e.rank[0] = 1
	}
	entries := []*entry{e}
	for i := range e.command().Subcommands {
		if sub := &e.command().Subcommands[i]; sub.Name != "help" {
			entries = append(entries, listEntries(append(slices.Clip(chain), sub), i, checker)...)
		}
	}
	return entries
}

// isScaffolding reports whether a command only groups others.
func isScaffolding(command *spec.Command) bool {
	return len(command.Subcommands) > 0 && !slices.ContainsFunc(command.Options, func(option spec.Option) bool {
		return !option.Inherited && !slices.Contains(option.Names, "--help")
	})
}

// describe stays under the 2 KB at which clients cut a description.
func (p *Program) describe(e *entry, unlisted []string) string {
	command, policy := e.command(), p.runner.Sandbox.Policy.String()
	if len(e.chain) > 1 {
		line := "Runs `" + strings.Join(slices.Concat([]string{p.Name()}, e.path()), " ") + "`"
		return strings.TrimSuffix(line+": "+text.Sentence(command.Summary, 160), ": ") + "\n" + text.Shorten(policy, 240)
	}
	lines := []string{cmp.Or(p.options.Description, text.Shorten(command.Summary, 300), "Runs "+p.Name()+".")}
	if command.Usage != "" && p.options.Description == "" {
		lines = append(lines, "Usage: "+text.Shorten(command.Usage, 240))
	}
	lines = append(lines, p.describePolicy())
	if len(unlisted) > 0 {
		room := max(1900-len(strings.Join(lines, "\n")), 100)
		lines = append(lines, "More subcommands, through args: "+text.Shorten(strings.Join(unlisted, ", "), room))
	}
	return strings.Join(lines, "\n")
}

func (p *Program) describePolicy() string {
	if calls := p.options.Calls; !calls.IsZero() {
		return p.Sandbox().Policy.String() + "\nCall policy: " + text.Shorten(calls.String(), 400)
	}
	return p.Sandbox().Policy.String()
}
