package sandbox

import (
	"context"
	"os/exec"
	"syscall"
	"time"
)

// portableProcess serves `--sandbox off` where the launcher does not exist. It can end only
// the processes that stay in the program's group.
type portableProcess struct {
	cmd *exec.Cmd
}

func (s *Sandbox) startPortable(command Command) (Process, error) {
	cmd := exec.Command(s.Path, command.Args...)
	cmd.Args[0], cmd.Env, cmd.Dir = s.argv0, s.env, s.Policy.Dir
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = command.Stdout, command.Stderr, Detached()
	if command.Stdin != nil {
		cmd.Stdin = command.Stdin
	}
	return portableProcess{cmd}, cmd.Start()
}

func (p portableProcess) Wait(ctx context.Context, grace time.Duration) (Exit, error) {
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
		return Exit{}, err
	}
	return exitOf(p.cmd.ProcessState.Sys().(syscall.WaitStatus), stopped), nil
}
