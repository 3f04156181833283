package config

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/binding"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/permit"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// entry is a command on its way to being a tool.
type entry struct {
	tool.Tool
	chain   []*spec.Command
	table   func() *binding.Table
	checker *permit.Checker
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

// ToolName is the name of the program's own tool.
func (p *Program) ToolName() string { return binding.Name(cmp.Or(p.options.Name, p.Name())) }

// Tools returns the tools for a model of the program. The first is the program's own.
func (p *Program) Tools(model discover.Model) []tool.Tool {
	names := toolNames{}
	claim := func(words ...string) string {
		return names.claim(strings.Join(slices.Concat([]string{p.ToolName()}, words), "_"))
	}
	checker := p.options.Calls.For(&model.Command)
	if unmatched := checker.Unmatched(); len(unmatched) > 0 {
		p.Log.Warn("help lists no such flag, so another spelling of it may get through; check --deny-flag", "flags", strings.Join(unmatched, " "))
	}
	entries := listEntries([]*spec.Command{&model.Command}, 0, checker)
	var extras []tool.Tool
	if model.Confidence > 0 {
		extras = append(extras, p.helpTool(claim("help"), &model.Command, checker))
	}
	for _, e := range entries {
		e.Name = claim(e.path()...)
	}
	companions := p.companions(p.ToolName(), names)
	runner := companions.runner(p)
	for i, e := range entries {
		e.Tool = companions.enable(runner.Tool(e.Name, checked(e.bind, checker)))
		e.Unlisted = i > 0 && !checker.Permits(e.path())
	}
	first := len(extras)
	extras = append(extras, companions.tools(entries[0].Tool)...)
	if companions.tasks != nil {
		entries[0].twin = &extras[first]
	}
	fitList(entries, extras, p.options.MaxTools, p.describe)
	tools := make([]tool.Tool, 0, len(entries)+len(extras))
	for _, e := range entries {
		tools = append(tools, e.Tool)
	}
	return append(tools, extras...)
}

func (e *entry) bind(arguments json.RawMessage) (binding.Invocation, error) {
	return e.table().Bind(arguments)
}

func checked(bind tool.Binder, checker *permit.Checker) tool.Binder {
	return func(arguments json.RawMessage) (binding.Invocation, error) {
		call, err := bind(arguments)
		if err == nil {
			err = checker.Check(call.Args)
		}
		return call, err
	}
}

// toolNames holds the names that are in use.
type toolNames map[string]bool

func (n toolNames) claim(wanted string) string {
	name := binding.Unique(binding.Name(wanted), func(name string) bool { return n[name] })
	n[name] = true
	return name
}

// listEntries lists a command and all below it, in the order of the help.
func listEntries(chain []*spec.Command, position int, checker *permit.Checker) []*entry {
	e := &entry{chain: chain, checker: checker, table: sync.OnceValue(func() *binding.Table { return binding.New(chain...) })}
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
		return strings.TrimSuffix(line+": "+binding.Sentence(command.Summary, 160), ": ") + "\n" + binding.Shorten(policy, 240)
	}
	lines := []string{cmp.Or(p.options.Description, binding.Shorten(command.Summary, 300), "Runs "+p.Name()+".")}
	if command.Usage != "" && p.options.Description == "" {
		lines = append(lines, "Usage: "+binding.Shorten(command.Usage, 240))
	}
	lines = append(lines, policy)
	if calls := p.options.Calls; !calls.IsZero() {
		lines = append(lines, "Call policy: "+binding.Shorten(calls.String(), 400))
	}
	if len(unlisted) > 0 {
		room := max(1900-len(strings.Join(lines, "\n")), 100)
		lines = append(lines, "More subcommands, through args: "+binding.Shorten(strings.Join(unlisted, ", "), room))
	}
	return strings.Join(lines, "\n")
}
