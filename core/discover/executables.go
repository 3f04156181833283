package discover

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// These bound the probes that run before a program's subcommands are known, which every call waits for.
const (
	maxExecutables = 32
	executableTime = 500 * time.Millisecond
)

// dispatchedExecutables finds the subcommands that are programs of their own, named PROGRAM-SUB in PATH.
// A name alone proves nothing, so one counts only if `PROGRAM SUB -h` prints its usage. One that is slow
// to is left unproven, for its own page to settle.
func dispatchedExecutables(ctx context.Context, q *Query) (findings []Finding) {
	if len(q.Path) > 0 || len(q.Found.Subcommands) == 0 || len(q.FixedArgs) > 0 || q.TopHelpOnly {
		return nil
	}
	candidates := q.unlistedExecutables()
	pages := make([]page, len(candidates))
	failures := make([]error, len(candidates))
	var running sync.WaitGroup
	for i, candidate := range candidates {
		running.Go(func() { pages[i], failures[i] = q.asking(candidate.name, "-h").run(ctx, executableTime) })
	}
	running.Wait()
	for i, candidate := range candidates {
		var own spec.Command
		if namesSubcommand(pages[i].text, q.Name(), candidate.name) {
			own = q.Parse(sdk.Request{Kind: sdk.Help, Input: pages[i].text}).Command
		}
		if failures[i] != nil {
			q.Log.Debug("a possible subcommand is left for later", "file", candidate.file, "cause", failures[i])
			q.unproven = append(q.unproven, candidate.name)
		} else if !namesSubcommand(own.Usage, q.Name(), candidate.name) {
			continue
		}
		finding := Finding{Kind: FromNames, Origin: candidate.file}
		finding.Command.Subcommands = []spec.Command{{Name: candidate.name, Summary: own.Summary}}
		findings = append(findings, finding)
	}
	return findings
}

// namesSubcommand reports whether text has the words "PROGRAM SUB" or "PROGRAM-SUB".
func namesSubcommand(text, program, sub string) bool {
	words := strings.Join(strings.Fields(text), " ") + " "
	return strings.Contains(words, program+" "+sub+" ") || strings.Contains(words, program+"-"+sub+" ")
}

// executable is a program whose name makes it a possible subcommand.
type executable struct{ name, file string }

// unlistedExecutables returns those that are not known as subcommands yet, and that the call policy may allow.
func (q *Query) unlistedExecutables() (found []executable) {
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
			if err == nil && !seen && q.mayProbe(&q.Found, name) {
				found = append(found, executable{name: name, file: file})
			}
		}
	}
	return found[:min(len(found), maxExecutables)]
}
