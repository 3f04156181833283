// Package undo is the command that lists recorded calls, shows one, or undoes it.
package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/cli2mcp/cli2mcp/cmd/internal/frontend"
	"github.com/cli2mcp/cli2mcp/core/audit"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/changes"
	"github.com/cli2mcp/cli2mcp/core/paths"
	journal "github.com/cli2mcp/cli2mcp/core/undo"
)

// maxListed bounds the calls that are listed.
const maxListed = 30

// Define adds the command's flags.
func Define(in *frontend.Invocation) frontend.Action {
	showDiff := in.Flags.Bool("diff", false, "Show what the call changed, and undo nothing")
	return func(context.Context) error {
		args := in.Flags.Args()
		if len(args) > 1 {
			return fmt.Errorf("unexpected argument %q: undo one call at a time, the newest first", args[1])
		}
		if len(args) == 0 && *showDiff {
			return errors.New("--diff needs the ID of a call; `cli2mcp undo` lists them")
		}
		if len(args) == 0 && !paths.Exists(journal.Dir()) {
			return list(nil)
		}
		store, err := journal.Open(journal.Dir())
		if err != nil {
			return err
		}
		if len(args) == 0 {
			return list(store)
		}
		claim, err := store.Claim(args[0], "")
		if err != nil {
			return err
		}
		defer claim.Close()
		if *showDiff {
			claim.Diff(os.Stdout)
			return nil
		}
		return undo(in, claim)
	}
}

// list takes a nil store for one that has not been made.
func list(store *journal.Store) error {
	var calls []journal.Call
	if store != nil {
		calls = store.Calls()
	}
	if len(calls) == 0 {
		fmt.Println("No call is recorded. Start the server with --undo.")
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTARTED\tDIRECTORY\tCOMMAND\tCHANGED")
	for _, c := range calls[:min(len(calls), maxListed)] {
		fmt.Fprintf(table, "%s\t%s\t%s\t%.60s\t%.100s\n", c.ID, c.Started.Local().Format(time.DateTime),
			changes.Quote(cmp.Or(c.Dir, "-")), c.Command, summary(store, c))
	}
	return table.Flush()
}

func summary(store *journal.Store, c journal.Call) string {
	switch {
	case c.Undone:
		return "(undone)"
	case c.Ended.IsZero() && store.IsBusy(c.ID):
		return "(running)"
	case c.Ended.IsZero():
		return "(cut short)"
	}
	return c.Changed.String()
}

func undo(in *frontend.Invocation, claim *journal.Claim) error {
	recorder := call.Recorder{Audit: auditLogOf(claim, in.Host.Log)}
	_, err := recorder.RecordUndo(audit.Entry{Tool: "cli2mcp undo"}, claim.ID, func() (journal.Outcome, error) {
		if err := claim.Restore(); err != nil {
			return journal.Outcome{}, err
		}
		return journal.Outcome{Changed: claim.Changed}, nil
	})
	if err != nil {
		return fmt.Errorf("%s was not undone: %w", claim.ID, err)
	}
	fmt.Printf("Undid %s: %s\n", claim.ID, claim.Command)
	if warning := claim.Warning(); warning != "" {
		fmt.Fprintln(os.Stderr, warning)
	}
	return nil
}

// auditLogOf opens the log that has the call itself, if that is still a file, and no link leads elsewhere.
func auditLogOf(claim *journal.Claim, logger hclog.Logger) *audit.Log {
	path := claim.AuditLog
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && paths.Resolve(path) == path {
		if log, err := audit.Open(path, logger); err == nil {
			return log
		}
	}
	logger.Warn("the undo is not recorded, since the call's audit log is no longer a file to write", "path", path)
	return nil
}
