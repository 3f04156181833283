package toolset

import (
	"cmp"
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

// candidate is a command on its way to being a tool.
type candidate struct {
	tool.Tool
	chain   []*spec.Command
	table   func() *argv.Table
	checker *callpolicy.Checker
	// rank orders the subcommands that compete for a place in the list; lower is better.
	rank [4]int
	// detail indexes details.
	detail int
	// starter, if set, is the tool that starts this one as a task, and so repeats its schema.
	starter *tool.Tool
}

func (e *candidate) command() *spec.Command { return e.chain[len(e.chain)-1] }

func (e *candidate) path() []string {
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
	root := p.withAllowed(&model.Command)
	checker := p.options.Calls.For(root)
	checker.Learn = func(args []string) *spec.Command { return p.withAllowed(model.For(args)) }
	if !p.options.Wants(config.ExecuteTools) || p.options.Wants(config.TypedTools) {
		return p.typedTools(model, root, checker, names)
	}
	name := names.claim(p.executeName())
	companions := p.companions(strings.TrimSuffix(name, "_execute"), names)
	execute := p.executeTool(name, companions, model.Help, checker)
	execute.Provisional = model.Provisional
	return append([]tool.Tool{execute}, companions.tools(execute)...)
}

// withAllowed adds the subcommands that only the call policy names.
func (p *Program) withAllowed(root *spec.Command) *spec.Command {
	return new(p.options.Calls.For(root).WithAllowed())
}

func (p *Program) typedTools(
	model discover.Model, root *spec.Command, checker *callpolicy.Checker, names ToolNames,
) []tool.Tool {
	claim := func(words ...string) string {
		return names.claim(strings.Join(slices.Concat([]string{p.baseName()}, words), "_"))
	}
	var extras []tool.Tool
	var executeName string
	if p.options.Wants(config.ExecuteTools) {
		executeName = names.claim(p.executeName())
	}
	if model.Confidence > 0 || model.Provisional {
		extras = append(extras, p.helpTool(claim("help"), model, checker))
	}
	candidates := listCandidates([]*spec.Command{root}, 0, checker)
	fixed := p.fixed(model)
	everyday := p.everydayRanks(root)
	for _, e := range candidates {
		e.Name = claim(e.path()...)
		e.table = sync.OnceValue(func() *argv.Table { return argv.New(e.chain...).After(fixed) })
		e.rank[0] = everyday[e.command()]
	}
	companions := p.companions(p.baseName(), names)
	shared := companions.entry(p, checker)
	for i, e := range candidates {
		e.Tool = companions.command(e.Name, &shared, p.binder(model, e.path(), fixed))
		e.Unlisted = i > 0 && (!checker.Permits(e.path()) || !p.options.Wants(config.TypedTools))
	}
	candidates[0].Provisional = model.Provisional
	candidates[0].Below = func(name string) *tool.Tool {
		path := p.pathOf(model, name)
		if path == nil {
			return nil
		}
		return new(companions.command(name, &shared, p.binder(model, path, fixed)))
	}
	if executeName != "" {
		extras = slices.Insert(extras, 0, p.executeTool(executeName, companions, model.Help, checker))
	}
	first := len(extras)
	extras = append(extras, companions.tools(candidates[0].Tool)...)
	if companions.tasks != nil {
		candidates[0].starter = &extras[first]
	}
	fitList(candidates, extras, p.options.MaxTools, p.describe)
	var tools []tool.Tool
	for i := 0; i < len(candidates) && p.options.Wants(config.TypedTools); i++ {
		tools = append(tools, candidates[i].Tool)
	}
	return append(tools, extras...)
}

// everydayRanks gives the profile's everyday commands ranks below zero, in its order.
func (p *Program) everydayRanks(root *spec.Command) map[*spec.Command]int {
	ranks := map[*spec.Command]int{}
	for i, entry := range p.Profile.Everyday {
		command := root
		for word := range strings.FieldsSeq(entry) {
			command = command.Subcommand(word)
		}
		ranks[command] = i - len(p.Profile.Everyday)
	}
	return ranks
}

// ToolNames holds the names that are in use.
type ToolNames map[string]bool

func (n ToolNames) claim(wanted string) string {
	name := argv.Unique(argv.Name(wanted), func(name string) bool { return n[name] })
	n[name] = true
	return name
}

// listCandidates lists a command and all below it, in the order of the help.
func listCandidates(chain []*spec.Command, position int, checker *callpolicy.Checker) []*candidate {
	e := &candidate{chain: chain, checker: checker}
	// Shallow commands come first, and each group gets its first member in before any gets a second.
	e.rank = [4]int{0, 0, len(chain), position}
	isCompletion := func(c *spec.Command) bool { return c.Name == "completion" }
	if discover.IsGroup(e.command()) || slices.ContainsFunc(chain[1:], isCompletion) {
		e.rank[1] = 1
	}
	candidates := []*candidate{e}
	for i := range e.command().Subcommands {
		if sub := &e.command().Subcommands[i]; sub.Name != "help" {
			candidates = append(candidates, listCandidates(append(slices.Clip(chain), sub), i, checker)...)
		}
	}
	return candidates
}

// describe stays under the 2 KB at which clients cut a description.
func (p *Program) describe(e *candidate, unlisted []string) string {
	command := e.command()
	if len(e.chain) > 1 {
		line := "Runs `" + strings.Join(slices.Concat([]string{p.Name()}, e.path()), " ") + "`"
		line = strings.TrimSuffix(line+": "+text.Sentence(command.Summary, 160), ": ")
		return line + "\n" + text.Shorten(p.Sandbox().Policy.String(), 240)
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
