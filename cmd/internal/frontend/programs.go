package frontend

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/cli2mcp/cli2mcp/core/toolset"
)

// ReadCommand takes COMMAND and its fixed arguments into the options, and returns up to
// `extra` operands that follow COMMAND.
func (in *Invocation) ReadCommand(extra int) ([]string, error) {
	operands := in.Flags.Args()
	if dash := in.Flags.ArgsLenAtDash(); dash >= 0 {
		dash = min(max(dash, 1), len(operands)) // `cli2mcp -- rg` names the command too
		in.Options.FixedArgs = operands[dash:]
		operands = operands[:dash]
	}
	if len(operands) == 0 {
		operands = []string{cmp.Or(os.Getenv("CLI_COMMAND"), os.Getenv("CLI2MCP_COMMAND"))}
	}
	in.Options.Command = operands[0]
	if in.Options.Command == "" {
		return nil, errors.New("name the program to serve, as in: cli2mcp --sandbox ro:/data rg")
	}
	operands = operands[1:]
	if len(operands) > extra {
		return nil, fmt.Errorf("unexpected argument %q. Fixed arguments go after --, as in: cli2mcp %s -- %s",
			operands[extra], in.Options.Command, strings.Join(operands[extra:], " "))
	}
	return operands, nil
}

// Open opens the program that the options name.
func (in *Invocation) Open() (*toolset.Program, error) { return toolset.Open(in.Options, in.Host) }

// OpenToolbox opens the config file's programs or else the command line's one, and returns up to
// `extra` further operands.
func (in *Invocation) OpenToolbox(extra int) (toolset.Toolbox, []string, error) {
	if in.File == nil {
		operands, err := in.ReadCommand(extra)
		if err != nil {
			return nil, nil, err
		}
		program, err := in.Open()
		return toolset.Toolbox{program}, operands, err
	}
	operands := in.Flags.Args()
	if len(operands) > extra {
		err := fmt.Errorf("unexpected argument %q: with --config, the file names the programs", operands[extra])
		return nil, nil, err
	}
	for i := range in.File.Entries {
		in.File.Entries[i].Explain = in.Options.Explain
	}
	programs, err := toolset.OpenFile(in.File, in.Host)
	return programs, operands, err
}

// ReadBridgeCommand takes the bridge's program into the options. The bridge has no operands.
func (in *Invocation) ReadBridgeCommand() error {
	if in.Flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see cli2mcp bridge --help", in.Flags.Arg(0))
	}
	in.Options.Command = in.Bridge.Program
	return nil
}
