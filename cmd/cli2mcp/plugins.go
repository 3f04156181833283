package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/discover"
	"github.com/cli2mcp/cli2mcp/core/textfile"
	"github.com/cli2mcp/cli2mcp/plugins"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
)

func pluginsCommand(in *frontend.Invocation) frontend.Action {
	name := in.Flags.String("name", "sample", "The program's `NAME` in the test's request")
	return func(ctx context.Context) error {
		switch args := in.Flags.Args(); {
		case len(args) == 0 || len(args) == 1 && args[0] == "list":
			return listPlugins(in)
		case len(args) == 3 && args[0] == "test":
			return testPlugin(ctx, plugins.Plugin{Name: args[1]}, *name, args[2])
		}
		return errors.New("use `cli2mcp plugins list`, or `cli2mcp plugins test PLUGIN.wasm SAMPLE.txt`")
	}
}

func listPlugins(in *frontend.Invocation) error {
	found, dirs, err := in.Options.FindPlugins()
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "PLUGIN\tPINNED\tSHA-256")
	for _, plugin := range append(found, plugins.BuiltinHelp) {
		module, err := plugin.Read()
		switch {
		case err != nil:
			fmt.Fprintf(out, "%s\t-\tnot loaded: %v\n", printable(plugin.Name), err)
		case module.Pinned:
			fmt.Fprintf(out, "%s\tyes\t%s\n", printable(plugin.Name), module.SHA256)
		default:
			fmt.Fprintf(out, "%s\tno\t%s\n", printable(plugin.Name), module.SHA256)
		}
	}
	fmt.Fprintln(out)
	for _, dir := range dirs {
		fmt.Fprintln(out, "Searched", dir)
	}
	return out.Flush()
}

func testPlugin(ctx context.Context, plugin plugins.Plugin, name, samplePath string) error {
	sample, err := textfile.ReadBytes(samplePath, discover.MaxHelp)
	if err != nil {
		return err
	}
	request := sdk.Request{Kind: sdk.Help, Name: name, Input: discover.Clean(sample)}
	if strings.HasSuffix(samplePath, ".1") || strings.HasSuffix(samplePath, ".8") {
		request.Kind = sdk.Manual
	}
	reply, findings := plugins.Test(ctx, plugin, request)
	var status error
	for _, finding := range findings {
		if finding.Err == nil {
			fmt.Println("ok  ", finding.Check)
		} else {
			fmt.Printf("FAIL %s: %s\n", finding.Check, printable(finding.Err.Error()))
			status = frontend.ExitStatus(1)
		}
	}
	if reply.Confidence > 0 {
		fmt.Println()
		err = printModel(discover.ModelOf(name, plugins.Reading{Reply: reply, Plugin: plugin.Name}))
	}
	return cmp.Or(err, status)
}
