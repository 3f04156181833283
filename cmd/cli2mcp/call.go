package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/binding"
	"github.com/cli2mcp/cli2mcp/core/server"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

func call(in *invocation) func(context.Context) error {
	in.register()
	name := in.Flags.String("tool", "", "Call the tool `NAME` (default: the program's own)")
	dryRun := in.Flags.Bool("dry-run", false, "Print the argv as JSON, and run nothing")
	asJSON := in.Flags.Bool("json", false, "Print the whole MCP result, not only its text")
	in.Flags.BoolVar(&in.Options.Explain, "explain", false, "Watch the call, and print the sandbox rules that it lacked")
	return func(ctx context.Context) error {
		operands, err := in.readCommand(1)
		if err != nil {
			return err
		}
		arguments, err := readArguments(operands)
		if err != nil {
			return err
		}
		in.Options.Tasks = false // a task would end with this command
		in.Host.Spool = nil      // and so would kept output
		program, err := in.open()
		if err != nil {
			return err
		}
		chosen, err := findTool(program.Tools(program.Model(ctx)), cmp.Or(*name, program.ToolName()))
		if err != nil {
			return err
		}
		if *dryRun {
			return printArgv(chosen, arguments)
		}
		result := chosen.Call(ctx, arguments)
		if in.Options.Explain && result.Structured != nil {
			argv, _ := chosen.Argv(arguments)
			defer printExplanation(program.Sandbox().Policy, argv, result)
		}
		return printResult(result, *asJSON)
	}
}

// readArguments takes the JSON from the command line, or from standard input for "-".
func readArguments(operands []string) (json.RawMessage, error) {
	if len(operands) == 0 {
		return nil, nil
	}
	if operands[0] != "-" {
		return json.RawMessage(operands[0]), nil
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, server.MaxRequest+1))
	if len(data) > server.MaxRequest {
		return nil, fmt.Errorf("the arguments are larger than the limit of %d MiB", server.MaxRequest>>20)
	}
	return json.RawMessage(strings.TrimPrefix(string(data), "\ufeff")), err
}

func findTool(tools []tool.Tool, name string) (tool.Tool, error) {
	if i := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i], nil
	}
	var names []string
	for _, t := range tools {
		names = append(names, t.Name)
	}
	return tool.Tool{}, fmt.Errorf("unknown tool %q; the nearest is %s", name, binding.Nearest(name, names))
}

func printArgv(chosen tool.Tool, arguments json.RawMessage) error {
	if chosen.Argv == nil {
		return fmt.Errorf("%s has no argv to show", chosen.Name)
	}
	argv, err := chosen.Argv(arguments)
	if err != nil {
		return err
	}
	return printJSON(argv, "")
}

func printResult(result tool.Result, asJSON bool) error {
	var err error
	if asJSON {
		err = printJSON(server.Encode(result), "  ")
	} else if result.Text != "" {
		_, err = fmt.Println(strings.TrimSuffix(result.Text, "\n"))
	}
	if err == nil && result.IsError {
		return exitStatus(1)
	}
	return err
}

func printJSON(value any, indent string) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(value)
}
