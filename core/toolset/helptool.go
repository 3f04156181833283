package toolset

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// helpPart is the most help that one reply holds; clients refuse results much above it.
const helpPart = 80_000

type helpRequest struct {
	Subcommand string `json:"subcommand" about:"Such as \"remote add\". Leave it out for the program itself."`
	Flag       string `json:"flag" about:"Show only this flag."`
	Offset     int64  `json:"offset" about:"Where to go on in a long page."`
}

// helpTool returns what the schemas' one-sentence descriptions leave out.
func (p *Program) helpTool(name string, model discover.Model, checker *callpolicy.Checker) tool.Tool {
	entry := p.entry
	entry.CallPolicy = checker
	return tool.Tool{
		Name:        name,
		Description: "Returns the full help of " + p.Name() + ", of any subcommand, or of one flag.",
		InputSchema: argv.Record[helpRequest]{}.Schema(),
		ReadOnly:    !p.TopHelpOnly && !p.options.UnconfinedProbes,
		Planner:     helpPlanner{name: name, program: p, model: model, entry: &entry},
	}
}

type helpPlanner struct {
	name    string
	program *Program
	model   discover.Model
	entry   *call.Entry
}

func (h helpPlanner) Plan(arguments json.RawMessage) (call.Plan, error) {
	plan := call.Plan{Tool: h.name, Entry: h.entry}
	request, err := argv.Record[helpRequest]{}.Bind(arguments)
	if err != nil {
		return plan, call.InvalidArguments(err)
	}
	path := strings.Fields(request.Subcommand)
	isOther := func(word string) bool { return !spec.IsSubcommandName(word) }
	if len(path) > spec.MaxDepth || slices.ContainsFunc(path, isOther) {
		err := fmt.Errorf(`%.80q is not a subcommand; a flag goes in "flag"`, request.Subcommand)
		return plan, call.InvalidArguments(err)
	}
	// Help may be read for any command that leads to an allowed one.
	if !h.entry.CallPolicy.Knowing(path).Leads(path) {
		plan.Args = path
		return plan, fmt.Errorf("%w the subcommand %.80s", callpolicy.ErrRefused, request.Subcommand)
	}
	plan.Args = slices.Concat(path, []string{"--help"})
	plan.Probe = func(ctx context.Context) (string, error) {
		page, err := h.program.Help(ctx, path, h.fullHelp(path), request.Flag)
		return partOf(page, request.Offset), err
	}
	return plan, nil
}

func (h helpPlanner) fullHelp(path []string) []string {
	command := h.model.At(path)
	for _, word := range path {
		command = command.Subcommand(word)
	}
	if command == nil {
		return nil
	}
	return command.FullHelp
}

// partOf returns as much of a page as one reply holds, and says where the rest is.
func partOf(page string, offset int64) string {
	start := int(min(max(offset, 0), int64(len(page))))
	rest := page[start:]
	if len(rest) <= helpPart {
		return rest
	}
	end := cmp.Or(strings.LastIndexByte(rest[:helpPart], '\n')+1, helpPart)
	return fmt.Sprintf("%s[%d more bytes: go on with offset %d]", rest[:end], len(rest)-end, start+end)
}
