// Package tool defines tools, and runs those that wrap a program.
package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/cli2mcp/cli2mcp/core/argv"
	"github.com/cli2mcp/cli2mcp/core/internal/text"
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
	// Immediate tools take no slot, and are called one at a time in the order of arrival. They return at once,
	// and leave any waiting and any large result to Result.Later.
	Immediate bool
	// StartTask, where set, queues a call and returns its task. Without an id, the Result is the refusal.
	StartTask func(arguments json.RawMessage) (id string, refusal Result)
	// Call never fails: whatever goes wrong is a Result for the caller to read.
	Call func(ctx context.Context, arguments json.RawMessage) Result
	// Prepare, where set, is the first half of Call. Without a Job, the Result is the refusal.
	Prepare func(arguments json.RawMessage) (Job, Result)
	// Argv, where set, says what Call would run.
	Argv func(arguments json.RawMessage) ([]string, error)
}

// Job is a call that has been checked and has not started.
type Job func(ctx context.Context, watch Watch) Result

// Watch follows a Job while it runs. What is left zero is as for a plain call.
type Watch struct {
	Stdout, Stderr io.Writer
	Timeout, Grace time.Duration
}

type observerKey struct{}

// WithObserver has the output of any Job under ctx copied to observer, from two goroutines.
func WithObserver(ctx context.Context, observer io.Writer) context.Context {
	return context.WithValue(ctx, observerKey{}, observer)
}

type arrivalKey struct{}

// WithArrival notes that a call has just arrived.
func WithArrival(ctx context.Context) context.Context {
	return context.WithValue(ctx, arrivalKey{}, time.Now())
}

// Age is the time since the call arrived.
func Age(ctx context.Context) time.Duration {
	if arrival, ok := ctx.Value(arrivalKey{}).(time.Time); ok {
		return time.Since(arrival)
	}
	return 0
}

// Attachment is output that is not text: an image, or else a blob with a URI.
type Attachment struct {
	MIMEType, URI string
	Data          []byte
}

func (a *Attachment) String() string {
	return fmt.Sprintf("[%s, %d bytes, attached]", a.MIMEType, len(a.Data))
}

// Result answers a call. Text and Structured are each complete, since some clients show only one.
type Result struct {
	Text       string
	Structured any
	// Note follows Text as an item of its own.
	Note       string
	Attachment *Attachment
	IsError    bool
	// Denied is set where the call policy or the sandbox stopped something.
	Denied bool
	// Explanation says what a watched call lacked.
	Explanation string
	// Later, which only an Immediate tool may set, stands for the whole result.
	Later *Later
}

// Later is a result that takes no memory until there is room to send it.
type Later struct {
	// Wait, if set, returns when the result is due or ctx ends.
	Wait func(ctx context.Context)
	// Make must not block.
	Make func() Result
}

// Find returns the tool of that name.
func Find(tools []Tool, name string) (Tool, error) {
	var names []string
	for _, t := range tools {
		if names = append(names, t.Name); t.Name == name {
			return t, nil
		}
	}
	return Tool{}, fmt.Errorf("unknown tool %q; the nearest is %s", name, text.Nearest(name, names))
}

// Refusal answers a call for which nothing ran.
func Refusal(err error) Result { return Result{Text: "Nothing was run: " + err.Error(), IsError: true} }

// Typed returns a tool whose arguments are the fields of T, as argv.Record describes.
func Typed[T any](name, description string, call func(context.Context, T) Result) Tool {
	var record argv.Record[T]
	return Tool{Name: name, Description: description, InputSchema: record.Schema(), Call: func(ctx context.Context, arguments json.RawMessage) Result {
		request, err := record.Bind(arguments)
		if err != nil {
			return Refusal(err)
		}
		return call(ctx, request)
	}}
}
