//go:build linux && (amd64 || arm64)

package keeper

import (
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cli2mcp/cli2mcp/sandbox/linux/notify"

	"github.com/cli2mcp/cli2mcp/sandbox"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/locate"
	"github.com/cli2mcp/cli2mcp/sandbox/linux/procfs"
)

const (
	// maxWaiting bounds one call's opens that wait for the other end of a FIFO: each holds a thread.
	maxWaiting = 64
	// abandonCheck is how soon such an open is given up once its caller has gone.
	abandonCheck = 20 * time.Millisecond
)

// openAside opens a FIFO without holding up other requests.
func (k *Keeper) openAside(o *opening, flags int) error {
	select {
	case k.waiting <- struct{}{}:
	default:
		const reason = "a call can wait to open 64 FIFOs at once"
		k.Deny(sandbox.Denial{Access: sandbox.Write, Target: o.place.Path, Reason: reason})
		return unix.EAGAIN
	}
	held, err := k.hold(o)
	if err != nil {
		<-k.waiting
		return err
	}
	go func() {
		defer func() { <-k.waiting }()
		defer unix.Close(held)
		err := WithoutCapabilities(func() error { return waitAndOpen(o, held, flags) })
		if err != nil {
			o.Answer(err)
			return
		}
		o.AnswerWithFile(o.file, o.has(unix.O_CLOEXEC), true)
	}()
	return notify.ErrAnswered
}

// hold returns an O_PATH descriptor that outlasts the place.
func (k *Keeper) hold(o *opening) (int, error) {
	if k.needsOwnMount(o) {
		return locate.OpenAsSeen(o.Thread(), o.place.Path, unix.O_PATH)
	}
	file, err := o.place.File()
	if err != nil {
		return -1, err
	}
	return unix.FcntlInt(uintptr(file), unix.F_DUPFD_CLOEXEC, 0)
}

// waitAndOpen runs on a locked thread. Only a signal ends such a wait, and the open then starts again;
// by then its path leads to the null device. Go ignores a stray SIGURG.
func waitAndOpen(o *opening, fifo, flags int) (err error) {
	thread := unix.Gettid()
	opened := make(chan struct{})
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		ticker := time.NewTicker(abandonCheck)
		defer ticker.Stop()
		for {
			select {
			case <-opened:
				return
			case <-ticker.C:
			}
			if o.StillWaiting() != nil {
				replaceWithNull(fifo)
				_ = unix.Tgkill(os.Getpid(), thread, unix.SIGURG)
			}
		}
	}()
	o.file, err = unix.Open(procfs.OwnDescriptor(fifo), flags|unix.O_CLOEXEC, 0)
	close(opened)
	<-watched // the descriptor must not be reused before that
	return err
}

func replaceWithNull(fd int) {
	if null, err := unix.Open(os.DevNull, unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.Dup3(null, fd, unix.O_CLOEXEC)
		_ = unix.Close(null)
	}
}
