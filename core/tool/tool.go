// Package tool defines tools, and runs those that wrap a program.
package tool

import (
	"context"
	"encoding/json"

	"github.com/cli2mcp/cli2mcp/core/binding"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Tool is what a client lists and calls.
type Tool struct {
	Name string
	// Alias is another name that calls may use.
	Alias        string
	Title        string
	Description  string
	InputSchema  json.RawMessage
	OutputSchema json.RawMessage
	ReadOnly     bool
	OpenWorld    bool
	// Unlisted tools can be called, but did not fit in the list.
	Unlisted bool
	// Call never fails: whatever goes wrong is a Result for the caller to read.
	Call func(ctx context.Context, arguments json.RawMessage) Result
	// Argv, where set, says what Call would run.
	Argv func(arguments json.RawMessage) ([]string, error)
}

// Result answers a call. Text and Structured are each complete, since some clients show only one.
type Result struct {
	Text       string
	Structured any
	IsError    bool
	// Denied is set where the call policy or the sandbox stopped something.
	Denied bool
	// Lacked holds the sandbox rules that would have allowed it.
	Lacked []sandbox.Rule
}

// Refusal answers a call for which nothing ran.
func Refusal(err error) Result { return Result{Text: "Nothing was run: " + err.Error(), IsError: true} }

// Typed returns a tool whose arguments are the fields of T, as binding.Record describes.
func Typed[T any](name, description string, call func(context.Context, T) Result) Tool {
	var record binding.Record[T]
	return Tool{Name: name, Description: description, InputSchema: record.Schema(), Call: func(ctx context.Context, arguments json.RawMessage) Result {
		request, err := record.Bind(arguments)
		if err != nil {
			return Refusal(err)
		}
		return call(ctx, request)
	}}
}
