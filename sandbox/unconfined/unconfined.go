// Package unconfined is the back end of a system that has no sandbox. It serves only `off`, and can
// end only the processes that stay in the program's group.
package unconfined

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"syscall"
	"time"

	"github.com/cli2mcp/cli2mcp/sandbox"
)

// Backend implements sandbox.Backend.
type Backend struct {
	// Reason says why nothing can be confined here.
	Reason string
}

// Machine implements sandbox.Backend.
func (b Backend) Machine() sandbox.Machine {
	return sandbox.Machine{Features: []sandbox.Feature{{Name: "Sandbox", State: b.Reason}}}
}

// Confine implements sandbox.Backend.
func (b Backend) Confine(spec sandbox.Spec) (sandbox.Confinement, error) {
	if !spec.Policy.Off {
		return nil, sandbox.CannotConfine(b.Reason)
	}
	if spec.Limits != (sandbox.Limits{}) {
		return nil, errors.New("limits on memory, CPU time, file size and processes cannot be enforced on this system")
	}
	return starter(spec), nil
}

type starter sandbox.Spec

func (starter) Traits() sandbox.Traits { return sandbox.Traits{} }

func (s starter) Start(command sandbox.Command) (sandbox.Process, error) {
	cmd := exec.Command(s.Path, command.Args...)
	cmd.Args[0] = s.Argv0
	cmd.Env = s.Env
	cmd.Dir = cmp.Or(command.Dir, s.Policy.Dir)
	cmd.SysProcAttr = Detached()
	cmd.Stdout = command.Stdout
	cmd.Stderr = command.Stderr
	if command.Stdin != nil {
		cmd.Stdin = command.Stdin
	}
	return process{cmd}, cmd.Start()
}

type process struct {
	cmd *exec.Cmd
}

func (p process) Wait(ctx context.Context, grace time.Duration) (sandbox.Exit, error) {
	exited := make(chan error, 1)
	go func() { exited <- p.cmd.Wait() }()
	var err error
	stopped := false
	select {
	case err = <-exited:
	case <-ctx.Done():
		stopped = true
		signalGroup(p.cmd.Process, syscall.SIGTERM)
		kill := time.AfterFunc(grace, func() { signalGroup(p.cmd.Process, syscall.SIGKILL) })
		err = <-exited
		kill.Stop()
	}
	signalGroup(p.cmd.Process, syscall.SIGKILL)
	if p.cmd.ProcessState == nil {
		return sandbox.Exit{}, err
	}
	return ExitOf(p.cmd.ProcessState.Sys().(syscall.WaitStatus), stopped), nil
}

// ExitOf reads a wait status.
func ExitOf(status syscall.WaitStatus, stopped bool) sandbox.Exit {
	if status.Signaled() {
		return sandbox.Exit{Code: 128 + int(status.Signal()), Signal: signalName(status.Signal()), Stopped: stopped}
	}
	return sandbox.Exit{Code: status.ExitStatus(), Stopped: stopped}
}
