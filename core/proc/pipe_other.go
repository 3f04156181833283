//go:build !linux

package proc

import "os"

func widen(*os.File) {}

func newPipe(weRead bool) (ours, theirs *os.File, err error) {
	ours, theirs, err = os.Pipe()
	if !weRead {
		ours, theirs = theirs, ours
	}
	return ours, theirs, err
}
