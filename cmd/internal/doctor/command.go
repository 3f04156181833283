package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/denial"
	"github.com/cli2mcp/cli2mcp/core/toolset"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

// Define returns the command's action. It has no flags of its own.
func Define(in *frontend.Invocation) frontend.Action {
	return func(ctx context.Context) error { return report(ctx, in) }
}

func report(ctx context.Context, in *frontend.Invocation) error {
	machine := box.Machine()
	for _, feature := range machine.Features {
		fmt.Printf("%-13s%s\n", feature.Name+":", feature.State)
	}
	if in.Flags.NArg() == 0 {
		in.Options.Command, _ = os.Executable()
	} else if _, err := in.ReadCommand(0); err != nil {
		return err
	}
	strict := in.Options.Strict
	in.Options.Strict = false // so that it is shown what is open
	program, err := in.Open()
	if err != nil {
		return err
	}
	masked, flush := in.Host.Mask.Stream(os.Stdout)
	defer flush()
	out := tabwriter.NewWriter(masked, 0, 0, 2, ' ', 0)
	defer out.Flush()
	printGrants(out, program)
	open := len(program.Gaps) > 0
	if machine.Confines {
		findings, err := Examine(ctx, program.Sandbox().Policy)
		if err != nil {
			return err
		}
		fmt.Fprintln(out, "\nPROTECTION\tSTATUS\tMECHANISM\tLIVE PROBE")
		for _, f := range findings {
			fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", f.Protection, f.Status, cmp.Or(f.Mechanism, "-"), f.Evidence)
			open = open || f.Status == Open
		}
	}
	for _, gap := range program.Gaps {
		fmt.Fprintf(out, "\nOpen here: %s.", gap)
	}
	if open && strict {
		fmt.Fprintln(out, "\n--strict refuses to start here.")
		return frontend.ExitStatus(1)
	}
	fmt.Fprintln(out)
	return nil
}

func printGrants(out io.Writer, program *toolset.Program) {
	confined := program.Sandbox()
	fmt.Fprintf(out, "\nProgram:\t%s\n", frontend.Printable(confined.Path))
	if confined.Policy.Off {
		fmt.Fprintln(out, "Grants:\teverything (--sandbox off)")
		return
	}
	fmt.Fprintf(out, "Runs in:\t%s\n", frontend.Printable(cmp.Or(confined.Policy.Dir, "an empty folder")))
	fmt.Fprintln(out, "Grants:\tsystem files, and a private TMPDIR")
	for _, rule := range confined.Policy.With() {
		fmt.Fprintf(out, "\t%s\n", frontend.Printable(rule.String()))
	}
	for _, credential := range confined.Policy.Credentials {
		fmt.Fprintf(out, "\t--secret %s (calls hold %s)\n", credential, sandbox.StandIn(credential.Name))
	}
	for _, path := range confined.Policy.Installed {
		if !slices.Contains(confined.Outfit.Reads, path) {
			fmt.Fprintf(out, "\tro:%s (part of the program)\n", frontend.Printable(path))
		}
	}
	if confined.Gated {
		fmt.Fprintln(out, "\tfiles that run later stay read-only, and secrets are denied")
	}
	printProfiles(out, program)
	limits := confined.Limits
	fmt.Fprintf(out, "Limits:\t%s\n", denial.DescribeLimit(limits, sandbox.MemoryLimit))
	fmt.Fprintf(out, "\t%s\n", denial.DescribeLimit(limits, sandbox.FileSizeLimit))
	fmt.Fprintf(out, "\t%s\n", denial.DescribeLimit(limits, sandbox.ProcessesLimit))
	if limits.CPU > 0 {
		fmt.Fprintf(out, "\t%s\n", denial.DescribeLimit(limits, sandbox.CPULimit))
	}
}

// printProfiles shows what the profiles added, and where the cache is.
func printProfiles(out io.Writer, program *toolset.Program) {
	confined := program.Sandbox()
	fmt.Fprintf(out, "Profiles:\t%s\n", cmp.Or(strings.Join(program.Profiles.Names(), ", "), "none"))
	var added []string
	for _, rule := range confined.Policy.FromProfile {
		added = append(added, rule.String())
	}
	for _, path := range confined.Outfit.Reads {
		added = append(added, "ro:"+path)
	}
	added = append(added, confined.Outfit.Env...)
	for _, code := range program.Entry().OKExit {
		if slices.Contains(program.Profiles.Own.OKExit, code) {
			added = append(added, fmt.Sprintf("exit %d is no failure", code))
		}
	}
	for _, line := range slices.Concat(added, confined.Outfit.Notes) {
		fmt.Fprintf(out, "\t%s\n", frontend.Printable(line))
	}
	fmt.Fprintf(out, "Cache:\t%s\n", frontend.Printable(cmp.Or(confined.Cache(), "none is kept")))
}
