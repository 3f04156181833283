package tool

import (
	"encoding/json"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
)

// Binder turns a call's arguments into what the program is given.
type Binder func(arguments json.RawMessage) (argv.Invocation, error)

// Command returns a tool that runs an entry's program on what bind makes. The caller describes it.
func Command(name string, entry *call.Entry, bind Binder) Tool {
	return Tool{
		Name:         name,
		OutputSchema: call.ReportSchema,
		ReadOnly:     entry.Box.Policy.ReadOnly(),
		OpenWorld:    entry.Box.Policy.OpenWorld(),
		Planner:      command{name: name, entry: entry, bind: bind},
	}
}

// ReadingCommand is Command for a read-only subcommand, whose calls never have the writable grants.
func ReadingCommand(name string, entry *call.Entry, bind Binder) Tool {
	t := Command(name, entry, bind)
	t.ReadOnly = !entry.Box.Policy.Off && entry.Box.Policy.WithoutWrites().ReadOnly()
	t.Planner = command{name: name, entry: entry, bind: bind, readOnly: true}
	return t
}

type command struct {
	readOnly bool
	name     string
	entry    *call.Entry
	bind     Binder
}

func (c command) Plan(arguments json.RawMessage) (call.Plan, error) {
	bound, err := c.bind(arguments)
	plan := call.Plan{Tool: c.name, Entry: c.entry, Args: bound.Args, Stdin: bound.Stdin, ReadOnly: c.readOnly}
	if err != nil {
		return plan, call.InvalidArguments(err)
	}
	return plan, nil
}
