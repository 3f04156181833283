package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/server"
	"github.com/cli2mcp/cli2mcp/core/tool"
)

func callCommand(in *frontend.Invocation) frontend.Action {
	name := in.Flags.String("tool", "", "Call the tool `NAME` (default: the program's own)")
	dryRun := in.Flags.Bool("dry-run", false, "Print the argv as JSON, and run nothing")
	asJSON := in.Flags.Bool("json", false, "Print the whole MCP result, not only its text")
	in.Flags.BoolVar(&in.Options.Explain, "explain", false, "Watch the call, and print the sandbox rules that it lacked")
	return func(ctx context.Context) error {
		// Tasks and kept output would end with this command.
		in.Host.Tasks = nil
		in.Host.Spool = nil
		programs, operands, err := in.OpenToolbox(1)
		if err != nil {
			return err
		}
		arguments, err := readArguments(operands)
		if err != nil {
			return err
		}
		tools := programs.Tools(ctx)
		if len(tools) == 0 {
			return errors.New("there are only task tools, which need a server")
		}
		chosen, err := tool.Find(tools, cmp.Or(*name, tools[0].Name))
		if err != nil {
			in.Host.Recorder().TurnAway(call.Caller{}, *name, "unknown tool")
			return err
		}
		if *dryRun {
			return printArgv(chosen, arguments)
		}
		request := tool.Request{Arguments: arguments, Asking: call.Asking{CanAsk: true}}
		result := chosen.Call(ctx, request)
		if result.Question != nil {
			request.Answer = askOnTerminal(ctx, *result.Question)
			result = chosen.Call(ctx, request)
		}
		if result.Explanation != "" {
			defer fmt.Printf("\n%s\n", result.Explanation)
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

func printArgv(chosen tool.Tool, arguments json.RawMessage) error {
	argv, err := chosen.Argv(arguments)
	if err != nil {
		return err
	}
	return frontend.PrintJSON(argv, "")
}

func printResult(result call.Result, asJSON bool) error {
	var err error
	if asJSON {
		err = frontend.PrintJSON(server.Encode(result), "  ")
	} else if result.Text != "" {
		_, err = fmt.Println(strings.TrimSuffix(result.Text, "\n"))
	}
	if !asJSON && result.Note != "" {
		fmt.Fprintln(os.Stderr, result.Note)
	}
	if err == nil && result.IsError {
		return frontend.ExitStatus(1)
	}
	return err
}
