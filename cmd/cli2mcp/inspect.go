package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/extract"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/plugins"
)

func inspect(in *frontend.Invocation) frontend.Action {
	asJSON := in.Flags.Bool("json", false, "Print the command model as JSON")
	helpFile := in.Flags.String("help-file", "", "Read the help from `FILE`; the program need not be installed")
	elfFile := in.Flags.String("elf", "", "Read the getopt or argp table of the program in `FILE`, as mcpcc does")
	return func(ctx context.Context) error {
		if _, err := in.ReadCommand(0); err != nil {
			return err
		}
		var model discover.Model
		var err error
		switch {
		case *elfFile == "":
			model, err = learn(ctx, in, *helpFile)
		case *helpFile == "":
			model, err = readTable(ctx, in, *elfFile)
		default:
			err = errors.New("give --elf or --help-file, not both")
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			return frontend.PrintJSON(model, "  ")
		case *elfFile != "" && model.Plugin == "":
			_, err = fmt.Printf("%s: no option table was found.\n", printable(model.Name))
			return err
		}
		return printModel(model)
	}
}

func learn(ctx context.Context, in *frontend.Invocation, helpFile string) (discover.Model, error) {
	if helpFile == "" {
		program, err := in.Open()
		if err != nil {
			return discover.Model{}, err
		}
		return program.Model(ctx), ctx.Err()
	}
	page, err := textfile.ReadBytes(helpFile, discover.MaxHelp)
	if err != nil {
		return discover.Model{}, err
	}
	found, _, err := in.Options.FindPlugins()
	if err != nil {
		return discover.Model{}, err
	}
	name := discover.NameOf(in.Options.Command)
	return discover.ParsePage(ctx, name, page, append(found, plugins.BuiltinHelp), in.Host.Log), ctx.Err()
}

func readTable(ctx context.Context, in *frontend.Invocation, path string) (discover.Model, error) {
	found, _, err := in.Options.FindPlugins()
	if err != nil {
		return discover.Model{}, err
	}
	binary, err := extract.Open(path)
	if err != nil {
		return discover.Model{}, err
	}
	defer binary.Close()
	extractor := extract.Start(ctx, found, config.CacheDir(), extract.Report{
		Warn: func(message string) { in.Host.Log.Warn(message) },
		Note: func(message string) { in.Host.Log.Debug(message) },
	})
	defer extractor.Close()
	name := discover.NameOf(in.Options.Command)
	return discover.ModelOf(name, extractor.Read(name, binary, nil).Reading), ctx.Err()
}

func printModel(model discover.Model) error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, printable(strings.TrimSuffix(model.Name+": "+model.Summary, ": ")))
	if model.Plugin == "" {
		fmt.Fprintln(out, "No plugin recognised its help, so the tool takes only args and stdin.")
		return out.Flush()
	}
	reader := strings.TrimSuffix(model.Plugin+" ("+model.Format+")", " ()")
	fmt.Fprintf(out, "Read by %s with confidence %.2f\n", printable(reader), model.Confidence)
	fmt.Fprintln(out, "\nKEY\tTYPE\tFLAG\tDESCRIPTION")
	for _, row := range argv.New(&model.Command).Rows() {
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", row.Key, row.Type, printable(row.Flags), printable(row.Description))
	}
	if len(model.Subcommands) > 0 {
		fmt.Fprintln(out, "\nSUBCOMMAND\tFLAGS\tDESCRIPTION")
		printSubcommands(out, "", model.Subcommands)
	}
	if model.Depth != nil {
		fmt.Fprintf(out, "\nEvery command down to depth %d was read.\n", *model.Depth)
		fmt.Fprintf(out, "For a deeper one, use: cli2mcp inspect %s -- SUBCOMMAND\n", printable(model.Name))
	}
	printOrigins(out, model.Origins[""])
	return out.Flush()
}

func printOrigins(out io.Writer, origins discover.Origins) {
	if len(origins) > 0 {
		fmt.Fprintln(out, "\nSOURCE\tGAVE")
	}
	for _, origin := range slices.Sorted(maps.Keys(origins)) {
		fmt.Fprintf(out, "%s\t%s\n", printable(origin), printable(strings.Join(origins[origin], ", ")))
	}
}

func printSubcommands(out io.Writer, prefix string, commands []spec.Command) {
	for _, command := range commands {
		fmt.Fprintf(out, "%s\t%d\t%s\n", prefix+command.Name, len(command.Options), printable(argv.Summary(&command)))
		printSubcommands(out, prefix+command.Name+" ", command.Subcommands)
	}
}

func printable(text string) string { return frontend.Printable(text) }
