package frontend

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// superviseIfFirst returns at once, unless this is a container's first process. That one inherits every
// orphan, and a server cannot wait for them without taking its own children's exit codes. So it
// runs the command as its child, passes signals on, reaps, and exits as the child does.
func superviseIfFirst() {
	if os.Getpid() != 1 {
		return
	}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	child, err := startSelf()
	if err != nil {
		signal.Stop(signals) // with no /proc, --help and the like still work
		return
	}
	go func() {
		for received := range signals {
			_ = child.Signal(received)
		}
	}()
	os.Exit(reapUntil(child.Pid))
}

func startSelf() (*os.Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.StartProcess(self, os.Args, &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
}

// reapUntil returns the exit code of one child, as a shell would give it.
func reapUntil(child int) int {
	for {
		var status syscall.WaitStatus
		ended, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return 1
		case ended == child && status.Signaled():
			return 128 + int(status.Signal())
		case ended == child:
			return status.ExitStatus()
		}
	}
}
