package extract

import (
	"bytes"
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

// helpSigns are texts of which a program with a help page holds at least one. One with none is not run.
var helpSigns = []string{"--help", "Usage", "usage:", "USAGE", "Options:", "  --"}

// helpFlags lists the ways to ask for help that may add to a table, the likeliest first.
func helpFlags(table sdk.Reply, image []byte) []string {
	options := table.Command.Options
	if table.Format == "argp" {
		return []string{"--help"}
	}
	var listed []string
	for _, flag := range []string{"--help", "-h"} {
		if option := named(options, flag); option != nil && option.Value != spec.RequiredValue {
			listed = append(listed, flag)
		}
	}
	hasSign := slices.ContainsFunc(helpSigns, func(sign string) bool { return bytes.Contains(image, []byte(sign)) })
	switch {
	case countDescribed(table.Command) > 0:
		return nil
	case slices.Contains(listed, "--help"):
		return listed
	case len(listed) == 0 && !hasSign:
		return nil
	case len(options) == 0:
		return []string{"--help", "-h"}
	}
	// Many programs answer a flag that they do not know with their help.
	return append(listed, "--help")
}

// readHelp returns the first page that describes flags, or else the one that names the most.
func (e *Extractor) readHelp(name, path string, flags []string) (best plugins.Reading) {
	for _, flag := range flags {
		text, err := confinedHelp(e.ctx, path, flag)
		if err != nil {
			e.report.Note(fmt.Sprintf("nothing comes from %s: %.200v", flag, err))
			break // what hangs once is not asked again
		}
		// The cache goes by the page, which most edits to a program leave as it is.
		page := e.cached(path+flag, sdk.Request{Kind: sdk.Help, Name: name, Input: text}, e.parseHelp)
		if countDescribed(page.Command) > 0 {
			return page
		}
		if len(page.Command.Options) > len(best.Command.Options) {
			best = page
		}
	}
	return best
}

func countDescribed(command spec.Command) (count int) {
	for _, option := range command.Options {
		if option.Description != "" {
			count++
		}
	}
	return count
}

func named(options []spec.Option, spelling string) *spec.Option {
	i := slices.IndexFunc(options, func(option spec.Option) bool { return slices.Contains(option.Names, spelling) })
	if i >= 0 {
		return &options[i]
	}
	return nil
}

func confinedHelp(ctx context.Context, path, flag string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	sandboxed, err := box.New(box.Config{Program: path})
	if err != nil {
		return "", err
	}
	probes, confined := sandboxed.ForProbes(nil)
	if !confined {
		return "", errors.New("this machine cannot confine it")
	}
	program := discover.Program{Probes: probes}
	if err := program.SetHelpCommands([]string{flag}); err != nil {
		return "", err
	}
	ctx, stop := context.WithTimeoutCause(ctx, helpTime, fmt.Errorf("it did not end within %s", helpTime))
	defer stop()
	return program.Help(ctx, nil, nil, "")
}

func (e *Extractor) parseHelp(request sdk.Request) plugins.Reading {
	parsers := append(slices.Clip(e.own), plugins.BuiltinHelp.Compiled(e.cacheDir))
	session := plugins.Start(e.ctx, parsers, e.pluginFailed)
	defer session.Close()
	return session.Parse([]sdk.Request{request})[0]
}
