// Package check is `cli2mcp check`: it runs the tests in a config file, with no model.
//
// The calls are real, and go through the tools that the file would serve. The command fails if a test does, or if
// none ran.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/toolset"
)

// Define adds the command's flags, and returns its action.
func Define(in *frontend.Invocation) frontend.Action {
	junit := in.Flags.String("junit", "", "Also write JUnit XML to `FILE`")
	schema := in.Flags.Bool("schema", false, "Print the JSON Schema of config files")
	return func(ctx context.Context) error {
		if *schema {
			return frontend.PrintJSON(config.Schema(), "  ")
		}
		if in.Flags.NArg() != 1 {
			return errors.New("name the config file whose tests to run: cli2mcp check FILE")
		}
		return checkFile(ctx, in.Flags.Arg(0), *junit, in.Host)
	}
}

func checkFile(ctx context.Context, path, junitPath string, host toolset.Host) error {
	file, err := config.Load(path, config.Settings{})
	if err != nil {
		return err
	}
	tests, err := file.Tests()
	if err != nil {
		return err
	}
	host.Run = file.Server.Run
	programs, err := toolset.OpenFile(file, host)
	if err != nil {
		return err
	}
	tools := programs.Tools(ctx)
	var outcomes []outcome
	for _, test := range tests {
		result := run(ctx, test, tools)
		result.print()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		outcomes = append(outcomes, result)
	}
	verdict := summarise(outcomes)
	if junitPath == "" {
		return verdict
	}
	if err := programs.CheckLinks(junitPath); err != nil {
		return fmt.Errorf("--junit: %w", err)
	}
	return cmp.Or(writeJUnit(junitPath, filepath.Base(file.Path), outcomes), verdict)
}

func (o outcome) print() {
	name := frontend.Printable(strings.TrimPrefix(o.Suite+" / "+o.Name, " / "))
	switch {
	case o.Skip != "":
		fmt.Printf("NOT RUN  %s: %s\n", name, o.Skip)
	case len(o.failures) > 0:
		fmt.Printf("FAIL     %s\n           %s\n", name, strings.Join(o.failures, "\n           "))
	default:
		fmt.Printf("ok       %s\n", name)
	}
}

func summarise(outcomes []outcome) error {
	passed, failed, skipped := count(outcomes)
	fmt.Printf("%d passed, %d failed, %d not run\n", passed, failed, skipped)
	if failed > 0 {
		return frontend.ExitStatus(1)
	}
	if passed == 0 {
		return errors.New("no test ran: give one a tool and arguments")
	}
	return nil
}

func count(outcomes []outcome) (passed, failed, skipped int) {
	for _, o := range outcomes {
		switch {
		case o.Skip != "":
			skipped++
		case len(o.failures) > 0:
			failed++
		default:
			passed++
		}
	}
	return passed, failed, skipped
}
