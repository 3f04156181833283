package call

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/cmdline/inside"
	"github.com/cli2mcp/cli2mcp/core/proc"
)

// maxComplaints bounds what is kept of the folders that patterns could not list.
const maxComplaints = 2000

// checkMatches puts to each call policy what the patterns match now, so that a refusal comes before any stage runs.
func (l *lineRun) checkMatches(ctx context.Context) error {
	for _, pipeline := range l.line[1:] {
		for _, stage := range pipeline.Stages {
			if policy := stage.plan.Entry.CallPolicy; policy == nil || policy.IsZero() {
				continue
			}
			if _, err := stage.expand(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// expand returns a stage with names in place of its patterns, checked anew.
func (c Checked) expand(ctx context.Context) (Checked, error) {
	patterns := slices.DeleteFunc(slices.Clone(c.plan.Stage.Patterns), func(pattern string) bool { return pattern == "" })
	if len(patterns) == 0 {
		return c, nil
	}
	matches, complaints, err := c.match(ctx, patterns)
	if ctx.Err() != nil {
		return c, context.Cause(ctx)
	}
	if err != nil {
		return c, c.plan.refusedFor(err)
	}
	plan := c.plan
	plan.Args = nil
	for i, arg := range c.plan.Args {
		var names []string
		if plan.Stage.Patterns[i] != "" {
			names = matches[0]
			matches = matches[1:]
		}
		plan.Args = append(plan.Args, asOperands(arg, names)...)
	}
	expanded, err := checkOne(plan)
	if err != nil {
		return c, plan.refusedFor(err)
	}
	expanded.approved = c.approved
	expanded.complaints = complaints
	return expanded, nil
}

// asOperands returns what stands for a written word. A file named -rf must not become a flag.
func asOperands(written string, names []string) []string {
	if len(names) == 0 {
		return []string{written}
	}
	for i, name := range names {
		if strings.HasPrefix(name, "-") && !strings.HasPrefix(written, "-") {
			names[i] = "./" + name
		}
	}
	return names
}

func (c Checked) match(ctx context.Context, patterns []string) (matches [][]string, complaints string, err error) {
	self, err := c.box.Self()
	if err != nil {
		return nil, "", err
	}
	var printed strings.Builder
	stderr := proc.NewCapture(maxComplaints)
	job := proc.Job{Args: inside.ExpandArgs(patterns), Dir: c.plan.Dir, Stdout: &printed, Stderr: stderr}
	outcome, err := proc.Run(ctx, self, job)
	if err != nil {
		return nil, "", err
	}
	complaints = stderr.Within(maxComplaints).Text
	matches = inside.ReadMatches(printed.String())
	if outcome.Code != 0 || len(matches) != len(patterns) {
		return nil, "", fmt.Errorf("the patterns could not be expanded: %s", strings.TrimSpace(complaints))
	}
	return matches, complaints, nil
}
