package toolset

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// helpPart is the most help that one reply holds, as JSON. Clients cut a result that is much larger.
const helpPart = 35_000

type helpRequest struct {
	Subcommand string `json:"subcommand" about:"Such as \"remote add\"."`
	Flag       string `json:"flag" about:"Show only this flag."`
	Search     string `json:"search" about:"Find the subcommands and flags that mention these words."`
	Offset     int64  `json:"offset" about:"Where to go on in a long page."`
}

// hasHelp is known before any help has been read.
func (p *Program) hasHelp() bool { return p.Known == nil || p.Known.Confidence > 0 }

func (p *Program) helpName() string { return argv.NameWithSuffix(p.baseName(), "_help") }

func (p *Program) probesAreConfined() bool { return !p.TopHelpOnly && !p.options.UnconfinedProbes }

// helpTool returns what the list leaves out.
func (s *served) helpTool(name string) tool.Tool {
	p := s.program
	entry := p.entry
	entry.CallPolicy = s.entry.CallPolicy
	return tool.Tool{
		Name:        name,
		Description: "Returns or searches the full help of " + p.Name() + ", of any subcommand, or of one flag.",
		InputSchema: argv.Record[helpRequest]{}.Schema(),
		ReadOnly:    p.probesAreConfined(),
		Planner:     helpPlanner{name: name, served: s, entry: &entry},
	}
}

type helpPlanner struct {
	name   string
	served *served
	entry  *call.Entry
}

func (h helpPlanner) Plan(arguments json.RawMessage) (call.Plan, error) {
	plan := call.Plan{Tool: h.name, Entry: h.entry}
	request, err := argv.Record[helpRequest]{}.Bind(arguments)
	if err != nil {
		return plan, call.InvalidArguments(err)
	}
	if err := checkSearch(request.Search); err != nil {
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
		if request.Search != "" {
			return partOf(showMatches(h.served.search(path, request.Search)), request.Offset), nil
		}
		page, err := h.served.program.Help(ctx, path, h.fullHelp(path), request.Flag)
		return partOf(page, request.Offset), err
	}
	return plan, nil
}

func (h helpPlanner) fullHelp(path []string) []string {
	command := h.served.model.At(path)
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
	end := 0
	size := 0
	for line := range strings.Lines(rest) {
		size += encodedSize(line)
		if size > helpPart {
			break
		}
		end += len(line)
	}
	if end == len(rest) {
		return rest
	}
	if end == 0 {
		const widestEscape = len(`\u0000`)
		end = len(proc.WholeCharacters([]byte(rest[:helpPart/widestEscape])))
	}
	return fmt.Sprintf("%s[%d more bytes: go on with offset %d]", rest[:end], len(rest)-end, start+end)
}
