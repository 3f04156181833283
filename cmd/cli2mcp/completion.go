package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
)

func completion(in *frontend.Invocation) frontend.Action {
	return func(context.Context) error {
		root := rootCommand("")
		switch strings.Join(in.Flags.Args(), " ") {
		case "bash":
			return root.GenBashCompletionV2(os.Stdout, false)
		case "zsh":
			return root.GenZshCompletion(os.Stdout)
		case "fish":
			return root.GenFishCompletion(os.Stdout, true)
		}
		return errors.New("name the shell: cli2mcp completion bash, zsh or fish")
	}
}

// completeProgram offers the names in PATH for the first operand. Where it offers none, the shell offers files.
func completeProgram(_ *cobra.Command, operands []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(operands) > 0 || prefix == "" {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var names []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir) // PATH often names folders that do not exist
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), prefix) {
				names = append(names, entry.Name())
			}
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
