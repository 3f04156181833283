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

// Link returns a pipe from one program to another.
func Link() (reader, writer *os.File, err error) { return os.Pipe() }
