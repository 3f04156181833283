package setup

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/clients"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/toolset"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// serverLine is a serving command line, being rewritten to mean the same from any directory.
type serverLine struct {
	*frontend.Invocation
	dir   string
	entry clients.Entry
	// programs are those that the entry serves.
	programs toolset.Toolbox
}

func readServerLine(host toolset.Host, commands []frontend.Command, args []string, dir string) (*serverLine, error) {
	command := commands[0]
	named := slices.IndexFunc(commands, func(c frontend.Command) bool { return len(args) > 0 && c.Name == args[0] })
	if named >= 0 {
		command = commands[named]
		args = args[1:]
	}
	if command.Takes&config.ForServers == 0 {
		const advice = "cli2mcp %s is not a server. For a program of that name, write: serve %[1]s"
		return nil, fmt.Errorf(advice, command.Name)
	}
	flags := pflag.NewFlagSet("server", pflag.ContinueOnError)
	line := &serverLine{Invocation: frontend.NewInvocation(flags, command.Takes), dir: dir}
	line.Host.Log = host.Log
	line.Host.Audit = host.Audit
	if named > 0 {
		line.add(command.Name)
	}
	err := line.parse(args)
	if err != nil {
		return nil, err
	}
	switch {
	case command.Takes == config.ForBridge:
		err = line.addClaude()
	case line.File != nil:
		err = line.checkConfig()
	default:
		err = line.addProgram()
	}
	if err != nil {
		return nil, err
	}
	line.passOn(line.Options)
	line.entry.Command, err = ownPath()
	return line, err
}

// passOn has the client give the server the variables that a program's options name.
func (l *serverLine) passOn(options config.Options) {
	names := slices.Clone(options.PassedOn)
	for _, credential := range options.Secrets {
		names = append(names, box.SourceOf(credential))
	}
	for _, name := range names {
		if !slices.Contains(l.entry.Variables, name) {
			l.entry.Variables = append(l.entry.Variables, name)
		}
	}
}

func (l *serverLine) parse(args []string) error {
	l.Flags.Usage = func() {}
	if err := l.Flags.ParseAll(args, l.addOption); err != nil {
		return fmt.Errorf("in the server's arguments: %w. "+
			"See cli2mcp --help; setup's own options go before the first --", err)
	}
	if err := l.Settle(); err != nil {
		return err
	}
	if l.Server.HTTP.Address != "" {
		return errors.New("a client starts its servers over stdio: " +
			"leave out --http, or give the client the running server's URL")
	}
	return nil
}

func (l *serverLine) add(args ...string) { l.entry.Args = append(l.entry.Args, args...) }

func (l *serverLine) addOption(flag *pflag.Flag, value string) error {
	value = config.OptionOf(flag).Anchor(value, l.dir)
	switch option := "--" + flag.Name; {
	case flag.Name == "claude": // added once it has been found
	case flag.Name == "sandbox" && strings.HasPrefix(value, string(sandbox.Deny)+":"): // added once it is resolved
	case flag.NoOptDefVal != "" && value == flag.NoOptDefVal:
		l.add(option)
	case flag.NoOptDefVal != "" || strings.HasPrefix(value, "-"):
		l.add(option + "=" + value)
	default:
		l.add(option, value)
	}
	return l.Flags.Set(flag.Name, value)
}

// addProgram opens the program as the server would, and adds its full path.
func (l *serverLine) addProgram() error {
	if _, err := l.ReadCommand(0); err != nil {
		return err
	}
	program, err := l.Open()
	if err != nil {
		return err
	}
	box := program.Sandbox()
	for _, denied := range box.Policy.Denials {
		l.add("--sandbox", sandbox.Rule{Kind: sandbox.Deny, Path: denied.Spelled}.String())
	}
	fixed := l.Options.FixedArgs
	if l.Options.Dir == "" {
		l.pinDirectory(box.Policy)
		fixed = anchorArguments(fixed, l.dir)
	}
	program.FixedArgs = fixed
	l.programs = toolset.Toolbox{program}
	l.entry.Name = program.ToolName()
	l.add(box.Path)
	if len(fixed) > 0 {
		l.add("--")
		l.add(fixed...)
	}
	return nil
}

// pinDirectory writes down what the working directory implies here, since a client starts the server elsewhere.
func (l *serverLine) pinDirectory(policy sandbox.Policy) {
	if !policy.Off && !sameFile(policy.Dir, l.dir) {
		return
	}
	if !policy.Off && !slices.ContainsFunc(l.Options.Rules, sandbox.Rule.GrantsPath) {
		l.add("--sandbox", sandbox.Rule{Kind: sandbox.ReadOnly, Path: l.dir}.String())
		note("The entry grants reading %s, as this command line would here. "+
			"To grant something else, add --sandbox ro:PATH.", l.dir)
	}
	// Any of these may hold a relative path. A rule covers the directory, so --cwd grants nothing.
	if len(l.Options.FixedArgs)+len(l.Options.HelpCommands) > 0 {
		l.add("--cwd", l.dir)
	}
}

// anchorArguments changes only what is surely a path: `log` may be a subcommand, whatever files exist.
func anchorArguments(args []string, dir string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if first, _, nested := strings.Cut(filepath.ToSlash(arg), "/"); nested && (first == "." || first == "..") {
			if _, err := os.Lstat(arg); err == nil {
				args[i] = filepath.Join(dir, arg)
			}
		}
	}
	return args
}

func (l *serverLine) addClaude() error {
	if err := l.ReadBridgeCommand(); err != nil {
		return err
	}
	options := l.Options
	options.Dir = "" // each task has its own
	program, err := toolset.Open(options, toolset.Host{Log: hclog.NewNullLogger(), Audit: l.Host.Audit})
	if err != nil {
		return err
	}
	for _, rule := range options.Rules {
		if rule.Kind == sandbox.Deny { // a relative one starts at each task's directory
			l.add("--sandbox", rule.String())
		}
	}
	l.entry.Name = "claude-code-bridge"
	l.add("--claude", program.Sandbox().Path)
	if !l.Flags.Changed("env") {
		note("Tasks need a login from the client: add --env ANTHROPIC_API_KEY or --env CLAUDE_CODE_OAUTH_TOKEN.")
	}
	return nil
}

func (l *serverLine) checkConfig() error {
	programs, _, err := l.OpenToolbox(0)
	if err != nil {
		return err
	}
	l.programs = programs
	for _, entry := range l.File.Entries {
		l.passOn(entry.Options)
		if entry.Dir == "" && !slices.ContainsFunc(entry.Rules, sandbox.Rule.GrantsPath) {
			note("%s:%d: %s has no cwd and no path rule, so it works wherever the client starts it.",
				l.File.Path, entry.Line, entry.Label)
		}
	}
	l.entry.Name = strings.TrimSuffix(filepath.Base(l.File.Path), filepath.Ext(l.File.Path))
	return nil
}

// ownPath prefers the name that this program was run by: a package manager's link outlives an upgrade.
func ownPath() (string, error) {
	self, err := os.Executable()
	if called, lookErr := exec.LookPath(os.Args[0]); lookErr == nil && sameFile(called, self) {
		return filepath.Abs(called)
	}
	return self, err
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
