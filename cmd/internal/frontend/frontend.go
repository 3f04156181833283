// Package frontend turns a command line into a running command, for cli2mcp and for mcpcc's servers.
//
// A Command's action starts with its options parsed, the config file read, the defaults filled in and the logs open.
// Its context ends on a signal, and its error becomes the message and the exit status.
package frontend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"sync/atomic"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/metrics"
	"github.com/cli2mcp/cli2mcp/core/queue"
	"github.com/cli2mcp/cli2mcp/core/toolset"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// Version is the version of cli2mcp.
const Version = "0.1.0"

const (
	// gcPercent is above the default, which on so small a heap would collect every few dozen calls.
	gcPercent = 200
	// softMemoryLimit has the collector work harder as the server's own limits fill up. Left alone, it would let the
	// heap grow to three times what is in use.
	softMemoryLimit = 256 << 20
)

// Command describes a command. Its help, its completion and its part of the manual come from this.
type Command struct {
	Name, Summary string
	// Synopsis follows the name in a usage line.
	Synopsis string
	Examples []string
	// MoreHelp stands between the usage line and the options.
	MoreHelp string
	// Takes chooses its options from config's table.
	Takes config.Commands
	// Define adds the flags that only this command has, and returns what runs once all are parsed.
	Define func(*Invocation) Action
}

// Action is the work of a command.
type Action func(context.Context) error

// Invocation is one command line.
type Invocation struct {
	config.Settings
	Flags *pflag.FlagSet
	// File is the config file, if --config names one.
	File *config.File
	Host toolset.Host

	takes  config.Commands
	serves bool
	// queue is nil without --queue.
	queue *queue.Store
	// token is the server's own bearer token.
	token atomic.Pointer[string]

	// These are for a reload: the settings before the file's were added, what was read last, and what to replace.
	commandLine config.Settings
	loaded      []box.Version
	live        *toolset.Live
	hangUps     chan os.Signal
}

// ExitStatus ends the program with a status and no message.
type ExitStatus int

func (e ExitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Main runs the command that the process's arguments choose, and exits.
func Main(root *cobra.Command) {
	superviseIfFirst()
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	cobra.MousetrapHelpText = "" // on Windows, do not look up the parent process at each start
	err := root.Execute()
	if status, ok := errors.AsType[ExitStatus](err); ok {
		os.Exit(int(status))
	}
	if failed, ok := errors.AsType[*os.PathError](err); ok && failed.Path == os.Stdout.Name() {
		if errors.Is(err, syscall.EPIPE) { // the reader, such as head, has had enough
			os.Exit(1)
		}
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", root.Name(), err)
		os.Exit(1)
	}
	os.Exit(0)
}

// NewInvocation defines a command's options from the table in flags.
func NewInvocation(flags *pflag.FlagSet, takes config.Commands) *Invocation {
	in := &Invocation{Flags: flags, takes: takes, serves: takes&config.ForServers != 0}
	in.Host = toolset.NewHost()
	flags.SortFlags = false
	in.Register(flags, takes)
	return in
}

// Cobra returns the command, ready to be run once.
func (c Command) Cobra() *cobra.Command {
	command := &cobra.Command{
		Use:               c.Name,
		Short:             c.Summary,
		Args:              cobra.ArbitraryArgs,
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	in := NewInvocation(command.Flags(), c.Takes)
	action := c.Define(in)
	in.Flags.BoolP("help", "h", false, "Show this help")
	showVersion := in.Flags.Bool("version", false, "Show the version")
	command.SetHelpFunc(func(*cobra.Command, []string) { fmt.Print(c.help(command)) })
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w. See --help; arguments for the program go after --", err)
	})
	command.RunE = func(*cobra.Command, []string) error {
		if *showVersion {
			fmt.Println(command.Root().Name(), Version)
			return nil
		}
		return in.masked(in.run(command.Root().Name(), action))
	}
	return command
}

// masked returns an error whose text holds no secret.
func (in *Invocation) masked(err error) error {
	if err == nil {
		return nil
	}
	if text := in.Host.Mask.String(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

// Settle completes the parsed options from the config file, the defaults and the environment.
func (in *Invocation) Settle() error {
	in.commandLine = in.Settings
	in.loaded = box.Versions(in.ConfigFile)
	if in.ConfigFile != "" {
		file, err := config.Load(in.ConfigFile, in.Settings)
		if err != nil {
			return err
		}
		in.File = file
		in.Host.Mask.Add(file.Variables()...) // opening an entry warns of those that are too plain
		in.Server.Run = file.Server.Run
		if in.serves { // a call from the shell does not write to the server's logs
			in.Server = file.Server
		}
	}
	in.Settings = in.WithDefaults()
	in.Host.Run = in.Server.Run
	in.Host.MaxList = in.Server.MaxList
	in.Host.Secrets = in.Server.PrivateFiles()
	if !in.serves {
		return nil
	}
	in.Host.Tasks.Slots = in.Server.MaxTasks
	if in.Server.HTTP.Address != "" {
		in.Host.Counts = metrics.New()
	}
	in.loaded = append(in.loaded, box.Versions(in.Server.HTTP.TokenFile)...)
	return in.hideSecrets()
}

func (in *Invocation) run(program string, action Action) error {
	defer in.Host.Close()
	if err := in.Settle(); err != nil {
		return err
	}
	masked := in.Host.Mask.Messages(os.Stderr)
	in.Host.Log = hclog.New(&hclog.LoggerOptions{
		Name: program, Level: in.Server.LogLevel, Output: masked, JSONFormat: in.Server.LogJSON,
	})
	auditLog, err := audit.Open(in.Server.AuditLog, in.Host.Log)
	if err != nil {
		return err
	}
	in.Host.Audit = auditLog
	if err := in.joinQueue(); err != nil {
		return err
	}
	ending := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if in.reloads() {
		in.catchHangUps()
	} else {
		ending = append(ending, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), ending...)
	defer stop()
	// A write to a client that is gone must fail, not kill the server before it has ended its calls.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return action(ctx)
}
