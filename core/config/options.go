// Package config turns a user's options into tools.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/core/callpolicy"
	"github.com/cli2mcp/cli2mcp/core/tool"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Options describes how one program is served. It is inert until Open checks it.
type Options struct {
	Command   string
	FixedArgs []string
	// Trusted lists the absolute paths of the files that these options came from.
	Trusted []string
	// Writable lists the resolved paths that the server's other calls can write.
	Writable []string

	Name, Description string
	Timeout           time.Duration
	Dir               string
	Env               []string
	Stderr            tool.StderrMode
	OKExit            []int
	MaxOutput         uint64
	Rules             []sandbox.Rule
	Limits            sandbox.Limits
	Calls             callpolicy.Policy
	Strict, Explain   bool

	// Tools holds TypedTools, ExecuteTools and TaskTools.
	Tools             []string
	ToolPrefix, Shell string
	// Script is the command as shell text, where it is more than Command and FixedArgs.
	Script string

	Tasks                    bool
	TaskTimeout, DetachAfter time.Duration

	HelpCommands                           []string
	Spec                                   string
	PluginDirs                             []string
	MaxTools                               int
	Refresh, UnconfinedProbes, NoDiscovery bool
}

// The defaults for options that are left zero.
const (
	DefaultTimeout     = time.Minute
	defaultTaskTimeout = 2 * time.Hour
	DefaultMaxOutput   = 40_000
)

// RegisterSandbox defines the options that confine a process.
func (o *Options) RegisterSandbox(flags *pflag.FlagSet) {
	flags.Func("sandbox", "Add a `RULE`: ro:PATH, rw:PATH, deny:PATH, unix:PATH, net, net:PORT, net:HOST or off (repeatable)", func(text string) error {
		rule, err := sandbox.ParseRule(text)
		o.Rules = append(o.Rules, rule)
		return err
	})
	flags.StringVar(&o.Dir, "cwd", "", "Run calls in `DIR`, which is writable unless a rule says otherwise")
	flags.Func("env", "Set `KEY=VALUE` for calls, or pass on the server's own KEY (repeatable)", o.addEnv)
	flags.BoolVar(&o.Strict, "strict", false, "Refuse to start unless every protection is enforced")
	flags.Func("max-memory", "Limit a call to `SIZE` of memory (default: 3/4 of the machine's)", sizeInto(&o.Limits.Memory))
	flags.Func("max-cpu", "Limit a call to `TIME` of CPU (default: only the timeout)", DurationInto(&o.Limits.CPU))
	flags.Func("max-file-size", "Limit the files that a call writes to `SIZE` each (default 64GiB)", sizeInto(&o.Limits.FileSize))
	flags.Func("max-processes", "Limit a call to `N` processes (default 1024)", countInto(&o.Limits.Processes))
	flags.Func("task-timeout", "End a task after `TIME` (default 2h)", DurationInto(&o.TaskTimeout))
}

// TaskLimit is how long a task may run.
func (o *Options) TaskLimit() time.Duration { return cmp.Or(o.TaskTimeout, defaultTaskTimeout) }

// RegisterCalls defines the options that say how calls run.
func (o *Options) RegisterCalls(flags *pflag.FlagSet) {
	o.RegisterSandbox(flags)
	flags.StringSliceVar(&o.Calls.Allow, "allow", nil, "Allow only these `SUBCOMMANDS` (repeatable)")
	flags.StringSliceVar(&o.Calls.Deny, "deny", nil, "Refuse these `SUBCOMMANDS` (repeatable)")
	flags.StringSliceVar(&o.Calls.AllowFlags, "allow-flag", nil, "Allow only these `FLAGS` (repeatable)")
	flags.StringSliceVar(&o.Calls.DenyFlags, "deny-flag", nil, "Refuse these `FLAGS`, in every spelling (repeatable)")
	flags.BoolVar(&o.Tasks, "tasks", false, "Add tools that run calls in the background")
	flags.Func("detach-after", "With --tasks, make a call a task after `TIME` (default 50s)", DurationInto(&o.DetachAfter))
	flags.Func("timeout", "End a call after `TIME`, in milliseconds or as in 90s (default 60s)", DurationInto(&o.Timeout))
	flags.Func("stderr", "The `MODE` for standard error: include, drop or error (default include)", o.setStderr)
	flags.IntSliceVar(&o.OKExit, "ok-exit", nil, "Exit `CODES` that are not failures, as in 1,2")
	flags.Func("max-output", "Keep `SIZE` of each stream: its head and its tail (default 40KB)", sizeInto(&o.MaxOutput))
}

