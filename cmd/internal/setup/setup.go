// Package setup is `cli2mcp setup`: it turns a server's command line into an entry in an MCP client's settings.
//
// The entry means the same from any directory. Its programs are opened first, so that a fault shows here and not in
// the client's log. Without --write, no settings are changed. Last, their help is cached.
package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/clients"
	"github.com/cli2mcp/cli2mcp/core/paths"
)

// Define adds the command's flags, and returns its action. commands lists cli2mcp's, with the default first.
func Define(in *frontend.Invocation, commands []frontend.Command) frontend.Action {
	write := in.Flags.Bool("write", false, "Merge the entry into the client's settings, and keep a backup")
	name := in.Flags.String("name", "", "The server's `NAME` in the client (default: the tool's)")
	project := in.Flags.Bool("project", false, "Use the settings of the project in this directory, not the user's")
	file := in.Flags.String("file", "", "Use the settings in `FILE`")
	return func(ctx context.Context) error {
		if in.Flags.ArgsLenAtDash() != 1 {
			return fmt.Errorf("name a client and then the server, as in: cli2mcp setup cursor -- --sandbox ro:. rg. "+
				"The clients are %s", strings.Join(clients.Names(), ", "))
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
		line, err := readServerLine(in.Host, commands, in.Flags.Args()[1:], dir)
		if err != nil {
			return err
		}
		entry := line.entry
		entry.Name = cmp.Or(*name, argv.Name(entry.Name))
		if len(entry.Variables) > 0 && !client.Forwards() {
			note("%s cannot pass a variable on by name. If the server lacks %s, set it in the entry's \"env\".",
				client.Name, strings.Join(entry.Variables, " or "))
		}
		if *write {
			err = writeEntry(client, path, entry)
		} else {
			err = printEntry(client, path, entry)
		}
		if err == nil {
			line.programs.Fill(ctx)
		}
		return err
	}
}

func printEntry(client clients.Client, path string, entry clients.Entry) error {
	text, err := client.Merge("", entry)
	if err != nil {
		return err
	}
	note("Add this to %s, or run again with --write.", path)
	_, err = fmt.Print(text)
	return err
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
