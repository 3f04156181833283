package toolset

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

// sharedHelpRequest leaves it to the tool's description to explain its keys, since that is shorter.
type sharedHelpRequest struct {
	Program    string `json:"program"`
	Subcommand string `json:"subcommand"`
	Flag       string `json:"flag"`
	Search     string `json:"search"`
	Offset     int64  `json:"offset"`
}

// helpDesk answers for the help of all programs.
type helpDesk struct {
	name     string
	programs []*served
}

func sharedHelp(name string, programs []*served) tool.Tool {
	const about = "Shows the help of a program, subcommand or flag. search finds them by word. {} lists programs."
	t := tool.BuiltIn(name, about, helpDesk{name, programs}.answer)
	t.ReadOnly = !slices.ContainsFunc(programs, func(s *served) bool { return !s.program.probesAreConfined() })
	return t
}

func (d helpDesk) answer(ctx context.Context, _ tool.Request, request sharedHelpRequest) call.Result {
	words := strings.Fields(request.Program + " " + request.Subcommand)
	if len(words) == 0 {
		return d.aboutAll(request)
	}
	s, path := d.find(words)
	if s == nil {
		const unknown = "no program is named %.80q; the programs are %s"
		return call.Refusal(fmt.Errorf(unknown, words[0], text.Shorten(strings.Join(d.labels(), ", "), 2000)))
	}
	if !s.program.hasHelp() {
		return call.Refusal(fmt.Errorf("this server reads no help of %s", s.program.label()))
	}
	own := helpRequest{strings.Join(path, " "), request.Flag, request.Search, request.Offset}
	arguments, _ := json.Marshal(own) // it holds only text and a number
	help := s.helpTool(d.name)
	return help.Call(ctx, tool.Request{Arguments: arguments})
}

// find takes the first word for an entry's name, a program's or a tool's, in that order.
func (d helpDesk) find(words []string) (found *served, path []string) {
	for _, s := range d.programs {
		if words[0] == s.program.label() || words[0] == s.program.ToolName() {
			return s, words[1:]
		}
	}
	for _, s := range d.programs {
		if words[0] == s.program.Name() {
			return s, words[1:]
		}
	}
	for _, s := range d.programs {
		if path := s.program.pathOf(s.model, words[0]); path != nil {
			return s, append(path, words[1:]...)
		}
	}
	if len(d.programs) == 1 {
		return d.programs[0], words
	}
	return nil, nil
}

func (d helpDesk) labels() (labels []string) {
	for _, s := range d.programs {
		labels = append(labels, s.program.label())
	}
	return labels
}

// aboutAll searches what is known of every program, or else lists them.
func (d helpDesk) aboutAll(request sharedHelpRequest) call.Result {
	query := strings.TrimSpace(request.Search + " " + request.Flag)
	if err := checkSearch(query); err != nil {
		return call.Refusal(err)
	}
	if query != "" {
		var matches []match
		for _, s := range d.programs {
			matches = append(matches, s.search(nil, query)...)
		}
		return call.Result{Text: partOf(showMatches(matches), request.Offset)}
	}
	var page strings.Builder
	for _, s := range d.programs {
		p := s.program
		summary := cmp.Or(p.options.Description, text.Sentence(s.model.Summary, 160), "Runs "+p.Name()+".")
		fmt.Fprintf(&page, "%s: %s\n  %s\n", p.label(), summary, strings.ReplaceAll(p.describePolicy(), "\n", "\n  "))
	}
	return call.Result{Text: partOf(page.String(), request.Offset)}
}
