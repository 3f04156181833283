package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/core/check"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/toolset"
)

// serverFlags returns the options of `serve`, for a command that reads a config file but does not serve it.
func serverFlags() *pflag.FlagSet { return subcommands()[0].flags() }

func checkCommand(in *invocation) func(context.Context) error {
	junit := in.Flags.String("junit", "", "Also write JUnit XML to `FILE`")
	schema := in.Flags.Bool("schema", false, "Print the JSON Schema of config files")
	return func(ctx context.Context) error {
		if *schema {
			return printJSON(config.FileSchema(serverFlags()), "  ")
		}
		if in.Flags.NArg() != 1 {
			return errors.New("name the config file whose tests to run: cli2mcp check FILE")
		}
		file, err := config.Load(in.Flags.Arg(0), serverFlags())
		if err != nil {
			return err
		}
		tests, err := check.Load(file)
		if err != nil {
			return err
		}
		programs, err := toolset.OpenFile(file, in.Host)
		if err != nil {
			return err
		}
		tools := programs.Tools(ctx)
		var outcomes []check.Outcome
		for _, test := range tests {
			outcomes = append(outcomes, test.Run(ctx, tools))
			if printOutcome(outcomes[len(outcomes)-1]); ctx.Err() != nil {
				return ctx.Err()
			}
		}
		if *junit != "" {
			if err := programs.CheckLinks(*junit); err != nil {
				return fmt.Errorf("--junit: %w", err)
			}
			var report bytes.Buffer
			if err := check.WriteJUnit(&report, filepath.Base(file.Path), outcomes); err != nil {
				return err
			}
			err = os.WriteFile(*junit, report.Bytes(), 0o666)
		}
		return cmp.Or(err, summarise(outcomes))
	}
}

func printOutcome(o check.Outcome) {
	name := printable(strings.TrimPrefix(o.Suite+" / "+o.Name, " / "))
	switch {
	case o.Skip != "":
		fmt.Printf("NOT RUN  %s: %s\n", name, o.Skip)
	case len(o.Failures) > 0:
		fmt.Printf("FAIL     %s\n           %s\n", name, strings.Join(o.Failures, "\n           "))
	default:
		fmt.Printf("ok       %s\n", name)
	}
}

func summarise(outcomes []check.Outcome) error {
	passed, failed, skipped := check.Count(outcomes)
	fmt.Printf("%d passed, %d failed, %d not run\n", passed, failed, skipped)
	if failed > 0 {
		return exitStatus(1)
	} else if passed == 0 {
		return errors.New("no test ran: give one a tool and arguments")
	}
	return nil
}
