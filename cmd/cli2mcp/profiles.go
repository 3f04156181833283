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
	"github.com/cli2mcp/cli2mcp/core/config"
	"github.com/cli2mcp/cli2mcp/core/profile"
)

func profilesCommand(in *frontend.Invocation) frontend.Action {
	return func(context.Context) error {
		if in.Flags.NArg() > 1 {
			return errors.New("use `cli2mcp profiles`, or `cli2mcp profiles NAME`")
		}
		catalog, err := profile.Load(config.ProfilesDir())
		if err != nil {
			return err
		}
		if in.Flags.NArg() == 0 {
			return listProfiles(catalog)
		}
		named, err := catalog.Get(in.Flags.Arg(0))
		if err != nil {
			return err
		}
		_, err = os.Stdout.Write(named.Text)
		return err
	}
}

func listProfiles(catalog profile.Catalog) error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "PROFILE\tFROM\tPICKED BY\tDESCRIPTION")
	for _, name := range catalog.Names() {
		p, _ := catalog.Get(name) // it named it
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", name, printable(cmp.Or(p.File, "built-in")),
			printable(cmp.Or(strings.Join(p.Programs, " "), "-")), printable(p.Description))
	}
	if dir := config.ProfilesDir(); dir != "" {
		fmt.Fprintln(out, "\nYour own go in", printable(dir))
	}
	return out.Flush()
}
