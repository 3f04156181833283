package discover

import (
	"context"
	"slices"

	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

// Source is one way to learn what a command accepts. It is asked about one command at a time, for
// several commands at once, and returns nothing where it knows nothing.
type Source func(ctx context.Context, q *Query) []Finding

// sources are asked in this order, after the command's help. Which one wins is up to Merge.
var sources = []Source{
	profilePages,
	rarerRequests,
	pointedPages,
	optionTable,
	manuals,
	dispatchedExecutables,
}

// Query asks the sources about one command, and holds what they may use to answer.
type Query struct {
	Program
	// Path names the subcommand, and is empty for the program itself.
	Path []string
	// Above holds the commands on the way to it, the program first, each without the deeper pages.
	Above []spec.Command
	// Found is the merge of the command's help and of the sources that were asked before.
	Found spec.Command
	// Pages holds what the command's help probes printed, recognised or not.
	Pages []string

	reader *reader
	// onlyManualLeft, if set, is called where a list need not wait for the rest of the answer.
	onlyManualLeft func()
	// files are those that the answer was made from.
	files []string
	// failed keeps the answer out of the cache.
	failed bool
	// unproven names the subcommands that are only executables so far.
	unproven []string
	// narrowed identifies the call policy once that has kept a probe from running.
	narrowed string
}

// mayProbe reports whether the call policy lets one of the program's subcommands be run for its help.
func (q *Query) mayProbe(program *spec.Command, subcommand string) bool {
	if q.Calls.For(program).NeedsHelp([]string{subcommand}) {
		return true
	}
	q.narrowed = q.policyDigest()
	return false
}

// Probe runs the program in its probes' sandbox, with args after its fixed arguments, and returns
// what it printed on both streams. ok is false if it did not run to its end, or may not be run.
func (q *Query) Probe(ctx context.Context, args ...string) (text string, exitCode int, ok bool) {
	if q.TopHelpOnly {
		return "", 0, false
	}
	got, err := q.run(ctx, q.asking(args...), "")
	q.failed = q.failed || err != nil
	return got.text, got.exitCode, err == nil
}

// run gets a page, and logs a failure. previous is what the last way to ask for it printed, if any.
func (q *Query) run(ctx context.Context, command HelpCommand, previous string) (page, error) {
	timeout := probeTime
	if len(q.Path) > 0 {
		timeout *= 2 // they share the machine
	}
	got, err := command.runAfter(ctx, timeout, previous)
	if err != nil && ctx.Err() == nil {
		q.Log.Warn("a help probe failed", "command", command.String(), "cause", err)
	}
	return got, err
}

// Parse puts a request to the plugins, and fills in the program's name and the path.
func (q *Query) Parse(request sdk.Request) plugins.Reading {
	request.Name = q.Name()
	request.Path = q.Path
	return q.reader.parse(request)
}

// DependsOn names a file or folder that the answer was made from, or would be if it existed.
// The cached answer is dropped when that changes.
func (q *Query) DependsOn(path string) {
	if !slices.Contains(q.files, path) {
		q.files = append(q.files, path)
	}
}

// Once returns what compute returned the first time that key was asked for, for any command of the
// program. It is for work such as listing a folder.
func Once[T any](q *Query, key string, compute func() T) T {
	return q.reader.once(key, func() any { return compute() }).(T)
}

// consult adds what the sources find to the findings from the command's help.
func (q *Query) consult(ctx context.Context, findings []Finding) Merged {
	merged := Merge(findings...)
	for _, source := range sources {
		q.Found = merged.Command
		if found := source(ctx, q); len(found) > 0 {
			findings = append(findings, found...)
			merged = Merge(findings...)
		}
	}
	return merged
}
