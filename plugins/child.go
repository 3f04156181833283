package plugins

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/plugins/sdk"
	"github.com/cli2mcp/cli2mcp/sandbox"
)

const (
	hostMemory = 2 << 30
	// replyTime is what a plugin has for one page of ordinary size, loading included.
	replyTime = 2500 * time.Millisecond
	// builtinReplyTime allows for a machine under load: there is no other plugin to fall back on.
	builtinReplyTime = 30 * time.Second
	// compileWorth is the amount of input past which compiling is quicker than interpreting.
	// Each request counts for startCost more, since it starts a new instance.
	compileWorth = 128 << 10
	startCost    = 2 << 10
)

// hostSandbox grants nothing but this binary and the folder for its machine code.
func hostSandbox(codeDir string) (*sandbox.Sandbox, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	config := sandbox.Config{Program: self, Dir: string(os.PathSeparator), Limits: sandbox.Limits{Memory: hostMemory}}
	if codeDir != "" && os.MkdirAll(codeDir, 0o700) == nil {
		config.Rules = []sandbox.Rule{{Kind: sandbox.ReadWrite, Path: codeDir}}
	}
	if sandbox.ThisKernel().ABI == 0 {
		config.Rules = []sandbox.Rule{{Kind: sandbox.Off}} // the guest still has only what wazero gives it
		config.Limits = sandbox.Limits{}
	}
	return sandbox.New(config)
}

// child is the host process of one plugin.
type child struct {
	plugin  Plugin
	input   *io.PipeWriter
	output  *bufio.Scanner
	loaded  chan struct{}
	stop    context.CancelCauseFunc
	stopped chan struct{}
	// read counts the input so far, to judge when compiling pays.
	read int
}

func startChild(ctx context.Context, plugin Plugin) *child {
	ctx, stop := context.WithCancelCause(ctx)
	stdin, input := io.Pipe()
	output, stdout := io.Pipe()
	c := &child{plugin: plugin, input: input, output: bufio.NewScanner(output), loaded: make(chan struct{}), stop: stop, stopped: make(chan struct{})}
	c.output.Buffer(nil, 2*maxReply)
	hangUp := func(cause error) {
		stdin.CloseWithError(cause)
		stdout.CloseWithError(cause)
	}
	context.AfterFunc(ctx, func() { hangUp(context.Cause(ctx)) })
	go func() {
		defer close(c.stopped)
		hangUp(runHost(ctx, plugin, stdin, stdout))
	}()
	go func() {
		defer close(c.loaded)
		source, err := plugin.source()
		if err != nil {
			stop(err)
			return
		}
		_ = json.NewEncoder(input).Encode(source) // a host that is gone shows when its answer is read
	}()
	return c
}

// runHost returns why the host ended.
func runHost(ctx context.Context, plugin Plugin, stdin io.Reader, stdout io.Writer) error {
	box, err := hostSandbox(plugin.codeDir)
	if err != nil {
		return fmt.Errorf("its host could not start: %w", err)
	}
	stderr := proc.NewCapture(1 << 10)
	outcome, err := proc.Run(ctx, box, proc.Job{Args: []string{hostArgument}, Stdin: stdin, Stdout: stdout, Stderr: stderr})
	if err != nil {
		return fmt.Errorf("its host could not start: %w", err)
	}
	if outcome.Stopped {
		return context.Cause(ctx)
	}
	return fmt.Errorf("it crashed its host (exit %d): %s", outcome.Code, firstLine(stderr.Output().Text))
}

func (c *child) close() {
	c.stop(context.Canceled)
	<-c.stopped
}

// ask returns a checked reply for each request. After an error the child is of no more use.
func (c *child) ask(requests []json.RawMessage) ([]sdk.Reply, error) {
	for _, request := range requests {
		c.read += len(request) + startCost
	}
	compile := c.read > compileWorth
	go func() {
		<-c.loaded
		_ = json.NewEncoder(c.input).Encode(batch{Compile: compile, Requests: requests})
	}()
	replies := make([]sdk.Reply, len(requests))
	for i, request := range requests {
		limit := replyTime + time.Duration(len(request)>>19)*2*time.Second
		if c.plugin.IsBuiltin() {
			limit += builtinReplyTime
		} else if compile && i == 0 {
			limit += 2 * replyTime
		}
		watchdog := time.AfterFunc(limit, func() { c.stop(fmt.Errorf("it gave no reply within %s", limit)) })
		err := c.next(&replies[i])
		watchdog.Stop()
		if err != nil {
			return nil, err
		}
	}
	return replies, nil
}

func (c *child) next(reply *sdk.Reply) error {
	if !c.output.Scan() {
		return c.output.Err()
	}
	var got answer
	if err := json.Unmarshal(c.output.Bytes(), &got); err != nil {
		return errors.Join(c.output.Err(), err)
	}
	if got.Failure != "" {
		return errors.New(got.Failure)
	}
	if err := json.Unmarshal(got.Reply, reply); err != nil {
		return fmt.Errorf("its reply does not fit the protocol: %w", err)
	}
	switch {
	case reply.ABI != sdk.ABI:
		return fmt.Errorf("its reply has abi %d, and this cli2mcp speaks %d", reply.ABI, sdk.ABI)
	case reply.Confidence < 0 || reply.Confidence > 1:
		return fmt.Errorf("its confidence is %v, not between 0 and 1", reply.Confidence)
	}
	if err := reply.Command.Check(); err != nil && reply.Confidence > 0 {
		return fmt.Errorf("its command is not valid: %w", err)
	}
	return nil
}
