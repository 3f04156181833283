package discover

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// maxExecutables bounds the probes that run before a program's subcommands are known.
const maxExecutables = 32

// dispatchedExecutables finds the subcommands that are programs of their own, named PROGRAM-SUB in PATH.
// A name alone proves nothing, so one counts only if `PROGRAM SUB -h` prints its usage.
func dispatchedExecutables(ctx context.Context, q *Query) (findings []Finding) {
	if len(q.Path) > 0 || len(q.Found.Subcommands) == 0 || len(q.FixedArgs) > 0 || q.TopHelpOnly {
		return nil
	}
	candidates := q.unlistedExecutables()
	pages := make([]page, len(candidates))
	var running errgroup.Group
	for i, candidate := range candidates {
		running.Go(func() (err error) {
			pages[i], err = q.asking(candidate.name, "-h").run(ctx, probeTime)
			return err
		})
	}
	if err := running.Wait(); err != nil {
		q.failed = true
		q.Log.Debug("a program that may be a subcommand gave no help", "cause", err)
	}
	for i, candidate := range candidates {
		if !q.isNamedIn(pages[i].text, candidate.name) {
			continue
		}
		own := q.Parse(sdk.Request{Kind: sdk.Help, Input: pages[i].text}).Command
		if !q.isNamedIn(own.Usage, candidate.name) {
			continue
		}
		finding := Finding{Kind: FromNames, Origin: candidate.file}
		finding.Command.Subcommands = []spec.Command{{Name: candidate.name, Summary: own.Summary}}
		findings = append(findings, finding)
	}
	return findings
}

// isNamedIn reports whether text has the words "PROGRAM SUB" or "PROGRAM-SUB".
func (q *Query) isNamedIn(text, sub string) bool {
	words := strings.Join(strings.Fields(text), " ") + " "
	return strings.Contains(words, q.Name()+" "+sub+" ") || strings.Contains(words, q.Name()+"-"+sub+" ")
}

// executable is a program whose name makes it a possible subcommand.
type executable struct{ name, file string }

// unlistedExecutables returns those that are not known as subcommands yet, and that the call policy may allow.
func (q *Query) unlistedExecutables() (found []executable) {
	checker := q.Calls.For(&q.Found)
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(folder) {
			continue
		}
		q.DependsOn(folder)
		entries, _ := os.ReadDir(folder) // PATH often names folders that are not there
		for _, entry := range entries {
			name, named := strings.CutPrefix(NameOf(entry.Name()), q.Name()+"-")
			if !named || !spec.IsSubcommandName(name) || q.Found.Subcommand(name) != nil {
				continue
			}
			seen := slices.ContainsFunc(found, func(other executable) bool { return other.name == name })
			file, err := exec.LookPath(filepath.Join(folder, entry.Name()))
			if err == nil && !seen && checker.NeedsHelp([]string{name}) {
				found = append(found, executable{name: name, file: file})
			}
		}
	}
	return found[:min(len(found), maxExecutables)]
}
