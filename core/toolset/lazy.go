package toolset

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// binder binds a command's calls by its own page, which the first of them waits for.
func (p *Program) binder(model discover.Model, path []string, fixed argv.Fixed) tool.Binder {
	table := sync.OnceValue(func() *argv.Table { return argv.New(p.chainTo(model, path)...).After(fixed) })
	return func(arguments json.RawMessage) (argv.Invocation, error) { return table().Bind(arguments) }
}

// chainTo returns the program and each command on a path, with their pages read.
func (p *Program) chainTo(model discover.Model, path []string) []*spec.Command {
	chain := []*spec.Command{p.withAllowed(model.At(path))}
	for _, word := range path {
		sub := chain[len(chain)-1].Subcommand(word)
		if sub == nil {
			sub = &spec.Command{Name: word}
		}
		chain = append(chain, sub)
	}
	return chain
}

// pathOf returns the subcommand whose tool has a name, or nil. It reads only the pages on the way there.
func (p *Program) pathOf(model discover.Model, name string) []string {
	if !strings.HasPrefix(name, p.baseName()+"_") {
		return nil
	}
	var byAlias []string
	for pending := [][]string{nil}; len(pending) > 0; pending = pending[1:] {
		chain := p.chainTo(model, pending[0])
		for _, sub := range chain[len(chain)-1].Subcommands {
			path := slices.Concat(pending[0], []string{sub.Name})
			own := p.nameOf(path)
			isAlias := func(alias string) bool { return p.nameOf(slices.Concat(pending[0], []string{alias})) == name }
			switch {
			case sub.Name == "help":
			case own == name:
				return path
			case slices.ContainsFunc(sub.Aliases, isAlias):
				byAlias = path
			case strings.HasPrefix(name, own+"_"):
				pending = append(pending, path)
			}
		}
	}
	return byAlias
}

// nameOf is the name that a subcommand's tool has, unless another tool has taken it.
func (p *Program) nameOf(path []string) string {
	return argv.Name(strings.Join(slices.Concat([]string{p.baseName()}, path), "_"))
}
