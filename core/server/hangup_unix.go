//go:build unix

package server

import (
	"context"
	"os"

	"golang.org/x/sys/unix"
)

// watchForHangUp calls gone once nobody reads out. After the end of input, that tells a client
// that has died from a pipeline that is waiting for its answers.
func watchForHangUp(ctx context.Context, out *os.File, gone func()) {
	const intervalMs = 200
	for ctx.Err() == nil {
		watched := []unix.PollFd{{Fd: int32(out.Fd())}}
		if n, _ := unix.Poll(watched, intervalMs); n > 0 {
			if watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
				gone()
			}
			return
		}
	}
}
