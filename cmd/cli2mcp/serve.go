package main

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/toolset"
)

func serve(in *invocation) func(context.Context) error {
	in.Options.Register(in.Flags)
	in.registerConfig(func() *pflag.FlagSet { return in.Flags })
	server := in.RegisterServer("cli2mcp")
	return func(ctx context.Context) error {
		programs, _, err := in.openToolbox(0)
		if err != nil {
			return err
		}
		server.ProtocolTasks = programs.HasTasks()
		return server.Serve(ctx, programs.Watch)
	}
}

// registerConfig defines --config. The file is read before the log and the audit log are opened, since it may name them.
func (in *invocation) registerConfig(serverFlags func() *pflag.FlagSet) {
	path := in.Flags.String("config", "", "Take the programs and their options from `FILE`")
	in.AfterParse = append(in.AfterParse, func() (err error) {
		if *path == "" {
			return nil
		}
		perEntry := pflag.NewFlagSet("", pflag.ContinueOnError)
		new(config.Options).Register(perEntry)
		in.Flags.Visit(func(flag *pflag.Flag) {
			if perEntry.Lookup(flag.Name) != nil && flag.Name != "strict" && flag.Name != "refresh" {
				err = fmt.Errorf("with --config, put --%s in the file's entries", flag.Name)
			}
		})
		if err == nil {
			in.file, err = config.Load(*path, serverFlags())
		}
		return err
	})
}

// openToolbox opens the config file's programs or else the command line's one, and returns up to
// `extra` further operands.
func (in *invocation) openToolbox(extra int) (programs toolset.Toolbox, operands []string, err error) {
	if in.file == nil {
		if operands, err = in.readCommand(extra); err != nil {
			return nil, nil, err
		}
		program, err := in.open()
		return toolset.Toolbox{program}, operands, err
	}
	if in.Flags.NArg() > extra {
		return nil, nil, fmt.Errorf("unexpected argument %q: with --config, the file names the programs", in.Flags.Arg(extra))
	}
	for i := range in.file.Entries {
		entry := &in.file.Entries[i]
		entry.Strict, entry.Refresh, entry.Explain = entry.Strict || in.Options.Strict, entry.Refresh || in.Options.Refresh, in.Options.Explain
	}
	programs, err = toolset.OpenFile(in.file, in.Host)
	return programs, in.Flags.Args(), err
}
