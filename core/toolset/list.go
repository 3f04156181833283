package toolset

import (
	"cmp"
	"math"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// sharedNames are those of the tools that serve all programs. A lone program has its own in their place.
type sharedNames struct {
	help, output, run string
}

// host is the same for all programs, but for its log.
func (t Toolbox) host() Host { return t[0].host }

// hasRun reports whether one tool takes command lines for all programs.
func (t Toolbox) hasRun() bool {
	if mode := t.host().Run; mode != "" {
		return mode != config.RunOff
	}
	isUntyped := func(p *Program) bool { return !p.options.Wants(config.TypedTools) }
	return len(slices.DeleteFunc(slices.Clone(t), isUntyped)) >= 2
}

// reserveNames returns the names that are settled before any help has been read.
func (t Toolbox) reserveNames() (ToolNames, sharedNames) {
	names := ToolNames{}
	for _, program := range t {
		names[program.ToolName()] = true
	}
	claim := func(name string) string {
		if names[name] {
			return names.claim("cli2mcp_" + name)
		}
		return names.claim(name)
	}
	var shared sharedNames
	if t.hasRun() {
		shared.run = claim("run")
	}
	if len(t) == 1 && t.host().Run != config.RunOnly {
		return names, shared
	}
	if shared.run != "" || slices.ContainsFunc(t, (*Program).hasTypedHelp) {
		shared.help = claim("help")
	}
	if t.host().Spool != nil {
		shared.output = claim("output")
	}
	return names, shared
}

func (p *Program) hasTypedHelp() bool { return p.hasHelp() && p.options.Wants(config.TypedTools) }

// list returns the tools of the programs whose models are known. Each program's first tool keeps
// its own name; of any others that clash, the earlier does.
func (t Toolbox) list(models []*discover.Model) (tools []tool.Tool) {
	names, shared := t.reserveNames()
	var programs []*served
	for i, program := range t {
		if models[i] != nil {
			delete(names, program.ToolName())
			programs = append(programs, program.serve(*models[i], names, shared))
		}
	}
	var serverWide []tool.Tool
	if shared.run != "" {
		serverWide = t.runTools(programs, names, shared)
	}
	if shared.help != "" {
		serverWide = append(serverWide, sharedHelp(shared.help, programs))
	}
	for i := range serverWide {
		serverWide[i].LacksPrograms = len(programs) < len(t)
	}
	if shared.output != "" {
		serverWide = append(serverWide, tool.OutputTool(shared.output, t.host().Spool))
	}
	t.fit(programs, listedSize(serverWide...))
	for _, s := range programs {
		tools = append(tools, s.tools()...)
	}
	return append(tools, serverWide...)
}

// fit shares among the programs what the server-wide tools and the instructions leave of the budget.
func (t Toolbox) fit(programs []*served, taken int) {
	budget := int(min(cmp.Or(t.host().MaxList, config.DefaultMaxList), math.MaxInt32))
	room := budget - taken - envelopeSize - encodedSize(t.Instructions())
	var shares []*share
	var accounts []*account
	for _, s := range programs {
		if t.host().Run == config.RunOnly {
			s.unlist()
			continue
		}
		sh := newShare(s, styleFor(len(t), budget))
		// A program must stay within reach: without the run tool, it is listed whether it fits or not.
		if sh.spent > room && t.hasRun() && len(t) > 1 {
			s.unlist()
			continue
		}
		room -= sh.spent
		shares = append(shares, sh)
		accounts = append(accounts, &sh.account)
	}
	if room < 0 && len(t) > 1 {
		t.host().Log.Warn("the list passes --max-list, since every program needs a tool", "excess", -room)
	}
	spend(room, accounts)
	for _, sh := range shares {
		sh.finish()
	}
}
