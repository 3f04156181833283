package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/toolset"
)

type invocation struct {
	*frontend.Invocation
	file *config.File
}

type exitStatus = frontend.ExitStatus

// register defines the options of a command that opens a program but serves nothing.
func (in *invocation) register() {
	in.Options.Register(in.Flags)
	in.RegisterAudit()
}

func (in *invocation) open() (*toolset.Program, error) { return toolset.Open(in.Options, in.Host) }

// readCommand takes COMMAND and its fixed arguments into the options, and returns up to
// `extra` operands that follow COMMAND.
func (in *invocation) readCommand(extra int) ([]string, error) {
	operands := in.Flags.Args()
	if dash := in.Flags.ArgsLenAtDash(); dash >= 0 {
		dash = min(max(dash, 1), len(operands)) // `cli2mcp -- rg` names the command too
		operands, in.Options.FixedArgs = operands[:dash], operands[dash:]
	}
	if len(operands) == 0 {
		operands = []string{cmp.Or(os.Getenv("CLI_COMMAND"), os.Getenv("CLI2MCP_COMMAND"))}
	}
	if in.Options.Command, operands = operands[0], operands[1:]; in.Options.Command == "" {
		return nil, errors.New("name the program to serve, as in: cli2mcp --sandbox ro:/data rg")
	}
	if len(operands) > extra {
		return nil, fmt.Errorf("unexpected argument %q. Fixed arguments go after --, as in: cli2mcp %s -- %s",
			operands[extra], in.Options.Command, strings.Join(operands[extra:], " "))
	}
	return operands, nil
}
