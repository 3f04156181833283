// Package frontend is the command-line plumbing that cli2mcp and mcpcc's servers share.
package frontend

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/spool"
	"github.com/cli2mcp/cli2mcp/core/task"
	"github.com/cli2mcp/cli2mcp/core/toolset"
)

// Invocation is one command line.
type Invocation struct {
	Name    string
	Flags   *pflag.FlagSet
	Options config.Options
	// Host is ready once the options have been parsed.
	Host toolset.Host

	// AfterParse runs in order, before Host is made ready.
	AfterParse []func() error

	auditPath, logLevel string
}

// New returns an Invocation with only the options that every command has.
func New(name string) *Invocation {
	in := &Invocation{Name: name, Flags: pflag.NewFlagSet(name, pflag.ContinueOnError)}
	in.Flags.SortFlags = false
	in.Host.Spool, in.Host.Tasks = &spool.Spool{}, &task.Registry{Slots: 1}
	in.Flags.StringVar(&in.logLevel, "log-level", "info", "Log at `LEVEL` and above: debug, info, warn, error or off")
	return in
}

// Command defines its options, and returns the function that runs once they are parsed.
type Command func(*Invocation) (run func(context.Context) error)

// ExitStatus ends the program with a status and no message.
type ExitStatus int

func (e ExitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Main runs a command, and exits.
func Main(name, usage string, command Command, args []string) {
	if os.Getenv("GOGC") == "" { // the heap is so small that the default would collect every few dozen calls
		debug.SetGCPercent(200)
	}
	err := run(name, usage, command, args)
	if status, ok := errors.AsType[ExitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// LogLevel returns the level that --log-level names.
func (in *Invocation) LogLevel() (hclog.Level, error) {
	level := hclog.LevelFromString(in.logLevel)
	if level == hclog.NoLevel {
		return level, fmt.Errorf("--log-level %s: use debug, info, warn, error or off", in.logLevel)
	}
	return level, nil
}

func run(name, usage string, command Command, args []string) error {
	in := New(name)
	defer in.Host.Spool.Close()
	defer in.Host.Tasks.Close()
	action := command(in)
	help := in.Flags.BoolP("help", "h", false, "Show this help")
	showVersion := in.Flags.Bool("version", false, "Show the version")
	err := in.Flags.Parse(args)
	switch {
	case err != nil:
		return fmt.Errorf("%w. See --help; arguments for the program go after --", err)
	case *help:
		fmt.Printf("%s\nOptions:\n%s", usage, in.Flags.FlagUsages())
		return nil
	case *showVersion:
		fmt.Println(name, Version)
		return nil
	}
	for _, step := range in.AfterParse {
		if err := step(); err != nil {
			return err
		}
	}
	level, levelErr := in.LogLevel()
	if levelErr != nil {
		return levelErr
	}
	in.Host.Log = hclog.New(&hclog.LoggerOptions{Name: name, Level: level})
	if in.Host.Audit, err = audit.Open(in.auditPath, in.Host.Log); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A write to a client that is gone must fail, not kill the server before it has ended its calls.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return action(ctx)
}

// RegisterAudit defines --audit-log.
func (in *Invocation) RegisterAudit() {
	in.Flags.StringVar(&in.auditPath, "audit-log", "", "Append a JSON line to `FILE` for each call or refusal")
}

// Version is the version of cli2mcp.
const Version = "0.1.0"
