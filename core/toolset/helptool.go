package toolset

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// helpPart is the most help that one reply holds; clients refuse results much above it.
const helpPart = 80_000

// helpTool returns what the schemas' one-sentence descriptions leave out.
func (p *Program) helpTool(name string, root *spec.Command, checker *callpolicy.Checker) tool.Tool {
	type request struct {
		Subcommand string `json:"subcommand" about:"Such as \"remote add\". Leave it out for the program itself."`
		Flag       string `json:"flag" about:"Show only this flag."`
		Offset     int64  `json:"offset" about:"Where to go on in a long page."`
	}
	description := "Returns the full help of " + p.Name() + ", of any subcommand, or of one flag."
	help := tool.Typed(name, description, func(ctx context.Context, r request) tool.Result {
		path := strings.Fields(r.Subcommand)
		if len(path) > spec.MaxDepth || slices.ContainsFunc(path, func(word string) bool { return !spec.IsSubcommandName(word) }) {
			return p.runner.Refuse(name, argv.Invocation{}, fmt.Errorf("%.80q is not a subcommand; a flag goes in \"flag\"", r.Subcommand))
		}
		if !checker.Leads(path) {
			return p.runner.Refuse(name, argv.Invocation{Args: path}, fmt.Errorf("%w the subcommand %.80s", callpolicy.ErrRefused, r.Subcommand))
		}
		command := root
		for _, word := range path {
			command = command.Subcommand(word)
		}
		var fullHelp []string
		if command != nil {
			fullHelp = command.FullHelp
		}
		argv := slices.Concat([]string{p.Probes.Path}, p.FixedArgs, path, []string{"--help"})
		entry := audit.Entry{Tool: name, Argv: argv, Policy: "help probe", Outcome: audit.OK}
		record, err := p.runner.Audit.Begin(entry)
		if err != nil {
			return tool.Refusal(err)
		}
		started := time.Now()
		text, err := p.Help(ctx, path, fullHelp, r.Flag)
		entry.Duration = time.Since(started)
		entry.StdoutBytes = int64(len(text))
		if err != nil {
			entry.Outcome = audit.Failed
		}
		record.End(entry)
		if err != nil {
			return tool.Result{Text: err.Error(), IsError: true}
		}
		start := int(min(max(r.Offset, 0), int64(len(text))))
		if text = text[start:]; len(text) > helpPart {
			end := cmp.Or(strings.LastIndexByte(text[:helpPart], '\n')+1, helpPart)
			text = fmt.Sprintf("%s[%d more bytes: go on with offset %d]", text[:end], len(text)-end, start+end)
		}
		return tool.Result{Text: text}
	})
	call := help.Call
	help.Call = func(ctx context.Context, arguments json.RawMessage) tool.Result {
		if _, err := (argv.Record[request]{}).Bind(arguments); err != nil {
			return p.runner.Refuse(name, argv.Invocation{}, err)
		}
		return call(ctx, arguments)
	}
	help.ReadOnly = !p.TopHelpOnly && !p.options.UnconfinedProbes
	return help
}
