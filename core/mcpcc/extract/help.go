package extract

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// helpTime is short, because a program that ignores --help costs it at every link.
const helpTime = 2 * time.Second

// argpOptions are those that argp adds from a table of its own, unless the program declines them.
var argpOptions = []string{"--help", "--usage", "--version"}

// argpLetters are their short spellings.
var argpLetters = map[string]string{"--help": "-?", "--version": "-V"}

// completeFromHelp adds what a table leaves to the program's --help: argp's own options, and the
// descriptions if it has none. It reports whether it gave the descriptions.
func (e *Extractor) completeFromHelp(name, path string, table *sdk.Reply) bool {
	command := &table.Command
	described := slices.ContainsFunc(command.Options, func(option spec.Option) bool { return option.Description != "" })
	ownHelp := named(command.Options, "--help") != nil
	argpHelp := table.Format == "argp"
	if !argpHelp && (described || !ownHelp) {
		return false
	}
	text, err := confinedHelp(e.ctx, path)
	if err != nil {
		e.report.Note(fmt.Sprintf("nothing comes from --help: %.200v", err))
		return false
	}
	// The cache goes by the page, which most edits to a program leave as it is.
	page := e.cached(path, sdk.Request{Kind: sdk.Help, Name: name, Input: text}, e.parseHelp).Command
	if argpHelp {
		addArgpOptions(command, page)
	}
	if !described {
		describe(command, page)
	}
	return !described
}

func addArgpOptions(command *spec.Command, page spec.Command) {
	taken := func(spelling string) bool { return named(command.Options, spelling) != nil }
	for _, long := range argpOptions {
		foreign := func(spelling string) bool { return spelling != long && spelling != argpLetters[long] }
		entry := named(page.Options, long)
		if entry != nil && !taken(long) && entry.Value == spec.NoValue && !slices.ContainsFunc(entry.Names, foreign) {
			option := spec.Option{Names: slices.DeleteFunc(slices.Clone(entry.Names), taken), Value: spec.NoValue}
			option.Description = entry.Description
			command.Options = append(command.Options, option)
		}
	}
}

func describe(command *spec.Command, page spec.Command) {
	if command.Summary == "" {
		command.Summary = page.Summary
	}
	for i := range command.Options {
		option := &command.Options[i]
		for _, spelling := range option.Names {
			// A long name identifies an entry better than a letter does.
			if entry := named(page.Options, spelling); entry != nil && (option.Description == "" || len(spelling) > 2) {
				option.Description = entry.Description
			}
		}
	}
}

func named(options []spec.Option, spelling string) *spec.Option {
	i := slices.IndexFunc(options, func(option spec.Option) bool { return slices.Contains(option.Names, spelling) })
	if i >= 0 {
		return &options[i]
	}
	return nil
}

func confinedHelp(ctx context.Context, path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	sandboxed, err := box.New(box.Config{Program: path})
	if err != nil {
		return "", err
	}
	probes, confined := sandboxed.ForProbes()
	if !confined {
		return "", errors.New("this machine cannot confine it")
	}
	ctx, stop := context.WithTimeoutCause(ctx, helpTime, fmt.Errorf("it did not end within %s", helpTime))
	defer stop()
	return discover.Program{Probes: probes, TopHelpOnly: true}.Help(ctx, nil, nil, "")
}

func (e *Extractor) parseHelp(request sdk.Request) plugins.Reading {
	session := plugins.Start(e.ctx, []plugins.Plugin{plugins.BuiltinHelp.Compiled(e.cacheDir)}, e.pluginFailed)
	defer session.Close()
	return session.Parse([]sdk.Request{request})[0]
}
