package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cli2mcp/cli2mcp/core/binding"
	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// StderrMode says what becomes of a program's standard error.
type StderrMode string

// The modes.
const (
	IncludeStderr StderrMode = "include"
	DropStderr    StderrMode = "drop"
	FailOnStderr  StderrMode = "error"
)

// Runner runs one program for any number of tools.
type Runner struct {
	Sandbox   *sandbox.Sandbox
	FixedArgs []string
	Timeout   time.Duration
	// MaxOutput is the number of bytes kept of each stream.
	MaxOutput int
	Stderr    StderrMode
	// OKExit lists the exit codes, besides 0, that are not failures.
	OKExit []int
}

// Binder turns a call's arguments into what the program is given.
type Binder func(arguments json.RawMessage) (binding.Invocation, error)

// Tool returns a tool whose calls go through binder. The caller names and describes it.
func (r *Runner) Tool(binder Binder) Tool {
	bind := func(arguments json.RawMessage) (binding.Invocation, error) {
		call, err := binder(arguments)
		call.Args = slices.Concat(r.FixedArgs, call.Args)
		return call, err
	}
	return Tool{
		OutputSchema: reportSchema,
		ReadOnly:     r.Sandbox.Policy.ReadOnly(),
		OpenWorld:    r.Sandbox.Policy.OpenWorld(),
		Argv: func(arguments json.RawMessage) ([]string, error) {
			call, err := bind(arguments)
			return append([]string{r.Sandbox.Path}, call.Args...), err
		},
		Call: func(ctx context.Context, arguments json.RawMessage) Result {
			call, err := bind(arguments)
			if err != nil {
				return Refusal(err)
			}
			return r.run(ctx, call)
		},
	}
}

func (r *Runner) run(ctx context.Context, call binding.Invocation) Result {
	stdout, stderr := proc.NewCapture(r.MaxOutput), proc.NewCapture(r.MaxOutput)
	job := proc.Job{Args: call.Args, Stdout: stdout, Stderr: stderr, Timeout: r.Timeout, Grace: proc.DefaultGrace}
	if call.Stdin != nil {
		job.Stdin = strings.NewReader(*call.Stdin)
	}
	outcome, err := proc.Run(ctx, r.Sandbox, job)
	if err != nil {
		return Refusal(explainStartFailure(err))
	}
	return r.report(call.Args, outcome, stdout.Output(), stderr.Output())
}

func explainStartFailure(err error) error {
	switch {
	case errors.Is(err, syscall.E2BIG):
		return fmt.Errorf("%w; an argument can hold 128 KB, so send long text in stdin", err)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%w; a script needs a first line such as #!/bin/sh", err)
	}
	return err
}
