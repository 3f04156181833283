package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/mcpcc/extract"
	"github.com/cli2mcp/cli2mcp/core/spec"
	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/plugins"
)

func inspect(in *invocation) func(context.Context) error {
	in.register()
	asJSON := in.Flags.Bool("json", false, "Print the command model as JSON")
	helpFile := in.Flags.String("help-file", "", "Read the help from `FILE`; the program need not be installed")
	elfFile := in.Flags.String("elf", "", "Read the getopt or argp table of the program in `FILE`, as mcpcc does")
	return func(ctx context.Context) error {
		if _, err := in.readCommand(0); err != nil {
			return err
		}
		var model discover.Model
		var err error
		switch {
		case *elfFile == "":
			model, err = in.learn(ctx, *helpFile)
		case *helpFile == "":
			model, err = in.readTable(ctx, *elfFile)
		default:
			err = errors.New("give --elf or --help-file, not both")
		}
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(model, "  ")
		case *elfFile != "" && model.Plugin == "":
			_, err = fmt.Printf("%s: no option table was found.\n", printable(model.Name))
			return err
		}
		return printModel(model)
	}
}

func (in *invocation) learn(ctx context.Context, helpFile string) (discover.Model, error) {
	if helpFile == "" {
		program, err := in.open()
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
	return discover.ParsePage(ctx, discover.NameOf(in.Options.Command), page, append(found, plugins.BuiltinHelp), in.Host.Log), ctx.Err()
}

func (in *invocation) readTable(ctx context.Context, path string) (discover.Model, error) {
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
		Warn: func(message string) { in.Host.Log.Warn(message) }, Note: func(message string) { in.Host.Log.Debug(message) },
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
	fmt.Fprintf(out, "Read by %s with confidence %.2f\n", printable(strings.TrimSuffix(model.Plugin+" ("+model.Format+")", " ()")), model.Confidence)
	fmt.Fprintln(out, "\nKEY\tTYPE\tFLAG\tDESCRIPTION")
	for _, row := range argv.New(&model.Command).Rows() {
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", row.Key, row.Type, printable(row.Flags), printable(row.Description))
	}
	if len(model.Subcommands) > 0 {
		fmt.Fprintln(out, "\nSUBCOMMAND\tFLAGS\tDESCRIPTION")
		printSubcommands(out, "", model.Subcommands)
	}
	return out.Flush()
}

func printSubcommands(out io.Writer, prefix string, commands []spec.Command) {
	for _, command := range commands {
		fmt.Fprintf(out, "%s\t%d\t%s\n", prefix+command.Name, len(command.Options), printable(argv.Summary(&command)))
		printSubcommands(out, prefix+command.Name+" ", command.Subcommands)
	}
}

// printable keeps a plugin's text from steering the terminal or breaking the table.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}
