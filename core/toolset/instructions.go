package toolset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

const (
	// maxInventory leaves room for the advice, under the 2 KB at which clients cut instructions.
	maxInventory = 1400
	// maxBriefInventory is for --run only, whose point is a small prompt.
	maxBriefInventory = 450
)

// Instructions say which programs there are, what they may touch, and how to learn more. They wait for no help.
func (t Toolbox) Instructions() string {
	_, shared := t.reserveNames()
	help := shared.help
	if help == "" && len(t) == 1 && t[0].hasTypedHelp() {
		help = t[0].helpName()
	}
	if t.host().Run == config.RunOnly {
		return t.inventory(maxBriefInventory) + "\n`" + help + "` has their grants and flags."
	}
	lines := []string{t.inventory(maxInventory)}
	if slices.ContainsFunc(t, func(p *Program) bool { return p.options.Wants(config.TypedTools) }) {
		lines = append(lines, "A tool's keys are flags without their dashes, and `args` takes other words; no shell "+
			"reads them. A flag that is not listed still works as a key, and a program's own flags work in its "+
			"subcommands' tools. For a subcommand that is not listed, give it in the program's `args`.")
	}
	if shared.run != "" {
		lines = append(lines, "`"+shared.run+"` takes a whole command line, with pipes between these programs.")
	}
	if help != "" {
		lines = append(lines, "`"+help+"` shows any help page, and searches subcommands and flags.")
	}
	return strings.Join(lines, "\n")
}

// inventory names the programs, with their grants as far as limit allows. Those with the same grants share a line.
func (t Toolbox) inventory(limit int) string {
	heading := "Programs, each sandboxed"
	dir := t[0].Sandbox().Policy.Dir
	if slices.ContainsFunc(t, func(p *Program) bool { return p.Sandbox().Policy.Dir != dir }) {
		dir = ""
	}
	if slices.ContainsFunc(t, func(p *Program) bool { return p.Sandbox().Policy.Off }) {
		heading = "Programs"
	}
	if dir != "" {
		heading += ", run in " + text.Shorten(dir, limit/3)
	}
	var all, kinds []string
	holders := map[string][]string{}
	for _, program := range t {
		grants := briefGrants(program.Sandbox().Policy, dir)
		if holders[grants] == nil {
			kinds = append(kinds, grants)
		}
		holders[grants] = append(holders[grants], program.label())
		all = append(all, program.label())
	}
	lines := []string{heading + ":"}
	for _, grants := range kinds {
		lines = append(lines, strings.Join(holders[grants], ", ")+": "+grants+".")
	}
	// One line, since that is all that Codex shows before the model has looked for tools.
	if whole := strings.Join(lines, " "); encodedSize(whole) <= limit {
		return whole
	}
	return text.Shorten(fmt.Sprintf("%s (%d): %s", heading, len(t), strings.Join(all, ", ")), limit)
}

// label is what a model calls the program.
func (p *Program) label() string {
	if p.options.Name == "" {
		return cmp.Or(p.options.ToolPrefix, p.baseName())
	}
	return p.baseName()
}

// briefGrants writes dir, if it is set, as a dot.
func briefGrants(policy sandbox.Policy, dir string) string {
	if policy.Off {
		return "no sandbox"
	}
	var parts []string
	add := func(verb string, paths []string) {
		paths = slices.Clone(paths)
		for i, path := range paths {
			if rest, isBelow := strings.CutPrefix(path+"/", dir+"/"); isBelow && dir != "" {
				paths[i] = strings.TrimSuffix("./"+rest, "/")
			}
		}
		if len(paths) > 0 {
			parts = append(parts, verb+" "+text.Shorten(strings.Join(paths, ", "), 300))
		}
	}
	add("reads", policy.Paths(sandbox.ReadOnly))
	add("reads and writes", slices.Concat(policy.Paths(sandbox.ReadWrite), policy.Paths(sandbox.Raw)))
	if len(parts) == 0 {
		parts = append(parts, "no files")
	}
	var connections []string
	for _, rule := range policy.Rules {
		isAboutFiles := slices.Contains([]sandbox.Kind{sandbox.ReadOnly, sandbox.ReadWrite, sandbox.Raw}, rule.Kind)
		if !isAboutFiles && rule.Kind != sandbox.Deny && policy.OpenWorld() {
			connections = append(connections, rule.String())
		}
	}
	for _, rule := range policy.Connections() {
		if !slices.Contains(policy.Rules, rule) {
			connections = append(connections, rule.String())
		}
	}
	add("may use", connections)
	if len(connections) == 0 {
		parts = append(parts, "no network")
	}
	return strings.Join(parts, "; ")
}
