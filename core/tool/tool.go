// Package tool is what a client lists and calls. A tool either makes a Plan, which Call hands to the
// stages of package call, or is answered by the server itself, as the task and output tools are.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/call"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
	"github.com/cli2mcp/cli2mcp/core/task"
)

// Tool is one name that a client can call.
type Tool struct {
	Name         string
	Title        string
	Description  string
	InputSchema  json.RawMessage
	OutputSchema json.RawMessage
	ReadOnly     bool
	OpenWorld    bool
	// Unlisted tools can be called, but are not in the list.
	Unlisted bool
	// Provisional is set on a program's first tool while its help is being read. A fuller list will follow.
	Provisional bool
	// LacksPrograms is set on a tool for all programs that was made without some. A later one is preferred.
	LacksPrograms bool
	// Immediate tools take no slot, and are called one at a time in the order of arrival. They return at once:
	// a Plan of theirs becomes a task, and any other waiting or large result is left to Result.Later.
	Immediate bool

	// Planner is nil in the tools that the server answers itself.
	Planner Planner
	// Tasks, if set, is where the tool's Plans can go on in the background.
	Tasks *task.Group

	// Below, if set, finds the tool of a subcommand that is not known yet, or returns nil. It may wait for help.
	Below func(name string) *Tool

	answer func(context.Context, Request) call.Result
}

// Catalog returns the tools that a caller may use.
type Catalog func(call.Caller) []Tool

// Planner turns a call's arguments into a Plan. Along with an error, it still sets the Plan's Tool and
// Entry, under which the refusal is recorded.
type Planner interface {
	Plan(arguments json.RawMessage) (call.Plan, error)
}

// Request is one call of a tool.
type Request struct {
	Arguments json.RawMessage
	Caller    call.Caller
	// Arrived is when the client sent it; zero means now.
	Arrived time.Time
	// Progress, if set, gets a copy of the output, from two goroutines.
	Progress io.Writer
	call.Asking
}

// Call never fails: whatever goes wrong is a Result for the caller to read.
func (t *Tool) Call(ctx context.Context, request Request) call.Result {
	if t.Planner == nil {
		return t.answer(ctx, request)
	}
	if t.Immediate {
		started, refusal := t.Start(request)
		if started == nil {
			return refusal
		}
		return task.Reply(started.Snapshot().View())
	}
	checked, instead := t.admit(request)
	if instead != nil {
		return *instead
	}
	if t.Tasks == nil {
		return checked.Run(ctx, call.Watch{Progress: request.Progress})
	}
	plain := task.PlainCall{Arrived: request.Arrived, Size: Weight(request.Arguments), Progress: request.Progress}
	return t.Tasks.RunOrDetach(ctx, checked, plain)
}

// CanBeTask reports whether a client may ask for a call as the protocol's own task.
func (t *Tool) CanBeTask() bool { return t.Tasks != nil && !t.Immediate }

// Start queues a call of a tool that has Tasks. Without a task, the result is a refusal or a Question.
func (t *Tool) Start(request Request) (*task.Task, call.Result) {
	checked, instead := t.admit(request)
	if instead != nil {
		return nil, *instead
	}
	order := task.Order{Tool: t.Name, Caller: request.Caller, Arguments: request.Arguments}
	if request.Answer != nil { // it was accepted, or the call would not be admitted
		order.Approved = &request.Answer.Digest
	}
	started, err := t.Tasks.Start(checked, Weight(request.Arguments), order)
	if err != nil {
		return nil, call.Refuse(checked.Plan(), err)
	}
	return started, call.Result{}
}

// Resume plans and checks a task that a replica has queued. An approval holds only for the very same Plan.
func (t *Tool) Resume(order task.Order) task.Spec {
	request := Request{Arguments: order.Arguments, Caller: order.Caller}
	if order.Approved != nil {
		request.Answer = &call.Answer{Verdict: call.Accepted, Digest: *order.Approved}
	}
	checked, refusal := t.admit(request)
	if refusal != nil {
		refusal.Text += "\nThe replica that took the task from the queue checked it against its own config."
		return task.Refused(*refusal)
	}
	return t.Tasks.Spec(checked, Weight(request.Arguments))
}

// Argv says what Call would run. It records nothing.
func (t *Tool) Argv(arguments json.RawMessage) ([]string, error) {
	noArgv := errors.New(t.Name + " has no argv to show")
	if t.Planner == nil {
		return nil, noArgv
	}
	plan, _, err := t.prepare(Request{Arguments: arguments})
	if err != nil {
		return nil, err
	}
	if plan.Probe != nil || plan.Line != nil {
		return nil, noArgv
	}
	return plan.Entry.Mask.Strings(plan.Argv()), nil
}

// admit holds the stages that come before a call may become a task. If it may not run, instead is its result.
func (t *Tool) admit(request Request) (_ call.Checked, instead *call.Result) {
	plan, checked, err := t.prepare(request)
	if err != nil {
		return checked, new(call.Refuse(plan, err))
	}
	checked, question, err := checked.Ask(request.Asking)
	switch {
	case err != nil:
		return checked, new(call.Refuse(plan, err))
	case question != nil:
		return checked, &call.Result{Question: question}
	}
	return checked, nil
}

func (t *Tool) prepare(request Request) (call.Plan, call.Checked, error) {
	plan, err := t.Planner.Plan(request.Arguments)
	plan.Caller = request.Caller
	if err != nil {
		return plan, call.Checked{}, err
	}
	checked, err := call.Check(plan)
	return plan, checked, err
}

// Find returns the tool of that name.
func Find(tools []Tool, name string) (Tool, error) {
	if found := Lookup(tools, name, func() {}); found != nil {
		return *found, nil
	}
	var names []string
	for _, t := range tools {
		names = append(names, t.Name)
	}
	return Tool{}, fmt.Errorf("unknown tool %q; the nearest is %s", name, text.Nearest(name, names))
}

// Lookup returns the tool of a name, or nil. If none has it, it calls mayWait and looks below each, which may
// take a page of help. A tool with no name only leads to others.
func Lookup(tools []Tool, name string, mayWait func()) *Tool {
	var named *Tool
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 && name != "" {
		named = &tools[i]
	}
	if named != nil && !named.LacksPrograms {
		return named
	}
	mayWait()
	for i := range tools {
		if tools[i].Below == nil {
			continue
		}
		if found := tools[i].Below(name); found != nil {
			return found
		}
	}
	return named
}

// BuiltIn returns a tool that the server answers itself. Its keys are the fields of T, as argv.Record describes.
func BuiltIn[T any](name, description string, answer func(context.Context, Request, T) call.Result) Tool {
	bindAndAnswer := func(ctx context.Context, request Request) call.Result {
		bound, err := argv.Record[T]{}.Bind(request.Arguments)
		if err != nil {
			return call.Refusal(err)
		}
		return answer(ctx, request, bound)
	}
	return Tool{Name: name, Description: description, InputSchema: argv.Record[T]{}.Schema(), answer: bindAndAnswer}
}
