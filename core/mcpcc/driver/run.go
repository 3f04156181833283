package driver

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"syscall"
)

// Become replaces this process with the compiler, which so gets every signal and descriptor.
// It returns only if the compiler could not start.
func (c Compiler) Become(args []string) error {
	if runtime.GOOS != "windows" {
		return c.unusable(syscall.Exec(c[0], c.Argv(args), c.Environ()))
	}
	code, err := c.Run(args, nil)
	if err == nil {
		os.Exit(code)
	}
	return err
}

// Run runs the compiler on this process's streams, passes signals on to it, and returns its exit
// code: after a signal, 128 plus its number.
func (c Compiler) Run(args []string, signals <-chan os.Signal) (int, error) {
	streams := []*os.File{os.Stdin, os.Stdout, os.Stderr}
	process, err := os.StartProcess(c[0], c.Argv(args), &os.ProcAttr{Env: c.Environ(), Files: streams})
	if err != nil {
		return 0, c.unusable(errors.Unwrap(err))
	}
	ended := make(chan struct{})
	defer close(ended)
	go func() {
		for {
			select {
			case received := <-signals:
				_ = process.Signal(received) // it may have just ended
			case <-ended:
				return
			}
		}
	}()
	state, err := process.Wait()
	if err != nil {
		return 0, err
	}
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return ExitCodeOf(status.Signal()), nil
	}
	return state.ExitCode(), nil
}

// ExitCodeOf is the code that a shell reports for a process that a signal ended.
func ExitCodeOf(received os.Signal) int { return 128 + int(received.(syscall.Signal)) }

// Interruptions delivers the signals that stop a build. One that is ignored, as under nohup,
// stays so for the compiler.
func Interruptions() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	for _, one := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(one) {
			signal.Notify(signals, one)
		}
	}
	return signals
}

func (c Compiler) unusable(cause error) error {
	return errors.New("the compiler " + c[0] + " cannot be run: " + cause.Error())
}
