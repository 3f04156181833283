package plugins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/cli2mcp/cli2mcp/core/proc"
	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/box"
)

const (
	hostMemory = 2 << 30
	// replyTime is what a plugin has for one page of ordinary size, loading included.
	replyTime = 2500 * time.Millisecond
	// builtinReplyTime allows for a machine under load: there is no other plugin to fall back on.
	builtinReplyTime = 30 * time.Second
	// compileThreshold is the amount of input past which compiling is quicker than interpreting.
	// Each request counts for startCost more, since it starts a new instance.
	compileThreshold = 128 << 10
	startCost        = 2 << 10
)

// hostSandbox grants nothing but this binary and the folder for its machine code.
func hostSandbox(codeDir string) (*box.Box, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	config := box.Config{Program: self, Dir: string(os.PathSeparator), Limits: sandbox.Limits{Memory: hostMemory}}
	if codeDir != "" && os.MkdirAll(codeDir, 0o700) == nil {
		config.Scratch = []string{codeDir}
	}
	if !box.Machine().Confines {
		config.Rules = []sandbox.Rule{{Kind: sandbox.Off}} // the guest still has only what wazero gives it
		config.Limits = sandbox.Limits{}
	}
	return box.New(config)
}

// child is the host process of one plugin.
type child struct {
	plugin  Plugin
	input   *io.PipeWriter
	output  io.Reader
	loaded  chan struct{}
	stop    context.CancelCauseFunc
	stopped chan struct{}
	// compiled is set once the host has been asked for machine code.
	compiled bool
}

// sending is held while a module of the user's is in memory, so that only one is.
var sending sync.Mutex

// startChild starts a host and sends it the plugin, both in the background. A failure of either is
// returned by the first ask.
func startChild(ctx context.Context, plugin Plugin) *child {
	ctx, stop := context.WithCancelCause(ctx)
	stdin, input := io.Pipe()
	output, stdout := io.Pipe()
	c := &child{
		plugin: plugin, input: input, output: output,
		loaded: make(chan struct{}), stop: stop, stopped: make(chan struct{}),
	}
	closePipes := func(cause error) {
		stdin.CloseWithError(cause)
		stdout.CloseWithError(cause)
	}
	context.AfterFunc(ctx, func() { closePipes(context.Cause(ctx)) })
	go func() {
		defer close(c.stopped)
		closePipes(runHost(ctx, plugin, stdin, stdout))
	}()
	go func() {
		defer close(c.loaded)
		if !plugin.IsBuiltin() {
			sending.Lock()
			defer sending.Unlock()
		}
		if ctx.Err() != nil {
			return
		}
		if err := plugin.send(input); err != nil {
			stop(err)
		}
	}()
	return c
}

// runHost returns why the host ended.
func runHost(ctx context.Context, plugin Plugin, stdin io.Reader, stdout io.Writer) error {
	confined, err := hostSandbox(plugin.codeDir)
	if err != nil {
		return fmt.Errorf("its host could not start: %w", err)
	}
	stderr := proc.NewCapture(1 << 10)
	job := proc.Job{Args: []string{hostArgument}, Stdin: stdin, Stdout: stdout, Stderr: stderr}
	outcome, err := proc.Run(ctx, confined, job)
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

// ask sends a request, and waits until the answer starts to arrive. read must follow. After an
// error from either, the child is of no more use.
func (c *child) ask(request []byte, compile bool) (frameHeader, error) {
	const bytesPerStep, timePerStep = 512 << 10, 2 * time.Second
	limit := replyTime + time.Duration(len(request)/bytesPerStep)*timePerStep
	if c.plugin.IsBuiltin() {
		limit += builtinReplyTime
	} else if compile && !c.compiled {
		limit += 2 * replyTime
	}
	kind := requestFrame
	if compile {
		kind = compiledRequestFrame
		c.compiled = true
	}
	go func() {
		<-c.loaded
		_ = writeFrame(c.input, kind, request)
	}()
	deadline := c.stopAfter(limit)
	defer deadline.Stop()
	return readHeader(c.output)
}

// read returns the reply that ask waited for.
func (c *child) read(header frameHeader) ([]byte, error) {
	deadline := c.stopAfter(builtinReplyTime)
	defer deadline.Stop()
	body, err := header.readBody(c.output, maxReply.Bytes)
	if err == nil && header.Kind == failureFrame {
		return nil, errors.New(string(body))
	}
	return body, err
}

func (c *child) stopAfter(limit time.Duration) *time.Timer {
	return time.AfterFunc(limit, func() { c.stop(fmt.Errorf("it gave no reply within %s", limit)) })
}