// Register defines every option.
func (o *Options) Register(flags *pflag.FlagSet) {
	o.RegisterCalls(flags)
	flags.StringVar(&o.Name, "name", "", "The tool's `NAME` (default: the program's)")
	flags.StringVar(&o.Description, "description", "", "The tool's description, as `TEXT` (default: from the help)")
	flags.StringSliceVar(&o.Tools, "tools", nil, "The `KINDS` of tool to serve: typed, execute, tasks (default typed)")
	flags.StringVar(&o.ToolPrefix, "tool-prefix", "", "Name the execute tool `PREFIX`_execute (default: the tool's name)")
	flags.StringVar(&o.Shell, "shell", "", "Have `SHELL` read the execute tool's arguments")
	flags.BoolVar(&o.NoDiscovery, "no-discovery", false, "Run no help probe but those of --help-command")
	flags.BoolVar(&o.Refresh, "refresh", false, "Read the program's help again, whatever is cached")
	flags.StringArrayVar(&o.HelpCommands, "help-command", nil, "Get the help by running `COMMAND` (repeatable)")
	flags.StringVar(&o.Spec, "spec", "", "Take the command model from `FILE`, as inspect --json prints it")
	Count(flags, &o.MaxTools, "max-tools", 32, "List at most `N` tools")
	flags.BoolVar(&o.UnconfinedProbes, "unconfined-probes", false, "Probe subcommands even where probes cannot be confined")
	o.RegisterPlugins(flags)
}

// RegisterPlugins defines only the option that says where plugins are.
func (o *Options) RegisterPlugins(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.PluginDirs, "plugins-dir", nil, "Also load the plugins in `DIR` (repeatable)")
}

func (o *Options) addEnv(text string) error {
	key, _, hasValue := strings.Cut(text, "=")
	if key == "" {
		return errors.New("write KEY=VALUE, or KEY to pass on the server's own")
	}
	if hasValue {
		o.Env = append(o.Env, text)
	} else if value, set := os.LookupEnv(key); set {
		o.Env = append(o.Env, key+"="+value)
	}
	return nil
}

func (o *Options) setStderr(text string) error {
	switch o.Stderr = tool.StderrMode(text); o.Stderr {
	case tool.IncludeStderr, tool.DropStderr, tool.FailOnStderr:
		return nil
	}
	return errors.New("use include, drop or error")
}

// DurationInto returns the setter of an option that takes milliseconds, or a time such as 90s.
func DurationInto(target *time.Duration) func(string) error {
	return func(text string) (err error) {
		if _, err := strconv.ParseUint(text, 10, 64); err == nil {
			text += "ms"
		}
		if *target, err = time.ParseDuration(text); err != nil || *target <= 0 {
			return errors.New("use a positive number of milliseconds, or a time such as 90s or 5m")
		}
		return nil
	}
}

func sizeInto(target *uint64) func(string) error {
	return func(text string) (err error) {
		if *target, err = humanize.ParseBytes(text); err != nil || *target == 0 || *target > math.MaxInt64 {
			return errors.New("use a positive number of bytes, or a size such as 64KB or 2GiB")
		}
		return nil
	}
}

// Count defines an option that takes a positive whole number.
func Count(flags *pflag.FlagSet, target *int, name string, value int, usage string) {
	*target = value
	flags.Func(name, fmt.Sprintf("%s (default %d)", usage, value), countInto(target))
}

func countInto(target *int) func(string) error {
	return func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < 1 {
			return errors.New("use a positive whole number")
		}
		return nil
	}
}
