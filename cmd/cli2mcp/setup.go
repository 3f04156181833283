package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/pflag"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/clients"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/paths"
	"github.com/cli2mcp/cli2mcp/core/toolset"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

func setup(in *invocation) func(context.Context) error {
	write := in.Flags.Bool("write", false, "Merge the entry into the client's settings, and keep a backup")
	name := in.Flags.String("name", "", "The server's `NAME` in the client (default: the tool's)")
	project := in.Flags.Bool("project", false, "Use the settings of the project in this directory, not the user's")
	file := in.Flags.String("file", "", "Use the settings in `FILE`")
	return func(context.Context) error {
		if in.Flags.ArgsLenAtDash() != 1 {
			return fmt.Errorf("name a client and then the server, as in: cli2mcp setup cursor -- --sandbox ro:. rg. The clients are %s", strings.Join(clients.Names(), ", "))
		}
		client, err := clients.Find(in.Flags.Arg(0))
		if err != nil {
			return err
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		path, err := settingsFile(client, *file, *project, dir)
		if err != nil {
			return err
		}
		entry, err := serverEntry(in.Host, in.Flags.Args()[1:], dir)
		if err != nil {
			return err
		}
		entry.Name = cmp.Or(*name, argv.Name(entry.Name))
		if len(entry.Variables) > 0 && !client.Forwards() {
			note("%s cannot pass a variable on by name. If the server lacks %s, set it in the entry's \"env\".", client.Name, strings.Join(entry.Variables, " or "))
		}
		if *write {
			return writeEntry(client, path, entry)
		}
		text, err := client.Merge("", entry)
		if err == nil {
			note("Add this to %s, or run again with --write.", path)
			_, err = fmt.Print(text)
		}
		return err
	}
}

// note keeps stdout for the entry alone.
func note(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func settingsFile(client clients.Client, file string, project bool, dir string) (string, error) {
	switch {
	case file != "" && project:
		return "", errors.New("give --file or --project, not both")
	case file != "":
		return paths.Absolute(file)
	case project:
		return client.ProjectFile(dir)
	}
	home, _ := os.UserHomeDir()
	files, err := client.UserFiles(clients.Machine{OS: runtime.GOOS, Home: home, Getenv: os.Getenv})
	if err != nil {
		return "", err
	}
	for _, other := range files[1:] {
		note("Some builds of %s read %s instead; choose it with --file.", client.Name, other)
	}
	return files[0], nil
}

func writeEntry(client clients.Client, path string, entry clients.Entry) error {
	outcome, err := client.Write(path, entry)
	switch {
	case err != nil:
		return err
	case !outcome.Changed:
		fmt.Printf("%q is up to date in %s.\n", entry.Name, path)
		return nil
	}
	fmt.Printf("Wrote %q to %s. Restart %s to load it.\n", entry.Name, path, client.Name)
	if outcome.Backup != "" {
		fmt.Printf("The file as it was is in %s.\n", outcome.Backup)
	}
	return nil
}

// serverLine is a serving command line, being rewritten to mean the same from any directory.
type serverLine struct {
	invocation
	dir   string
	entry clients.Entry
}

func serverEntry(host toolset.Host, args []string, dir string) (clients.Entry, error) {
	line := &serverLine{dir: dir, invocation: invocation{Invocation: frontend.New("server")}}
	line.Host.Log, line.Host.Audit = host.Log, host.Audit
	define, finish := serve, line.addProgram
	if _, named := findSubcommand(args); named {
		if args[0] == "bridge" {
			define, finish, line.entry.Args = bridgeCommand, line.addClaude, []string{"bridge"}
		} else if args[0] != "serve" {
			return clients.Entry{}, fmt.Errorf("cli2mcp %s is not a server. For a program of that name, write: serve %[1]s", args[0])
		}
		args = args[1:]
	}
	define(&line.invocation)
	if err := line.parse(args); err != nil {
		return clients.Entry{}, err
	}
	if line.file != nil {
		finish = line.checkConfig
	}
	err := finish()
	if err == nil {
		line.entry.Command, err = ownPath()
	}
	return line.entry, err
}

func (l *serverLine) parse(args []string) error {
	l.Flags.Usage = func() {}
	if err := l.Flags.ParseAll(args, l.addOption); err != nil {
		return fmt.Errorf("in the server's arguments: %w. See cli2mcp --help; setup's own options go before the first --", err)
	}
	for _, step := range l.AfterParse {
		if err := step(); err != nil {
			return err
		}
	}
	// A config file may have set these too.
	if address, _ := l.Flags.GetString("http"); address != "" {
		return errors.New("a client starts its servers over stdio: leave out --http, or give the client the running server's URL")
	}
	_, err := l.LogLevel()
	return err
}

func (l *serverLine) add(args ...string) { l.entry.Args = append(l.entry.Args, args...) }

func (l *serverLine) addOption(flag *pflag.Flag, value string) error {
	value = config.Anchor(flag.Name, value, l.dir)
	switch option := "--" + flag.Name; {
	case flag.Name == "claude": // added once it has been found
	case flag.NoOptDefVal != "" && value == flag.NoOptDefVal:
		l.add(option)
	case flag.NoOptDefVal != "" || strings.HasPrefix(value, "-"):
		l.add(option + "=" + value)
	default:
		l.add(option, value)
	}
	if flag.Name == "env" && !strings.Contains(value, "=") {
		l.entry.Variables = append(l.entry.Variables, value)
	}
	return l.Flags.Set(flag.Name, value)
}

// addProgram opens the program as the server would, so that a fault shows here and not in a client's log.
func (l *serverLine) addProgram() error {
	if _, err := l.readCommand(0); err != nil {
		return err
	}
	program, err := l.open()
	if err != nil {
		return err
	}
	box, fixed := program.Sandbox(), l.Options.FixedArgs
	if l.Options.Dir == "" {
		l.pinDirectory(box.Policy)
		fixed = anchorArguments(fixed, l.dir)
	}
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
	if !policy.Off && !slices.ContainsFunc(l.Options.Rules, grantsPath) {
		l.add("--sandbox", sandbox.Rule{Kind: sandbox.ReadOnly, Path: l.dir}.String())
		note("The entry grants reading %s, as this command line would here. To grant something else, add --sandbox ro:PATH.", l.dir)
	}
	// Any of these may hold a relative path. A rule covers the directory, so --cwd grants nothing.
	if len(l.Options.FixedArgs)+len(l.Options.HelpCommands) > 0 {
		l.add("--cwd", l.dir)
	}
}

func grantsPath(rule sandbox.Rule) bool {
	return rule.Kind == sandbox.ReadOnly || rule.Kind == sandbox.ReadWrite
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
	if err := l.checkBridgeOperands(); err != nil {
		return err
	}
	options := l.Options
	options.Dir = "" // each task has its own
	program, err := toolset.Open(options, toolset.Host{Log: hclog.NewNullLogger(), Audit: l.Host.Audit})
	if err != nil {
		return err
	}
	l.entry.Name = "claude-code-bridge"
	l.add("--claude", program.Sandbox().Path)
	if !l.Flags.Changed("env") {
		note("Tasks need a login from the client: add --env ANTHROPIC_API_KEY or --env CLAUDE_CODE_OAUTH_TOKEN.")
	}
	return nil
}

func (l *serverLine) checkConfig() error {
	if _, _, err := l.openToolbox(0); err != nil {
		return err
	}
	for _, entry := range l.file.Entries {
		if entry.Dir == "" && !slices.ContainsFunc(entry.Rules, grantsPath) {
			note("%s:%d: %s has no cwd and no path rule, so it works wherever the client starts it.", l.file.Path, entry.Line, entry.Label)
		}
	}
	l.entry.Name = strings.TrimSuffix(filepath.Base(l.file.Path), filepath.Ext(l.file.Path))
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
