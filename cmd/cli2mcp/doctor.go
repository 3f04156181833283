package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"github.com/cli2mcp/cli2mcp/cmd/internal/doctor"
	"github.com/cli2mcp/cli2mcp/core/denial"
	"github.com/cli2mcp/cli2mcp/core/toolset"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

func doctorCommand(in *invocation) func(context.Context) error {
	in.register()
	return func(ctx context.Context) error {
		machine := box.Machine()
		for _, feature := range machine.Features {
			fmt.Printf("%-13s%s\n", feature.Name+":", feature.State)
		}
		if in.Flags.NArg() == 0 {
			in.Options.Command, _ = os.Executable()
		} else if _, err := in.readCommand(0); err != nil {
			return err
		}
		strict := in.Options.Strict
		in.Options.Strict = false // so that it is shown what is open
		program, err := in.open()
		if err != nil {
			return err
		}
		out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		defer out.Flush()
		printGrants(out, program)
		var findings []doctor.Finding
		if machine.Confines {
			if findings, err = doctor.Examine(ctx, program.Sandbox().Policy); err != nil {
				return err
			}
			fmt.Fprintln(out, "\nPROTECTION\tSTATUS\tMECHANISM\tLIVE PROBE")
		}
		open := len(program.Gaps) > 0
		for _, finding := range findings {
			fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", finding.Protection, finding.Status, cmp.Or(finding.Mechanism, "-"), finding.Evidence)
			open = open || finding.Status == doctor.Open
		}
		for _, gap := range program.Gaps {
			fmt.Fprintf(out, "\nOpen here: %s.", gap)
		}
		if open && strict {
			fmt.Fprintln(out, "\n--strict refuses to start here.")
			return exitStatus(1)
		}
		fmt.Fprintln(out)
		return nil
	}
}

func printGrants(out io.Writer, program *toolset.Program) {
	confined := program.Sandbox()
	fmt.Fprintf(out, "\nProgram:\t%s\n", printable(confined.Path))
	if confined.Policy.Off {
		fmt.Fprintln(out, "Grants:\teverything (--sandbox off)")
		return
	}
	fmt.Fprintf(out, "Runs in:\t%s\n", printable(cmp.Or(confined.Policy.Dir, "its private HOME")))
	fmt.Fprintln(out, "Grants:\tsystem files, and a private HOME and TMPDIR")
	for _, rule := range confined.Policy.Rules {
		fmt.Fprintf(out, "\t%s\n", printable(rule.String()))
	}
	for _, path := range confined.Policy.Installed {
		fmt.Fprintf(out, "\tro:%s (part of the program)\n", printable(path))
	}
	for _, path := range confined.Shielded() {
		fmt.Fprintf(out, "\t%s stays read-only\n", printable(path))
	}
	limits, label := confined.Limits, "Limits:"
	for _, limit := range []sandbox.Limit{sandbox.MemoryLimit, sandbox.FileSizeLimit, sandbox.ProcessesLimit, sandbox.CPULimit} {
		if limit != sandbox.CPULimit || limits.CPU > 0 {
			fmt.Fprintf(out, "%s\t%s\n", label, denial.DescribeLimit(limits, limit))
			label = ""
		}
	}
}
