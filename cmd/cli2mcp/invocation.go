package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/config"
)

// invocation is one command line.
type invocation struct {
	flags     *pflag.FlagSet
	options   config.Options
	auditPath string
	log       hclog.Logger
	audit     *audit.Log
}

// register defines the options of a command that opens a program.
func (in *invocation) register() {
	in.options.Register(in.flags)
	in.flags.StringVar(&in.auditPath, "audit-log", "", "Append a JSON line to `FILE` for each call or refusal")
}

func (in *invocation) open() (_ *config.Program, err error) {
	if in.audit, err = audit.Open(in.auditPath, in.log); err != nil {
		return nil, err
	}
	return config.Open(in.options, config.Host{Log: in.log, Audit: in.audit})
}

// readCommand takes COMMAND and its fixed arguments into the options, and returns up to
// `extra` operands that follow COMMAND.
func (in *invocation) readCommand(extra int) ([]string, error) {
	operands := in.flags.Args()
	if dash := in.flags.ArgsLenAtDash(); dash >= 0 {
		dash = min(max(dash, 1), len(operands)) // `cli2mcp -- rg` names the command too
		operands, in.options.FixedArgs = operands[:dash], operands[dash:]
	}
	if len(operands) == 0 {
		operands = []string{cmp.Or(os.Getenv("CLI_COMMAND"), os.Getenv("CLI2MCP_COMMAND"))}
	}
	if in.options.Command, operands = operands[0], operands[1:]; in.options.Command == "" {
		return nil, errors.New("name the program to serve, as in: cli2mcp --sandbox ro:/data rg")
	}
	if len(operands) > extra {
		return nil, fmt.Errorf("unexpected argument %q. Fixed arguments go after --, as in: cli2mcp %s -- %s",
			operands[extra], in.options.Command, strings.Join(operands[extra:], " "))
	}
	return operands, nil
}
