package driver

import "os"

// The exit codes that are not the compiler's.
const (
	ExitUsage     = 2
	ExitArtifacts = 70
)

// Command is a command line that has been read.
type Command struct {
	*Options
	Compiler Compiler
	// Step is nil where the options ask mcpcc about itself.
	Step *Step
}

// Dispatch returns for an executable link and for a question about mcpcc. Any other command line
// is handed to the compiler, or refused, and the process ends.
func Dispatch(args []string) Command {
	options, err := ParseOptions(args)
	ExitIf(err, ExitUsage)
	command := Command{Options: options}
	if options.PrintCC || !options.Prints() {
		command.Compiler, err = FindCompiler(options.CC)
		ExitIf(err, ExitUsage)
	}
	if options.Prints() {
		return command
	}
	command.Step = command.Compiler.Analyze(options.Args)
	if !command.Step.Links() {
		if options.Verbose {
			Say("no program is linked, so " + command.Compiler[0] + " takes over")
		}
		command.Step.WriteSidecars()
		ExitIf(command.Compiler.Become(options.Args), ExitUsage)
	}
	return command
}

// Say writes a message of mcpcc's own.
func Say(message string) { _, _ = os.Stderr.WriteString("mcpcc: " + message + "\n") }

// ExitIf reports an error, if there is one, and exits.
func ExitIf(err error, code int) {
	if err != nil {
		Say(err.Error())
		os.Exit(code)
	}
}
